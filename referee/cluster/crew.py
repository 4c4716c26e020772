"""Worker actors, one for each CPU of each node."""

import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import ray
from ray.autoscaler.sdk import request_resources
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from referee.cluster.actor import WorkerActor
from referee.cluster.contract import Event, Joined, Lost, Reported
from referee.model.errors import CroupierError
from referee.model.report import Order
from referee.worker.worker import Brief

_MEMORY_SHARE = 0.75
"""Of a node's memory for each CPU, what a worker reserves for its bots."""


@dataclass
class _Member:
    actor: Any
    node_id: str
    node: str
    calls: deque[Any] = field(default_factory=deque)
    joined: bool = False


class RayCrew:
    def __init__(self, brief: Brief, shelf: Path, most: int | None, home: str | None) -> None:
        self._brief = brief
        self._begin_with = (shelf.absolute(), ray.get_runtime_context().get_node_id(), home)
        self._most = most
        self._actor_class = ray.remote(WorkerActor)
        self._members: dict[int, _Member] = {}
        self._ids = count(1)
        self._demand = 0

    def staff(self, demand: int) -> None:
        self._state_demand(min(demand, self._most or demand))
        taken = Counter(member.node_id for member in self._members.values())
        # A place on every node comes before a second on any.
        places = sorted(
            (place, node["NodeID"], node)
            for node in ray.nodes()  # type: ignore[no-untyped-call]
            if node["Alive"]
            for place in range(taken[node["NodeID"]], int(node["Resources"].get("CPU", 0)))
        )
        room = len(places) if self._most is None else self._most - len(self._members)
        for _, _, node in places[:room]:
            self._start(node)

    def send(self, worker: int, order: Order) -> None:
        member = self._members[worker]
        member.calls.append(member.actor.play.remote(order))

    def wait(self, seconds: float) -> list[Event]:
        oldest = {m.calls[0]: worker for worker, m in self._members.items() if m.calls}
        if not oldest:
            time.sleep(seconds)
            return []
        ray.wait(list(oldest), timeout=seconds)
        ready, _ = ray.wait(list(oldest), num_returns=len(oldest), timeout=0)
        return [self._event(oldest[call]) for call in ready]

    def close(self) -> None:
        with suppress(RayError):
            for member in self._members.values():
                ray.kill(member.actor)
            self._state_demand(0)

    def _state_demand(self, demand: int) -> None:
        if demand != self._demand:
            request_resources(num_cpus=demand)
            self._demand = demand

    def _start(self, node: dict[str, Any]) -> None:
        resources = node["Resources"]
        memory = int(_MEMORY_SHARE * resources.get("memory", 0) / resources["CPU"])
        actor = self._actor_class.options(
            num_cpus=1,
            memory=memory,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
        ).remote()
        name = f"{node['NodeManagerAddress']} ({node['NodeID'][:8]})"
        member = self._members[next(self._ids)] = _Member(actor, node["NodeID"], name)
        brief = replace(self._brief, memory=memory or self._brief.memory)
        member.calls.append(actor.begin.remote(brief, *self._begin_with))  # type: ignore[attr-defined]

    def _event(self, worker: int) -> Event:
        member = self._members[worker]
        try:
            answer = ray.get(member.calls.popleft())
        except RayError as error:
            # A call that is reported as failed may have run, so its processes are never used again.
            ray.kill(self._members.pop(worker).actor)
            raised = isinstance(error, RayTaskError)
            return Lost(worker, f"on {member.node}: {_cause(error)}", raised)
        if member.joined:
            return Reported(worker, answer)
        member.joined = True
        return Joined(worker, member.node, answer)


def _cause(error: RayError) -> str:
    if not isinstance(error, RayTaskError):
        return f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
    return str(error.cause if isinstance(error.cause, CroupierError) else error.traceback_str)
