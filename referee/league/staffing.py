"""The workers that come and go, and how many the league could use."""

import logging
import time
from collections.abc import Iterable
from math import ceil

from referee.cluster.contract import Crew, Event, Hired, Joined, Lost
from referee.league.dispatch import Dispatcher, Held, Post
from referee.league.setbacks import Setbacks
from referee.metrics.metrics import Metrics
from referee.model.errors import CroupierError
from referee.model.pulse import Pulse

log = logging.getLogger(__name__)

_WORTH_A_NODE = 300.0
"""A new node takes minutes to come up, so each worker asked for must have so many seconds' work."""
_LONGEST_START = 120.0
"""A worker that takes longer is waiting for a CPU that another job holds."""


def demand(pulse: Pulse, matches_per_second: float) -> int:
    """How many workers could be kept busy for long enough to be worth starting."""
    at_hand = 0 if pulse.state == "paused" else pulse.queued + pulse.tables
    if not (matches_per_second and pulse.busy):
        return min(at_hand, max(1, pulse.workers))
    if pulse.remaining is None:
        return min(at_hand, 2 * pulse.workers)
    work = pulse.remaining / (matches_per_second / pulse.busy)
    return min(at_hand, ceil(work / _WORTH_A_NODE))


class Staffing:
    def __init__(self, crew: Crew, dispatcher: Dispatcher, metrics: Metrics) -> None:
        self._crew = crew
        self._dispatcher = dispatcher
        self._metrics = metrics
        self.setbacks = Setbacks()
        self._starting: dict[int, tuple[str, float]] = {}
        self._newest = 0
        self._aside: set[str] = set()
        self._warnings: set[str] = set()

    @property
    def nodes(self) -> set[str]:
        """Those that have workers, or soon will."""
        since = time.monotonic() - _LONGEST_START
        soon = {node for node, hired_at in self._starting.values() if hired_at > since}
        return soon | {post.node for post in self._dispatcher.posts.values()}

    def note(self, events: Iterable[Event]) -> Held:
        """Gives the matches of the workers that were lost."""
        lost: Held = []
        for event in events:
            match event:
                case Hired(worker, node):
                    self._starting[worker] = node, time.monotonic()
                    self._newest = worker
                case Joined():
                    self._join(event)
                case Lost(worker, cause, raised):
                    if never_joined := worker in self._starting:
                        node = self._starting.pop(worker)[0]
                    else:
                        node = self._dispatcher.posts[worker].node
                        lost += self._lose(worker, node, cause)
                    keeps_failing = self.setbacks.node_keeps_failing(node, worker, self._newest)
                    if keeps_failing or (never_joined and raised):
                        self._set_aside(node, cause)
        return lost

    def _join(self, event: Joined) -> None:
        worker, node, warning = event
        self._starting.pop(worker, None)
        self._dispatcher.posts[worker] = Post(node)
        log.debug(
            f"Worker {worker} has joined on {node}.",
            extra={"event": "worker_joined", "worker": worker, "node": node},
        )
        if warning and warning not in self._warnings:
            self._warnings.add(warning)
            log.warning(warning, extra={"event": "no_sandbox", "node": node})

    def _lose(self, worker: int, node: str, cause: str) -> Held:
        held = self._dispatcher.lose(worker)
        self._metrics.note_loss(len(held))
        if self.setbacks.matches_keep_failing([match.id for _, match in held]):
            raise _giving_up("The same matches keep failing", node, cause)
        log.warning(
            f"A worker on {node} was lost: {_gist(cause)}. "
            f"Its {len(held):,} matches will be played again.",
            extra={"event": "worker_lost", "node": node, "matches": len(held), "cause": cause},
        )
        return held

    def _set_aside(self, node: str, cause: str) -> None:
        if node in self._aside:
            return
        self._aside.add(node)
        if not self._crew.set_aside(node):
            raise _giving_up("No node is left that can play", node, cause)
        log.warning(
            f"Node {node} is set aside, and no fault is charged: {_gist(cause)}.",
            extra={"event": "node_set_aside", "node": node, "cause": cause},
        )


def _gist(cause: str) -> str:
    return cause.strip().rpartition("\n")[2].rstrip(".")


def _giving_up(why: str, node: str, cause: str) -> CroupierError:
    return CroupierError(
        f"{why}, through no fault of the bots, so the run has stopped. "
        f"All finished matches are kept. The last failure, on {node}:\n{cause}"
    )
