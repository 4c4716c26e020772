"""A worker as a Ray actor, and the way bots' code reaches its node."""

import hashlib
import os
from pathlib import Path

import ray
from filelock import FileLock
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from referee.model.errors import CroupierError
from referee.model.report import Order, Report
from referee.worker.worker import Brief, Worker

SLICE_SECONDS = 0.25
_CHUNK = 16 * 2**20


def read_chunk(path: str, offset: int) -> bytes:
    with Path(path).open("rb") as file:
        file.seek(offset)
        return file.read(_CHUNK)


class WorkerActor:
    def begin(self, brief: Brief, shelf: Path, shelf_node: str, home: str | None) -> str | None:
        """Gives any warning about this node. `shelf` is the coordinator's, on its own node."""
        if home is not None:
            # An embedded Ray has a private home, but bots' runtimes are found in the user's.
            os.environ["HOME"] = home
        self._worker = Worker(brief)
        self._shelf = shelf
        on_shelf_node = NodeAffinitySchedulingStrategy(shelf_node, soft=False)
        self._read = ray.remote(read_chunk).options(num_cpus=0, scheduling_strategy=on_shelf_node)
        return self._worker.sandbox.warning

    def play(self, order: Order) -> Report:
        for program in order.programs.values():
            self._fetch(program.code)
        return self._worker.play(order, SLICE_SECONDS)

    def _fetch(self, code: str) -> None:
        archive = self._worker.builds.shelf / f"{code}.tar"
        with FileLock(archive.with_suffix(".lock")):
            if archive.exists():
                return
            part, digest, chunk = archive.with_suffix(".part"), hashlib.sha256(), None
            with part.open("wb") as file:
                while chunk is None or len(chunk) == _CHUNK:
                    chunk = ray.get(self._read.remote(str(self._shelf / archive.name), file.tell()))
                    file.write(chunk)
                    digest.update(chunk)
                file.flush()
                os.fsync(file.fileno())
            if digest.hexdigest() != code:
                part.unlink()
                raise CroupierError(f"{self._shelf / archive.name} is damaged: delete it")
            part.replace(archive)
