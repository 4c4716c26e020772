"""No bot outlives a run that is cut short, even a bot that ignores signals and never reads."""

import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.harness import write_bot
from tests.referee.sandbox.bots import eventually
from tests.referee.worker.arena import marked

STUBBORN = """
import signal, subprocess
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
"""
HANGS = """
def act(self, view):
    subprocess.Popen(["sh", "-c", "sleep 600; :", sys.argv[1] + "-child"], start_new_session=True)
    time.sleep(600)
"""

pytestmark = pytest.mark.needs("bwrap")


@contextmanager
def running(folder):
    """Gives the coordinator, and the text that marks the command line of its bot and the child."""
    mark = f"{folder}/mark"
    write_bot(folder, "stubborn", HANGS, STUBBORN)
    (folder / "league.yaml").write_text(
        "game: commit\nclock: {bank: 500s, startup: 60s}\n"
        f"bots: [sample:random, {{path: stubborn.py, args: ['{mark}']}}]\n"
    )
    command = [sys.executable, "-m", "referee.cli", "run", "league.yaml", "--workers", "1"]
    coordinator = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    family = [coordinator]
    try:
        eventually(lambda: marked(f"{mark}-child"))
        family += coordinator.children(recursive=True)
        yield coordinator, mark
    finally:
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        coordinator.wait()


def have_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def test_after_ctrl_c(tmp_path):
    with running(tmp_path) as (coordinator, mark):
        coordinator.send_signal(signal.SIGINT)
        assert coordinator.wait(60) != 0
        eventually(lambda: not marked(mark))


def test_after_sigkill_of_the_worker_and_then_of_the_coordinator(tmp_path):
    with running(tmp_path) as (coordinator, mark):
        bots = marked(mark)
        worker = next(p for p in bots[0].parents() if p.name().startswith("ray::"))
        assert worker in coordinator.children(recursive=True)
        worker.kill()
        eventually(lambda: have_ended(bots))

        eventually(lambda: marked(f"{mark}-child"))
        coordinator.kill()
        eventually(lambda: not marked(mark))


def test_a_worker_that_is_never_closed_lets_its_process_exit():
    """Ray ends a worker so, when the coordinator has been killed."""
    code = "from tests.referee.worker.arena import Arena; (kept := Arena('.')).play((0, 0))"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
