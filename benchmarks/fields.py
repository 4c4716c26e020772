"""What a large field, slow bots and looping bots cost. Name the parts to run."""

import argparse
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.leagues import decisions_a_second, run_league

BOT = """\
import time
from croupier import TAKE, Bot, run

class Measured(Bot):
    def act(self, view):
        {}

run(Measured)
"""


def large(matches: int, formats: list[str]) -> None:
    """100 bots on two workers, between two leagues of 5, since a machine's speed wanders."""
    bases, rates = [_five_bots(matches)], {}
    for name in formats:
        run = run_league(2, True, bots=["sample:follow"] * 100, matches=matches, format=name)
        rates[name] = decisions_a_second(run.since(processes=1))
        half = len(run.memory) // 2
        early, late = (max(part, default=0) for part in (run.memory[:half], run.memory[half:]))
        print(
            f"100 bots, {name}, {run.snapshots[-1].matches:,} matches: {rates[name]:,.0f} decisions"
            f" a second; at most {max(p.processes for p in run.snapshots)} processes;"
            f" {early / 2**30:.1f} GB in the first half and {late / 2**30:.1f} GB in the second",
            flush=True,
        )
    bases.append(_five_bots(matches))
    for name, rate in rates.items():
        print(f"{name}: {rate / fmean(bases):.2f} of the rate of 5 bots")


def _five_bots(matches: int) -> float:
    run = run_league(2, bots=["sample:follow"] * 5, matches=min(matches, 40_000))
    rate = decisions_a_second(run.since(processes=1))
    print(f"5 bots: {rate:,.0f} decisions a second", flush=True)
    return rate


def slow(folder: Path) -> None:
    """Bots that think 20 ms a move."""
    bot = folder / "slow.py"
    bot.write_text(BOT.format("time.sleep(0.02); return view.rng.choice(view.legal[:-1])"))
    snapshots = run_league(bots=[str(bot)] * 5, matches=60, options={"deals": 1}).since(processes=5)
    seconds = snapshots[-1].at - snapshots[0].at
    thinking = 0.02 * (snapshots[-1].decisions - snapshots[0].decisions)
    arrivals = [snapshots[0].at] + [b.at for a, b in pairwise(snapshots) if b.matches > a.matches]
    print(
        f"20 ms a move: the harness took {1 - thinking / seconds:.1%} of {seconds:.0f} s; "
        f"a result came every {seconds / snapshots[-1].matches:.1f} s, "
        f"and the longest wait was {max(b - a for a, b in pairwise(arrivals)):.0f} s"
    )


def disk(folder: Path) -> None:
    """Bytes a match, with its moves."""
    looper = folder / "looper.py"
    looper.write_text(BOT.format("return view.legal[0]"))
    for name, bot in (("random followers", "sample:follow"), ("bots that loop", str(looper))):
        run = run_league(2, bots=[bot] * 5, matches=3000)
        last = run.snapshots[-1]
        print(
            f"{name}: {run.size / last.matches:,.0f} bytes a match, "
            f"of {last.decisions / last.matches:,.0f} decisions"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["large", "slow", "disk"])
    parser.add_argument("--matches", type=int, default=300_000, help="for the large field")
    parser.add_argument("--formats", nargs="+", default=["round-robin", "swiss", "ladder"])
    wanted = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "large" in wanted.parts:
            large(wanted.matches, wanted.formats)
        if "slow" in wanted.parts:
            slow(Path(folder))
        if "disk" in wanted.parts:
            disk(Path(folder))


if __name__ == "__main__":
    main()
