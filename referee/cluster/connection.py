"""Starts an embedded Ray, or joins a cluster."""

import logging
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from referee.cluster import quiet
from referee.cluster.contract import Crew
from referee.model.errors import BadInputError, CroupierError
from referee.worker.worker import Brief

_OBJECT_STORE = 150 * 2**20
_LONGEST_TEMP = 25
"""Socket paths end at 107 bytes. Ray adds up to 64, and our folder's name 18."""


@contextmanager
def open_crew(
    brief: Brief, shelf: Path, workers: int | None = None, address: str | None = None
) -> Iterator[Crew]:
    """At most `workers` workers, or one for each CPU. `shelf` holds the bots' code."""
    with _joined(address) if address else _embedded(workers):
        from referee.cluster.crew import RayCrew

        crew = RayCrew(brief, shelf, workers, home=None if address else os.environ.get("HOME"))
        try:
            yield crew
        finally:
            crew.close()


@contextmanager
def _embedded(workers: int | None) -> Iterator[None]:
    if "ray" in sys.modules:
        raise RuntimeError("Ray has been imported already, and would ignore the quiet settings")
    base = tempfile.gettempdir()
    base = base if len(os.fsencode(base)) <= _LONGEST_TEMP else "/tmp"
    with ExitStack() as stack:
        folder = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="croupier-", dir=base, ignore_cleanup_errors=True)
        )
        private = quiet.private_home(Path(folder))
        home = {"HOME": private.pop("HOME")}
        # A token or an address meant for another cluster must not reach this one.
        cleared = dict.fromkeys(("RAY_AUTH_TOKEN", "RAY_ADDRESS"))
        stack.enter_context(_environment(quiet.ALWAYS | quiet.LOOPBACK_ONLY | private | cleared))
        with _environment(home):
            stack.enter_context(
                _session(
                    address="local",
                    num_cpus=workers or _usable_cpus(),
                    num_gpus=0,
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE,
                    _temp_dir=folder,
                )
            )
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    if "://" in address:
        raise BadInputError(
            f"--ray takes the head's HOST:PORT, or auto, but got {address!r}. "
            "Run Croupier on one of the cluster's nodes."
        )
    with _environment(quiet.ALWAYS), _session(address=address):
        yield


@contextmanager
def _session(**options: object) -> Iterator[None]:
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        try:
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)  # type: ignore[arg-type]
        except Exception as error:
            doing = "start Ray" if options["address"] == "local" else f"join {options['address']}"
            raise CroupierError(f"Could not {doing}: {error}") from error
        # Ray has put its own handler in place of ours.
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)
        yield
    finally:
        ray.shutdown()


@contextmanager
def _environment(values: Mapping[str, str | None]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    _set(values)
    try:
        yield
    finally:
        _set(before)


def _set(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _usable_cpus() -> int:
    from ray._private.utils import get_num_cpus

    allowed = psutil.Process().cpu_affinity() if sys.platform == "linux" else None
    cpus = max(1, int(get_num_cpus()))
    return min(cpus, len(allowed)) if allowed else cpus
