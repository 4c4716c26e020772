"""Whether the clock is fair on a busy machine: `python -m tests.rigs.clock_load`.

With four busy processes for each core, bots that use half their allowance must get no timeout,
and bots that use three times their allowance must be caught.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from referee.domain.result import FaultKind
from referee.domain.work import Incident
from referee.experiments.unrated_matches import UnratedMatches
from referee.league.file import league_of

BOT = """
import hashlib, threading, time
from croupier import Bot, run

DATA = bytes(20_000)

def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha256(DATA)  # It lets go of the GIL, so that threads run side by side.

class Timed(Bot):
    max_tables = 4096

    def act(self, view):
        seconds, threads = self.params["share"] * view.per_move, self.params["threads"]
        if threads == 0:
            time.sleep(seconds)
        elif threads == 1:
            spin(seconds)
        else:
            crew = [threading.Thread(target=spin, args=[seconds / threads]) for _ in range(threads)]
            for thread in crew:
                thread.start()
            for thread in crew:
                thread.join()
        return view.rng.choice(view.legal)

run(Timed)
"""
# It ends with its parent, or else in six hours.
BUSY = """
import os, sys, time
end = time.monotonic() + 6 * 3600
while os.getppid() == int(sys.argv[1]) and time.monotonic() < end:
    sum(range(100_000))
"""
GREEDY = {"on one thread": 1, "on eight threads": 8, "asleep": 0}


class Trial(NamedTuple):
    decisions: list[int]
    """By each of the two bots."""
    incidents: list[Incident]


@contextmanager
def busy(processes: int) -> Iterator[None]:
    command = [sys.executable, "-I", "-S", "-c", BUSY, str(os.getpid())]
    started: list[subprocess.Popen[bytes]] = []
    try:
        started.extend(subprocess.Popen(command) for _ in range(processes))
        yield
    finally:
        for process in started:
            process.kill()
        for process in started:
            process.wait()


def play(
    bots: list[tuple[float, int]], decisions: int, per_move: float, bank: float, stop: bool = False
) -> Trial:
    """Each bot has a share of its allowance to use, and threads to use it on; with 0 it sleeps.

    With `stop`, play ends at the first fault.
    """
    clock = {"per_move": per_move, "bank": bank, "startup": 60.0}
    made, incidents = [0, 0], []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "timed.py")).write_text(BOT)
        listed = [
            {"name": f"bot{seat}", "path": str(path), "params": {"share": share, "threads": count}}
            for seat, (share, count) in enumerate(bots)
        ]
        league = league_of(listed, game="commit", clock=clock)  # type: ignore[arg-type]
        for report in UnratedMatches(league).play([(0, 1)] * decisions):
            incidents += report.refusals + report.incidents
            for version, timing in report.timings.items():
                made[version] += timing.decisions
            if sum(made) >= decisions or (stop and incidents):
                break
    return Trial(made, incidents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=20_000)
    parser.add_argument("--per-move", type=float, default=0.003, help="seconds")
    parser.add_argument("--bank", type=float, default=0.1, help="seconds")
    parser.add_argument("--busy", type=int, default=4, choices=range(9), help="for each core")
    args = parser.parse_args()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    processes = args.busy * cores
    print(f"per_move {args.per_move:g} s, bank {args.bank:g} s, {processes} busy processes")
    with busy(processes):
        began = monotonic()
        fair = play([(0.5, 1), (0.5, 0)], args.decisions, args.per_move, args.bank)
        print(
            f"Half the allowance, one bot computing and one asleep: {len(fair.incidents)} faults "
            f"in {sum(fair.decisions):,} decisions, {monotonic() - began:.0f} s"
        )
        held = not fair.incidents
        for how, threads in GREEDY.items():
            trial = play([(3, threads), (0.5, 1)], 2000, args.per_move, args.bank, stop=True)
            caught = {(i.version, i.kind) for i in trial.incidents} == {(0, FaultKind.TIMEOUT)}
            outcome = "caught, and only it," if caught else f"NOT caught ({trial.incidents})"
            print(f"Three times it, {how}: {outcome} after {trial.decisions[0]} decisions")
            held &= caught
    sys.exit(not held)


if __name__ == "__main__":
    main()
