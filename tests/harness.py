"""Ways for tests to play matches and run leagues, always between real bot processes."""

import subprocess
import sys
import textwrap
import time
from collections import deque
from contextlib import closing
from pathlib import Path

from referee.app import league_run
from referee.cluster.contract import Joined, Reported
from referee.cluster.delivery import deliver, read_chunk
from referee.coordinator.coordinator import Coordinator
from referee.league.open_league import open_league, private_paths
from referee.league.reports.records import Records
from referee.metrics.metrics import Metrics
from referee.store.store import Store
from referee.worker.config import WorkerConfig
from referee.worker.worker import Worker
from tests.forking import run_forked

AUCTION = str(Path(__file__).parent / "games" / "auction.py")


def worker_config(store, league):
    return WorkerConfig(
        store.settings, store.secret, private_paths(store.folder, league), book=league.book
    )


def croupier(*args, status=0, new_python=False, **how):
    """Runs the command as a user would, and checks its exit status.

    `new_python` is slower, and is for tests of how an interpreter begins and ends.
    """
    args = list(map(str, args))
    if new_python:
        command = [sys.executable, "-m", "referee.cli", *args]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **how)
    else:
        done = run_forked(args, **how)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def write_bot(folder, name, body, before=""):
    """A bot file whose class has this body. Gives its path, as text."""
    body = textwrap.indent(textwrap.dedent(body), "    ")
    path = Path(folder, f"{name}.py")
    path.write_text(
        f"import os, sys, time\nfrom croupier import *\n{textwrap.dedent(before)}\n"
        f"class Tested(Bot):\n{body}\n\nrun(Tested)\n"
    )
    return str(path)


class WorkersWithoutRay:
    """Real workers, called in this process, for tests that are not about Ray."""

    def __init__(self, config, code_store, workers=1):
        def fetch(code, folder):
            deliver(code_store / f"{code}.tar", folder, read_chunk)

        self.workers = {id: Worker(config, fetch) for id in range(1, workers + 1)}
        self.requests = {id: deque() for id in self.workers}
        self.events = [Joined(id, "here", it.sandbox.warning) for id, it in self.workers.items()]

    def scale(self, demand):
        pass

    def send(self, worker, request):
        self.requests[worker].append(request)

    def wait(self, seconds):
        events, self.events = self.events, []
        for id, requests in self.requests.items():
            if requests:
                events.append(Reported(id, self.workers[id].play(requests.popleft(), 0.05)))
        return events

    def close(self):
        for worker in self.workers.values():
            worker.close()


class _WaitingWorkers(WorkersWithoutRay):
    def wait(self, seconds):
        if not (events := super().wait(seconds)):
            time.sleep(min(seconds, 0.05))
        return events


def without_ray():
    """As `prepare`, it has a command play in its own process."""
    league_run.open_workers = lambda config, code, *_: closing(_WaitingWorkers(config, code))


def run_without_ray(league, folder, workers=1, should_stop=lambda: False):
    """Runs or resumes the league, and gives all its records."""
    with open_league(league, folder) as store:
        pool = WorkersWithoutRay(worker_config(store, league), store.code_store, workers)
        try:
            Coordinator(store, pool, Metrics()).run(should_stop)
        finally:
            pool.close()
    return records_in(folder)


def records_in(folder):
    with Store.open(folder) as store:
        return list(Records(store))
