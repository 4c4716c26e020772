"""Worker actors, one for each CPU of each node."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import ray
from ray.autoscaler.sdk import request_resources
from ray.exceptions import OutOfMemoryError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from referee.cluster.actor import WorkerActor
from referee.cluster.contract import Event, Joined, Lost, Reported, Requested
from referee.model.errors import CroupierError
from referee.model.report import WorkRequest
from referee.sandbox.stopwatch import Stopwatch
from referee.worker.config import WorkerConfig

_MEMORY_SHARE = 0.75
"""Of a node's memory for each CPU, what a worker reserves for its bots."""
_MOST_DEMAND = 256
"""The CPUs that the autoscaler may be asked for, unless the user names a number of workers."""
_LONGEST_SILENCE = 30.0
"""A worker reports several times a second, unless its game is slow."""


@dataclass
class _Member:
    actor: Any
    node: str
    place: int
    """Which of its node's CPUs it has."""
    calls: deque[Any] = field(default_factory=deque)
    joined: bool = False
    heard_at: float = 0.0
    """When it last answered, or was asked while it owed nothing."""


class RayWorkerPool:
    def __init__(
        self, config: WorkerConfig, code_store: Path, most: int | None, can_grow: bool
    ) -> None:
        self._config = config
        here = ray.get_runtime_context().get_node_id()
        self._begin_with = (version("croupier"), code_store.absolute(), here)
        self._most = most
        self._can_grow = can_grow
        self._actor_class = ray.remote(WorkerActor)
        self._members: dict[int, _Member] = {}
        self._ids = count(1)
        self._requested: list[Event] = []
        self._aside: set[str] = set()
        self._demand: int | None = None
        self._stopwatch = Stopwatch(longest_gap=1.0)
        self._longest_silence = _LONGEST_SILENCE + 3 * config.settings.game_limits.time

    def scale(self, demand: int) -> None:
        self._state_demand(min(demand, self._most or _MOST_DEMAND))
        taken = {(member.place, member.node) for member in self._members.values()}
        nodes = self._usable_nodes()
        # A place on every node comes before a second on any.
        places = sorted(
            (place, name)
            for name, node in nodes.items()
            for place in range(int(node["Resources"]["CPU"]))
            if (place, name) not in taken
        )
        room = len(places) if self._most is None else self._most - len(self._members)
        for place, name in places[:room]:
            self._start(name, nodes[name], place, every_place=room >= len(places))

    def set_aside(self, node: str) -> bool:
        self._aside.add(node)
        return bool(self._usable_nodes())

    def send(self, worker: int, request: WorkRequest) -> None:
        member = self._members[worker]
        if not member.calls:
            member.heard_at = self._stopwatch.now()
        member.calls.append(member.actor.play.remote(request))

    def wait(self, seconds: float) -> list[Event]:
        if self._requested:
            requested, self._requested = self._requested, []
            return requested
        oldest = {m.calls[0]: worker for worker, m in self._members.items() if m.calls}
        if not oldest:
            time.sleep(seconds)
            return []
        ray.wait(list(oldest), timeout=seconds)
        ready, _ = ray.wait(list(oldest), num_returns=len(oldest), timeout=0)
        events = [self._event(oldest[call]) for call in ready]
        since = self._stopwatch.tick() - self._longest_silence
        for worker, member in list(self._members.items()):
            if member.joined and member.calls and member.heard_at < since:
                ray.kill(self._members.pop(worker).actor)
                events.append(Lost(worker, f"it hung: no report for {self._longest_silence:g} s"))
        return events

    def close(self) -> None:
        with suppress(RayError, CroupierError):
            for member in self._members.values():
                ray.kill(member.actor)
            self._state_demand(0)

    def _state_demand(self, demand: int) -> None:
        if self._can_grow and demand != self._demand:
            with _asking_the_head():
                request_resources(num_cpus=demand)
            self._demand = demand

    def _usable_nodes(self) -> dict[str, dict[str, Any]]:
        with _asking_the_head():
            nodes = ray.nodes()  # type: ignore[no-untyped-call]
        named = {f"{node['NodeManagerAddress']} ({node['NodeID'][:8]})": node for node in nodes}
        return {
            name: node
            for name, node in named.items()
            if node["Alive"] and node["Resources"].get("CPU", 0) >= 1 and name not in self._aside
        }

    def _start(self, name: str, node: dict[str, Any], place: int, every_place: bool) -> None:
        resources = node["Resources"]
        memory = int(_MEMORY_SHARE * resources.get("memory", 0) / resources["CPU"])
        actor = self._actor_class.options(
            num_cpus=1,
            memory=memory,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
        ).remote()
        worker = next(self._ids)
        member = self._members[worker] = _Member(actor, name, place)
        self._requested.append(Requested(worker, name))
        config = replace(self._config, memory=memory or self._config.memory)
        core = (place, int(resources["CPU"])) if every_place else None
        member.calls.append(actor.begin.remote(config, core, *self._begin_with))  # type: ignore[attr-defined]

    def _event(self, worker: int) -> Event:
        member = self._members[worker]
        try:
            answer = ray.get(member.calls.popleft())
        except RayError as error:
            # A call that is reported as failed may have run, so its processes are never used again.
            ray.kill(self._members.pop(worker).actor)
            return Lost(worker, _cause(error), raised=isinstance(error, RayTaskError))
        member.heard_at = self._stopwatch.now()
        if member.joined:
            return Reported(worker, answer)
        member.joined = True
        return Joined(worker, member.node, answer)


@contextmanager
def _asking_the_head() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        raise CroupierError(
            f"The Ray cluster's head no longer answers ({error}). All finished matches are kept: "
            "run the command again when it is back."
        ) from error


def _cause(error: RayError) -> str:
    """Its last line says the most."""
    if isinstance(error, RayTaskError):
        ours = isinstance(error.cause, CroupierError)
        return re.sub(r"\x1b\[\d+m", "", str(error.cause if ours else error)).strip()
    if "Traceback" in str(error):
        return str(error).strip()
    what = "ran out of memory" if isinstance(error, OutOfMemoryError) else "was killed or cut off"
    return f"{error}\nit {what} ({type(error).__name__})"
