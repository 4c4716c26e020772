"""Kills workers, nodes and the coordinator of a two-node league, and delivers results twice.

Its export must equal that of an undisturbed run. Run as root: python -m benchmarks.chaos
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.rigs.chaos import chaos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = chaos(Path(folder), args.kills, args.seed)
    print("killed:", ", ".join(f"{count} {kind}s" for kind, count in outcome.kills.items()))
    print(f"results delivered twice: {outcome.repeated:,}")
    print(f"matches taken back from lost workers: {outcome.retried:,}")
    print(f"matches: {outcome.matches:,} scheduled, {len(outcome.ids):,} stored")
    print(f"faults charged: {outcome.faults}")
    print(f"export:      {outcome.export}\nundisturbed: {outcome.undisturbed_export}")
    sys.exit(0 if outcome.holds else "The runs differ.")


if __name__ == "__main__":
    main()
