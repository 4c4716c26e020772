"""Runs a league through the real command, and reads from its data how it went."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.model.pulse import Pulse
from referee.store.store import Store


@dataclass(frozen=True)
class Run:
    pulses: list[Pulse]
    size: int
    """Bytes in the database."""

    def since(self, processes: int) -> list[Pulse]:
        """The pulses from the first at which so many bot processes were up."""
        return self.pulses[next(n for n, p in enumerate(self.pulses) if p.processes >= processes) :]


def decisions_a_second(pulses: list[Pulse]) -> float:
    return (pulses[-1].decisions - pulses[0].decisions) / (pulses[-1].at - pulses[0].at)


def hold_to_one_core() -> None:
    """This process, and all that it starts from now on."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_league(workers: int = 1, **league: Any) -> Run:
    """Five-seat Schweller, unless `league` says otherwise."""
    with tempfile.TemporaryDirectory() as folder:
        file, data = Path(folder, "league.yaml"), Path(folder, "data")
        file.write_text(json.dumps({"game": "schweller", "seats": 5, "seed": 1} | league))
        command = [sys.executable, "-m", "referee.cli", "run", str(file), "--data", str(data)]
        done = subprocess.run(
            [*command, "--workers", str(workers)], capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(done.stderr)
        with Store.open(data) as store:
            run = Run(store.history.pulses(), store.size())
    if run.pulses[-1].faults:
        sys.exit(f"The bots had {run.pulses[-1].faults} faults, so the figure would mean nothing.")
    return run
