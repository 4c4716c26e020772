"""Which worker holds which matches."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import ceil

from referee.cluster.contract import Crew
from referee.league.backlog import Backlog
from referee.model.match import Match
from referee.model.report import Order, Report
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
    next_order: Order = field(default_factory=Order)
    last: Report = field(default_factory=lambda: Report(capacity=2))


class Dispatcher:
    """Workers say how many matches they want, so what is in flight is bounded by what they play."""

    def __init__(self, crew: Crew, backlog: Backlog) -> None:
        self._crew = crew
        self._backlog = backlog
        self.posts: dict[int, Post] = {}

    @property
    def appetite(self) -> int:
        return sum(post.last.capacity for post in self.posts.values())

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
                    taken = self._backlog.take(worker, wanted, avoided_by(post.node))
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
        post.known -= {refusal.version for refusal in report.refusals}
        for id in [r.id for r in report.results] + [match.id for match in report.abandoned]:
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
        post.next_order = Order()
        post.orders += 1
