"""Runs `croupier` in a process of its own, forked from one that has done the slow imports."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
# Neither Ray nor `referee.cli.terminal` may be among them: each reads its environment on import.
_FORKS.set_forkserver_preload(
    [
        __name__,
        "pytest",
        "referee.cli.main",
        "referee.cluster.connection",
        "referee.coordinator.coordinator",
        "referee.league.open_league",
        "referee.experiments.check",
        "referee.app.hosting",
        "tests.harness",
        "referee.experiments.unrated_matches",
        "rich.progress",
        "rich.table",
        "urllib.request",
    ]
)


def run_forked(args, timeout=None, **how):
    """Like `subprocess.run` with text captured."""
    with forked(args, **how) as (process, said):
        process.join(timeout)
        if process.exitcode is None:
            raise subprocess.TimeoutExpired(args, timeout)
        return subprocess.CompletedProcess(args, process.exitcode, *said())


@contextmanager
def forked(args, cwd=".", env=None, input="", prepare=None):
    """Gives the process, and a function that reads its stdout and stderr so far.

    `prepare` is called in that process, before the command.
    """
    with tempfile.TemporaryDirectory() as folder:
        streams = stdin, stdout, stderr = [Path(folder, name) for name in ("in", "out", "err")]
        stdin.write_text(input)
        stdout.touch()
        stderr.touch()
        environment = dict(os.environ if env is None else env)
        given = args, cwd, environment, streams, prepare
        process = _FORKS.Process(target=_become_command, args=given)
        process.start()
        try:
            yield process, lambda: (stdout.read_text(), stderr.read_text())
        finally:
            process.kill()


def _become_command(args, cwd, env, streams, prepare):
    from referee.cli.main import main

    gc.freeze()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    for descriptor, (name, path) in enumerate(
        zip(("stdin", "stdout", "stderr"), streams, strict=True)
    ):
        mode = "w" if descriptor else "r"
        with path.open(mode) as file:
            os.dup2(file.fileno(), descriptor)
        setattr(sys, name, open(descriptor, mode, buffering=1, closefd=False))  # noqa: SIM115
    if prepare:
        prepare()
    sys.argv = ["croupier", *args]
    main()
