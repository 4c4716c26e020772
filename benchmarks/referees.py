"""An outside referee under Croupier, beside the same referee in a plain loop.

    python -m benchmarks.referees load GAME.yaml BOT BOT    false faults on a busy machine
    python -m benchmarks.referees cost GAME.yaml BOT BOT    what Croupier adds to a match

The bots must be sound, so that every fault is a false one. The bare referee gets the same builds
of them and the same seeds, with no sandbox.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

from benchmarks.leagues import hold_to_one_core
from referee.config.game_file import fill
from referee.domain.match import Match
from referee.domain.work import WorkReport, WorkRequest
from referee.experiments.unrated_matches import UnratedMatches
from referee.league.file import league_of
from referee.providers.command.results import NoResultError, read_result
from referee.sandbox.temp_folder import TempFolder
from referee.table.chance import league_secret
from referee.worker.command.referee_process import Referee
from referee.worker.config import WorkerConfig

_BUSY_A_CORE = 2


class Bench:
    def __init__(self, game: str, bots: list[str], folder: Path) -> None:
        league = league_of(list(bots), game=game, seats=len(bots), seed=1)
        unrated = UnratedMatches(league)
        self.worker, self._folder = unrated.worker, folder
        self._programs = dict(enumerate(entry.program for entry in unrated.entries))
        self._referee = Referee.of(WorkerConfig(league.settings, league_secret(1)))
        self._builds = [self.worker.builds.prepare(each) for each in self._programs.values()]
        self._commands = [str(folder / f"bot{seat}") for seat in self._programs]
        for command, built in zip(self._commands, self._builds, strict=True):
            launch = built.launch
            env = shlex.join(f"{name}={value}" for name, value in launch.env.items())
            own = shutil.copytree(launch.folder, f"{command}-files")  # A bot may write logs there.
            Path(command).write_text(
                f"#!/bin/sh\ncd {shlex.quote(own)}\n"
                f"export PYTHONUNBUFFERED=1 {env}\nexec {shlex.join(launch.argv)}\n"
            )
            Path(command).chmod(0o755)

    def ours(self, ids: Sequence[int]) -> tuple[int, int]:
        """The matches with a fault, and the void ones."""
        matches = [Match(id, id, tuple(self._programs)) for id in ids]
        request, seen = WorkRequest(matches, programs=self._programs), list[WorkReport]()
        while sum(len(report.ended) for report in seen) < len(ids):
            seen.append(self.worker.play(request, 0.25))
            if failures := [*seen[-1].refusals, *seen[-1].obstacles]:
                sys.exit(f"A bot cannot be started: {failures[0]}")
            request = WorkRequest()
        faulted = sum(bool(result.faults) for report in seen for result in report.results)
        return faulted, sum(len(report.voids) for report in seen)

    def bare(self, id: int) -> bool:
        """Whether the match had a fault, or no result."""
        referee, scratch = self._referee, self._folder / str(id)
        scratch.mkdir(exist_ok=True)
        file, deal = referee.file, referee.deal(league_secret(1), id)
        values = {"seed": deal.seed, "seats": len(self._commands), **referee.settings.options}
        input = deal.input or scratch / "input"
        paths = {"input": input, "scratch": scratch, "replay": scratch / file.replay}
        line = file.line(self._commands, values | paths)
        if file.generator:
            line = f"({fill(file.generator, values)}) >{input}; {line}"
        done = subprocess.run(
            ["/bin/sh", "-c", line],
            cwd=referee.launch.folder,
            env=os.environ | dict(referee.launch.env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        try:
            spoken = [""] * len(self._commands)
            return bool(read_result(file, done.stdout, done.stderr, spoken).failed)
        except NoResultError:
            return True


@contextmanager
def busy_machine(processes: int) -> Iterator[None]:
    with ExitStack() as held:
        for _ in range(processes):
            spinner = held.enter_context(subprocess.Popen(["/bin/sh", "-c", "while :; do :; done"]))
            held.callback(spinner.kill)
        yield


def load(bench: Bench, matches: int, bare_matches: int) -> None:
    cores = len(os.sched_getaffinity(0))
    with busy_machine(_BUSY_A_CORE * cores):
        faulted, void = bench.ours(range(1, matches + 1))
        print(f"Croupier: {faulted} of {matches} matches had a fault, and {void} were void")
        sys.stdout.flush()
        with ThreadPoolExecutor(cores) as pool:
            failed = sum(pool.map(bench.bare, range(1, bare_matches + 1)))
        print(f"The bare referee, {cores} at once: {failed} of {bare_matches} had a fault")


def cost(bench: Bench, matches: int, batch: int) -> None:
    """On one core that has nothing else to do. It is idle only while the referee sleeps."""
    bench.ours([1])
    bench.bare(1)
    pairs = []
    for first in range(1, matches + 1, batch):
        ids, began = range(first, first + batch), _clocks()
        if any(map(bench.bare, ids)):
            print("The bare referee had a fault, so that batch is left out.")
            continue
        between = _clocks()
        bench.ours(ids)
        pairs.append(((between - began) / batch, (_clocks() - between) / batch))
    bare = np.median([bare for bare, _ in pairs], axis=0)
    added = np.median([ours - bare for bare, ours in pairs], axis=0)
    for clock, seconds, more in zip(("CPU time", "By the wall"), bare, added, strict=True):
        print(f"{clock}: bare, {seconds:.3f} s. We add {1000 * more:.0f} ms: {more / seconds:.1%}")


def _clocks() -> NDArray[np.float64]:
    """The core's busy time, and the time of day."""
    (core,), now = os.sched_getaffinity(0), time.time()
    times = psutil.cpu_times(percpu=True)[core]
    return np.array([now - times.idle - times.iowait, now])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["load", "cost"])
    parser.add_argument("game")
    parser.add_argument("bots", nargs="+")
    parser.add_argument("--matches", type=int, help="300 for load, and 40 for cost")
    parser.add_argument("--bare-matches", type=int, help="for load, if not as many")
    given = parser.parse_args()
    if given.what == "cost":
        hold_to_one_core()
    with TempFolder("bench") as folder:
        bench = Bench(given.game, given.bots, folder)
        with closing(bench.worker):
            if given.what == "cost":
                cost(bench, given.matches or 40, batch=2)
            else:
                matches = given.matches or 300
                load(bench, matches, given.bare_matches or matches)


if __name__ == "__main__":
    main()
