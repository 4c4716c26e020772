"""Which worker holds which matches."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import ceil
from types import MappingProxyType
from typing import NamedTuple

from referee.cluster.contract import WorkerPool
from referee.league.backlog import Backlog
from referee.model.match import Match
from referee.model.report import WorkReport, WorkRequest
from referee.model.roster import Version

_REQUESTS_AHEAD = 2
"""With a second request waiting, a worker need not idle while its last report is being stored."""

Held = list[tuple[int, Match]]
"""Matches, each with its stage."""


@dataclass
class WorkerState:
    """A worker, as the coordinator knows it."""

    node: str
    held: dict[int, tuple[int, Match]] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)
    """The versions that it has been told of and may start."""
    requests: int = 0
    room: dict[int, int] = field(default_factory=dict)
    """How many more matches it may be sent of each version for which it has a quota."""
    next_request: WorkRequest = field(default_factory=WorkRequest)
    last: WorkReport = field(default_factory=lambda: WorkReport(capacity=2))


class Capacity(NamedTuple):
    """What the workers would like to be given."""

    matches: int = 0
    quotas: Mapping[int, int] = MappingProxyType({})
    """For each version that plays slowly, or that no worker can run, the matches it can use."""
    full: Collection[int] = ()
    """Those of them of which some worker will take no more for now."""


class Dispatcher:
    """Workers say how many matches they want, so what is in flight is bounded by what they play."""

    def __init__(self, pool: WorkerPool, backlog: Backlog) -> None:
        self._pool = pool
        self._backlog = backlog
        self.states: dict[int, WorkerState] = {}

    def capacity(self, stranded: Collection[int]) -> Capacity:
        quotas, full = Counter[int](), set(stranded)
        for state in self.states.values():
            quotas.update({version: quota.wanted for version, quota in state.last.quotas.items()})
            full.update(version for version, room in state.room.items() if room <= 0)
        # A stranded version keeps a match or two, with which a node can try it again.
        limits = dict(quotas) | dict.fromkeys(stranded, 2)
        return Capacity(sum(state.last.capacity for state in self.states.values()), limits, full)

    @property
    def held(self) -> int:
        return sum(len(state.held) for state in self.states.values())

    def dispatch(
        self, versions: Mapping[int, Version], avoided_by: Callable[[str], set[int]], hold: bool
    ) -> None:
        """With `hold`, workers finish what they have and get nothing new."""
        left = 0 if hold else len(self._backlog)
        share = ceil(left / max(len(self.states), 1))
        idle = not hold and not left and any(not state.held for state in self.states.values())
        ready = [item for item in self.states.items() if item[1].requests < _REQUESTS_AHEAD]
        for worker, state in sorted(ready, key=lambda item: len(item[1].held)):
            while state.requests < _REQUESTS_AHEAD:
                request = state.next_request
                # What waits at one worker goes to another that has nothing.
                request.recall |= idle and state.last.waiting > 0 and len(state.held) > 1
                if (wanted := min(state.last.capacity - len(state.held), share)) > 0:
                    room = state.room | dict.fromkeys(avoided_by(state.node), 0)
                    taken = self._backlog.take(worker, wanted, room)
                    state.room = {version: room[version] for version in state.room}
                    self._add(state, taken, versions)
                if not state.held:
                    break
                self._send(worker, state)

    def look_in(self) -> None:
        """Lets idle workers see to their idle bots, whose clocks would otherwise run down."""
        for worker, state in self.states.items():
            if state.last.processes and not state.requests:
                self._send(worker, state)

    def recall(self, benched: Collection[int] = ()) -> None:
        """Asks for every match that has not begun, and has the benched versions stopped."""
        for state in self.states.values():
            state.next_request.recall = True
            state.next_request.benched |= set(benched)
            state.known -= set(benched)

    def settle(self, worker: int, report: WorkReport) -> Held:
        """Takes a report, and gives the matches that came back unplayed."""
        state = self.states[worker]
        state.requests -= 1
        state.last = report
        state.room = {version: quota.room for version, quota in report.quotas.items()}
        state.known -= {r.version for r in report.refusals} | {o.version for o in report.obstacles}
        for id in report.ended:
            state.held.pop(id, None)
        return [state.held.pop(match.id) for match in report.returned if match.id in state.held]

    def lose(self, worker: int) -> Held:
        self._backlog.release(worker)
        return list(self.states.pop(worker).held.values()) if worker in self.states else []

    def close(self) -> None:
        for worker, state in self.states.items():
            state.next_request.closing = True
            self._send(worker, state)

    def _add(
        self,
        state: WorkerState,
        taken: Iterable[tuple[int, Match]],
        versions: Mapping[int, Version],
    ) -> None:
        request = state.next_request
        seated: set[int] = set()
        for stage, match in taken:
            state.held[match.id] = stage, match
            request.matches.append(match)
            seated.update(match.lineup)
        request.programs |= {version: versions[version].program for version in seated - state.known}
        request.benched -= seated
        state.known |= seated

    def _send(self, worker: int, state: WorkerState) -> None:
        self._pool.send(worker, state.next_request)
        state.next_request = WorkRequest()
        state.requests += 1
