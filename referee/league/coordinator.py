"""Runs a league: hands out matches, stores what comes back, and retries what is lost."""

import logging
import time
from collections import deque
from collections.abc import Callable
from math import ceil

from referee.cluster.contract import Crew, Event, Joined, Lost, Reported
from referee.league.backlog import Backlog
from referee.league.bench import BenchWatch
from referee.league.dispatch import Dispatcher, Post
from referee.league.nodes import Nodes
from referee.league.planner import Planner
from referee.league.stage import FormatMaker, format_of
from referee.metrics.metrics import Metrics
from referee.model.errors import CroupierError
from referee.model.pulse import Pulse
from referee.model.report import Incident, Report
from referee.model.roster import Status
from referee.store.store import Store

log = logging.getLogger(__name__)

_TICK = 1.0
_SAVE_EVERY = 3.0
_MOST_FAILURES = 5
"""Losses in a row, or errors of ours within _FAILURE_SECONDS, at which the run gives up."""
_FAILURE_SECONDS = 600.0


class Coordinator:
    def __init__(
        self, store: Store, crew: Crew, metrics: Metrics, make_format: FormatMaker = format_of
    ) -> None:
        self._store = store
        self._crew = crew
        self._metrics = metrics
        self._backlog = Backlog()
        self.planner = Planner(store, self._backlog, make_format)
        self._dispatcher = Dispatcher(crew, self._backlog)
        self._bench = BenchWatch(store.settings.bench)
        self._nodes = Nodes()
        self._benched: set[int] = set()
        self._paused = False
        self._began_at = time.time()
        self._ticked_at = self._saved_at = self._waited_at = 0.0
        self._warnings: set[str] = set()
        self._proven: set[int] = set()
        """The workers that were there when a result last came."""
        self._losses = 0
        self._errors: deque[float] = deque(maxlen=_MOST_FAILURES)

    def run(
        self,
        should_stop: Callable[[], bool] = lambda: False,
        watch: Callable[[Pulse], None] = lambda pulse: None,
        linger: bool = False,
    ) -> Pulse:
        """Plays until all is played or it should stop. With `linger` it waits for more instead."""
        self._store.database.trust_the_system()
        finished = False
        while not should_stop():
            if time.monotonic() - self._ticked_at >= _TICK:
                self._tick()
            self.planner.plan(self._dispatcher.appetite)
            if finished := not linger and self.planner.is_finished():
                self._dispatcher.close()
                break
            self._dispatcher.dispatch(self.planner.versions, self._nodes.avoided_by, self._paused)
            self._absorb(self._crew.wait(0.1))
            watch(self._pulse())
        self._drain(seconds=10.0 if finished else 1.0)
        self.planner.save(last=True)
        pulse = self._pulse("finished" if finished else "stopped")
        self._store.history.add_pulse(pulse)
        watch(pulse)
        return pulse

    def _tick(self) -> None:
        self._ticked_at = time.monotonic()
        self._refresh()
        self.planner.plan(self._dispatcher.appetite)
        posts = self._dispatcher.posts
        per_worker = max(1, sum(post.last.tables for post in posts.values()) / max(len(posts), 1))
        self._crew.staff(ceil((len(self._backlog) + self._dispatcher.held) / per_worker))
        with self._store.database.writing():
            self._store.history.add_pulse(self._pulse())
            if self._ticked_at - self._saved_at >= _SAVE_EVERY:
                self.planner.save()
                self._saved_at = self._ticked_at

    def _refresh(self) -> None:
        was_paused, self._paused = self._paused, bool(self._store.fact("paused"))
        if self.planner.refresh() or self._paused > was_paused:
            versions = self.planner.versions.values()
            benched = {v.id for v in versions if v.status in (Status.BENCHED, Status.FAILED)}
            self._dispatcher.recall(benched - self._benched)
            for version in benched - self._benched:
                self._bench.forget(version)
                self._nodes.forget(version)
            self._benched = benched

    def _drain(self, seconds: float) -> None:
        """Stores the reports that are on their way."""
        deadline = time.monotonic() + seconds
        posts = self._dispatcher.posts
        while any(post.orders for post in posts.values()) and time.monotonic() < deadline:
            self._absorb(self._crew.wait(0.1))

    def _absorb(self, events: list[Event]) -> None:
        # The reports may have been ready since we last looked.
        since = self._waited_at if events and self._waited_at else time.monotonic()
        self._waited_at = time.monotonic()
        reported = [event for event in events if isinstance(event, Reported)]
        incidents = [i for event in reported for i in self._blame(event)]
        self._keep([event.report for event in reported], incidents, since)
        self._judge(incidents)
        for event in events:
            match event:
                case Joined(worker, node, warning):
                    self._dispatcher.posts[worker] = Post(node)
                    self._warn_once(warning)
                case Reported(worker, report):
                    self.planner.put_back(self._dispatcher.settle(worker, report))
                case Lost():
                    self._lose(event)

    def _blame(self, event: Reported) -> list[Incident]:
        """The report's incidents, and those of its refusals that are the bots' own fault."""
        node, report = self._dispatcher.posts[event.worker].node, event.report
        for start in report.starts:
            self._nodes.note_start(node, start.version)
        return report.incidents + [r for r in report.refusals if self._nodes.note_refusal(node, r)]

    def _keep(self, reports: list[Report], incidents: list[Incident], since: float) -> None:
        if not reports:
            return
        logs = self._store.logs
        with self._store.database.writing():
            stored = self._store.results.add([r for report in reports for r in report.results])
            logs.add_incidents(incidents)
            for report in reports:
                logs.add_output(report.output, self._store.settings.limits.output)
                logs.add_timings(report.timings)
        self.planner.note_results(stored)
        self._metrics.note_incidents(incidents)
        self._metrics.note_timings(t for report in reports for t in report.timings.values())
        for results in stored.values():
            self._bench.note_results(results)
            self._metrics.note_results(results, lag=time.monotonic() - since)
            self._proven, self._losses = set(self._dispatcher.posts), 0

    def _judge(self, incidents: list[Incident]) -> None:
        for incident in incidents:
            if incident.version not in self._benched and (why := self._bench.note_fault(incident)):
                self._put_out(incident.version, Status.BENCHED, why)
        live = {post.node for post in self._dispatcher.posts.values()}
        for refusal in self._nodes.failures(live, self.planner.versions):
            if refusal.version not in self._benched:
                self._store.logs.add_incidents([refusal])
                self._metrics.note_incidents([refusal])
                self._put_out(refusal.version, Status.FAILED, refusal.detail)

    def _put_out(self, version: int, status: Status, reason: str) -> None:
        name = self.planner.versions[version].name
        self._store.roster.set_status(version, status, reason)
        verb = "is benched" if status is Status.BENCHED else "could not be started"
        log.warning(
            f"{name} {verb}: {reason}. To see why: croupier logs {name}",
            extra={"event": f"bot_{status}", "bot": name, "reason": reason},
        )
        self._refresh()

    def _lose(self, event: Lost) -> None:
        held = self._dispatcher.lose(event.worker)
        self.planner.put_back(held)
        self._metrics.note_loss(len(held))
        now = time.monotonic()
        if event.raised:
            self._errors.append(now)
        self._losses += event.worker not in self._proven
        erring = len(self._errors) == _MOST_FAILURES and now - self._errors[0] < _FAILURE_SECONDS
        if erring or self._losses >= _MOST_FAILURES + len(self._proven):
            raise CroupierError(
                "Workers keep failing, through no fault of the bots, so the run has stopped. "
                f"All finished matches are kept. The last failure was {event.cause}"
            )
        log.warning(
            f"A worker was lost, and its {len(held):,} matches will be played again. "
            f"It failed {event.cause.strip().splitlines()[-1]}",
            extra={"event": "worker_lost", "matches": len(held), "cause": event.cause},
        )

    def _warn_once(self, warning: str | None) -> None:
        if warning and warning not in self._warnings:
            self._warnings.add(warning)
            log.warning(warning, extra={"event": "no_sandbox"})

    def _pulse(self, state: str | None = None) -> Pulse:
        posts = [] if state else list(self._dispatcher.posts.values())
        tallies = self.planner.tallies
        tables = sum(min(post.last.tables, len(post.held)) for post in posts)
        busy = sum(bool(post.held) for post in posts)
        pulse = Pulse(
            at=time.time(),
            began_at=self._began_at,
            state=state or ("paused" if self._paused else "running" if busy else "waiting"),
            matches=sum(tally.matches for tally in tallies),
            decisions=sum(tally.decisions for tally in tallies),
            faults=self.planner.faults,
            expected=self.planner.expected(),
            queued=len(self._backlog) + self._dispatcher.held - tables,
            tables=tables,
            workers=len(posts),
            busy=busy,
            processes=sum(post.last.processes for post in posts),
        )
        self._metrics.note_pulse(pulse)
        return pulse
