"""The clock on a busy machine: a short run of `tests.rigs.clock_load`, kept to one core."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from referee.sandbox.accounting import HAS_WAITS


@pytest.mark.needs("taskset")
@pytest.mark.skipif(not HAS_WAITS, reason="this system does not report waits for a CPU")
def test_under_load_half_the_allowance_is_safe_and_three_times_it_is_caught():
    command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), sys.executable]
    command += ["-m", "tests.rigs.clock_load", "--decisions", "100"]
    command += ["--per-move", "0.008", "--bank", "0.1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 faults" in done.stdout and done.stdout.count("caught, and only it") == 3
