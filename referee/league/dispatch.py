"""Which worker holds which matches."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import ceil
from types import MappingProxyType
from typing import NamedTuple

from referee.cluster.contract import Crew
from referee.league.backlog import Backlog
from referee.model.match import Match
from referee.model.report import Report, WorkRequest
from referee.model.roster import Version

_ORDERS_AHEAD = 2
"""With a second order waiting, a worker need not idle while its last report is being stored."""

Held = list[tuple[int, Match]]
"""Matches, each with its stage."""


@dataclass
class Post:
    """A worker, as the coordinator knows it."""

    node: str
    held: dict[int, tuple[int, Match]] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)
    """The versions that it has been told of and may start."""
    orders: int = 0
    room: dict[int, int] = field(default_factory=dict)
    """How many more matches it may be sent of each version for which it has a quota."""
    next_order: WorkRequest = field(default_factory=WorkRequest)
    last: Report = field(default_factory=lambda: Report(capacity=2))


class Appetite(NamedTuple):
    """What the workers would like to be given."""

    matches: int = 0
    quotas: Mapping[int, int] = MappingProxyType({})
    """For each version that plays slowly, or that no worker can run, the matches it can use."""
    full: Collection[int] = ()
    """Those of them of which some worker will take no more for now."""


class Dispatcher:
    """Workers say how many matches they want, so what is in flight is bounded by what they play."""

    def __init__(self, crew: Crew, backlog: Backlog) -> None:
        self._crew = crew
        self._backlog = backlog
        self.posts: dict[int, Post] = {}

    def appetite(self, stranded: Collection[int]) -> Appetite:
        quotas, full = Counter[int](), set(stranded)
        for post in self.posts.values():
            quotas.update({version: quota.wanted for version, quota in post.last.quotas.items()})
            full.update(version for version, room in post.room.items() if room <= 0)
        # A stranded version keeps a match or two, with which a node can try it again.
        limits = dict(quotas) | dict.fromkeys(stranded, 2)
        return Appetite(sum(post.last.capacity for post in self.posts.values()), limits, full)

    @property
    def held(self) -> int:
        return sum(len(post.held) for post in self.posts.values())

    def dispatch(
        self, versions: Mapping[int, Version], avoided_by: Callable[[str], set[int]], hold: bool
    ) -> None:
        """With `hold`, workers finish what they have and get nothing new."""
        left = 0 if hold else len(self._backlog)
        share = ceil(left / max(len(self.posts), 1))
        idle = not hold and not left and any(not post.held for post in self.posts.values())
        ready = [item for item in self.posts.items() if item[1].orders < _ORDERS_AHEAD]
        for worker, post in sorted(ready, key=lambda item: len(item[1].held)):
            while post.orders < _ORDERS_AHEAD:
                order = post.next_order
                # What waits at one worker goes to another that has nothing.
                order.recall |= idle and post.last.waiting > 0 and len(post.held) > 1
                if (wanted := min(post.last.capacity - len(post.held), share)) > 0:
                    room = post.room | dict.fromkeys(avoided_by(post.node), 0)
                    taken = self._backlog.take(worker, wanted, room)
                    post.room = {version: room[version] for version in post.room}
                    self._add(post, taken, versions)
                if not post.held:
                    break
                self._send(worker, post)

    def look_in(self) -> None:
        """Lets idle workers see to their idle bots, whose clocks would otherwise run down."""
        for worker, post in self.posts.items():
            if post.last.processes and not post.orders:
                self._send(worker, post)

    def recall(self, benched: Collection[int] = ()) -> None:
        """Asks for every match that has not begun, and has the benched versions stopped."""
        for post in self.posts.values():
            post.next_order.recall = True
            post.next_order.benched |= set(benched)
            post.known -= set(benched)

    def settle(self, worker: int, report: Report) -> Held:
        """Takes a report, and gives the matches that came back unplayed."""
        post = self.posts[worker]
        post.orders -= 1
        post.last = report
        post.room = {version: quota.room for version, quota in report.quotas.items()}
        post.known -= {r.version for r in report.refusals} | {o.version for o in report.obstacles}
        for id in report.ended:
            post.held.pop(id, None)
        return [post.held.pop(match.id) for match in report.returned if match.id in post.held]

    def lose(self, worker: int) -> Held:
        self._backlog.release(worker)
        return list(self.posts.pop(worker).held.values()) if worker in self.posts else []

    def close(self) -> None:
        for worker, post in self.posts.items():
            post.next_order.closing = True
            self._send(worker, post)

    def _add(
        self, post: Post, taken: Iterable[tuple[int, Match]], versions: Mapping[int, Version]
    ) -> None:
        order = post.next_order
        seated: set[int] = set()
        for stage, match in taken:
            post.held[match.id] = stage, match
            order.matches.append(match)
            seated.update(match.lineup)
        order.programs |= {version: versions[version].program for version in seated - post.known}
        order.benched -= seated
        post.known |= seated

    def _send(self, worker: int, post: Post) -> None:
        self._crew.send(worker, post.next_order)
        post.next_order = WorkRequest()
        post.orders += 1
