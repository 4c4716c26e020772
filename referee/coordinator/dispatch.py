"""Which worker holds which matches."""

import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from types import MappingProxyType
from typing import NamedTuple

from referee.cluster.contract import WorkerPool
from referee.coordinator.backlog import Backlog
from referee.coordinator.pace import measure_pace
from referee.coordinator.worker_state import WorkerState, WorkerTotals
from referee.domain.match import Match
from referee.domain.progress import Rate
from referee.domain.versions import Version
from referee.domain.work import SLICE_SECONDS, WorkReport, WorkRequest
from referee.formats.pace import Pace

_REQUESTS_AHEAD = 2
"""With a second request waiting, a worker need not idle while its last report is being stored."""
_REPORTS_A_SECOND = 500
"""From all workers together. Each reports less often as they grow in number."""
_MOST_PASSED_OVER = 8
"""Idle workers that can take none of the backlog, before the rest are left for the next round."""

Held = list[tuple[int, Match]]
"""Matches, each with its stage."""


class Capacity(NamedTuple):
    """What the workers would like to be given."""

    matches: int = 0
    quotas: Mapping[int, int] = MappingProxyType({})
    """For each version that plays slowly, or that no worker can run, the matches it can use."""
    full: Collection[int] = ()
    """Those of them of which some worker will take no more for now."""
    pace: Pace = Pace()


class Dispatcher:
    """Workers say how many matches they want, so what is in flight is bounded by what they play."""

    def __init__(self, pool: WorkerPool, backlog: Backlog) -> None:
        self._pool = pool
        self._backlog = backlog
        self.states: dict[int, WorkerState] = {}
        self.totals = WorkerTotals()
        self._reported: set[int] = set()
        """Workers that may be sent another request."""
        self._idle: OrderedDict[int, None] = OrderedDict()
        """Those that hold nothing, the longest idle first."""
        self._looked_in_at = 0.0

    def capacity(self, stranded: Collection[int], rate: Rate) -> Capacity:
        # A stranded version keeps a match or two, with which a node can try it again.
        quotas = dict(self.totals.quotas) | dict.fromkeys(stranded, 2)
        pace = measure_pace(rate, self.totals, stranded)
        return Capacity(self.totals.capacity, quotas, {*stranded, *self.totals.full}, pace)

    @property
    def held(self) -> int:
        return self.totals.held

    @property
    def report_every(self) -> float:
        return max(SLICE_SECONDS, len(self.states) / _REPORTS_A_SECOND)

    def join(self, worker: int, node: str) -> None:
        self.states[worker] = WorkerState(node)
        self.totals.add(self.states[worker])
        self._idle[worker] = None

    def dispatch(
        self, versions: Mapping[int, Version], avoided_by: Callable[[str], set[int]], hold: bool
    ) -> None:
        """With `hold`, workers finish what they have and get nothing new.

        None holds more than an equal share of the work in sight. Open tables cannot move, so
        the first to be ready would else play a whole round while the rest stood idle.
        """
        left = 0 if hold else len(self._backlog)
        share = ceil((left + self.held) / max(len(self.states), 1)) if left else 0
        # What waits at one worker goes to another that has nothing.
        recall = not hold and not left and bool(self._idle)
        passed_over = 0
        while share and passed_over < min(len(self._idle), _MOST_PASSED_OVER):
            worker = next(iter(self._idle))
            self._idle.move_to_end(worker)
            self._supply(worker, share, versions, avoided_by)
            passed_over += worker in self._idle
        for worker in sorted(self._reported, key=lambda worker: len(self.states[worker].held)):
            state = self.states[worker]
            state.next_request.recall |= recall and state.last.waiting > 0 and len(state.held) > 1
            self._supply(worker, share, versions, avoided_by)
        self._reported.clear()

    def look_in(self) -> None:
        """Lets idle workers see to their idle bots, whose clocks would otherwise run down."""
        if self.report_every > time.monotonic() - self._looked_in_at + SLICE_SECONDS:
            return
        self._looked_in_at = time.monotonic()
        for worker in list(self._idle):
            with self._changing(worker) as state:
                if state.last.processes and not state.requests:
                    self._send(worker, state)

    def recall(self, unwanted: Callable[[Held], Iterable[int]], benched: Collection[int]) -> None:
        """Asks for the unwanted matches that have not begun, and has the benched versions stopped.

        The rest stay, since their bots' starts and trials go on only while they wait.
        """
        for state in self.states.values():
            state.next_request.unwanted.update(unwanted(list(state.held.values())))
            state.next_request.benched |= set(benched)
            state.known -= set(benched)

    def settle(self, worker: int, report: WorkReport) -> Held:
        """Takes a report, and gives the matches that came back unplayed."""
        self._reported.add(worker)
        with self._changing(worker) as state:
            state.requests -= 1
            state.last = report.standing()
            state.room = {version: quota.room for version, quota in report.quotas.items()}
            state.known -= {refusal.version for refusal in report.refusals}
            state.known -= {obstacle.version for obstacle in report.obstacles}
            for id in report.ended:
                state.held.pop(id, None)
            return [state.held.pop(match.id) for match in report.returned if match.id in state.held]

    def lose(self, worker: int) -> Held:
        self._backlog.release(worker)
        self._reported.discard(worker)
        self._idle.pop(worker, None)
        state = self.states.pop(worker)
        self.totals.subtract(state)
        return list(state.held.values())

    def close(self) -> None:
        for worker in self.states:
            with self._changing(worker) as state:
                state.next_request.closing = True
                self._send(worker, state)

    @contextmanager
    def _changing(self, worker: int) -> Iterator[WorkerState]:
        state = self.states[worker]
        self.totals.subtract(state)
        yield state
        self.totals.add(state)
        if state.held:
            self._idle.pop(worker, None)
        else:
            self._idle[worker] = None

    def _supply(
        self,
        worker: int,
        share: int,
        versions: Mapping[int, Version],
        avoided_by: Callable[[str], set[int]],
    ) -> None:
        """Sends it requests until it has enough of them. It may hold up to `share` matches."""
        with self._changing(worker) as state:
            while state.requests < _REQUESTS_AHEAD:
                if (wanted := min(state.last.capacity, share) - len(state.held)) > 0:
                    room = state.room | dict.fromkeys(avoided_by(state.node), 0)
                    taken = self._backlog.take(worker, wanted, room)
                    state.room = {version: room[version] for version in state.room}
                    self._add(state, taken, versions)
                if not state.held:
                    break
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
            if stage == self._backlog.urgent:
                request.urgent.add(match.id)
        request.programs |= {version: versions[version].program for version in seated - state.known}
        request.benched -= seated
        state.known |= seated

    def _send(self, worker: int, state: WorkerState) -> None:
        state.next_request.seconds = self.report_every
        self._pool.send(worker, state.next_request)
        state.next_request = WorkRequest()
        state.requests += 1
