"""Runs a league: hands out matches, stores what comes back, and retries what is lost."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

from referee.cluster.contract import Joined, Reported, WorkerPool
from referee.coordinator.backlog import Backlog
from referee.coordinator.benching import BenchWatch, FaultsSeen
from referee.coordinator.dispatch import Capacity, Dispatcher, Held
from referee.coordinator.pace import RATE_SECONDS
from referee.coordinator.planner import Planner
from referee.coordinator.start_failures import StartFailures
from referee.coordinator.void_streak import BrokenGameError, VoidStreak
from referee.coordinator.worker_state import WorkerTotals
from referee.coordinator.worker_supply import WorkerSupply, demand
from referee.domain.errors import CroupierError
from referee.domain.progress import Progress, Rate
from referee.domain.result import FaultKind, Void
from referee.domain.versions import Status
from referee.domain.work import Incident, Timing, WorkReport
from referee.league.finished_stages import finish
from referee.league.forecast import Forecaster
from referee.league.stage import FormatMaker, format_of
from referee.metrics.metrics import Metrics
from referee.store.store import Store

log = logging.getLogger(__name__)

_WAIT = 0.1
_TICK = 1.0
_SAVE_EVERY = 3.0
_LOG_EVERY = 60.0


class StrandedError(CroupierError):
    """All the matches that are left seat a bot that no machine can run."""


class Coordinator:
    def __init__(
        self, store: Store, pool: WorkerPool, metrics: Metrics, make_format: FormatMaker = format_of
    ) -> None:
        self._store = store
        self._pool = pool
        self._metrics = metrics
        self._backlog = Backlog()
        self.planner = Planner(store, self._backlog, make_format)
        self._dispatcher = Dispatcher(pool, self._backlog)
        self._supply = WorkerSupply(pool, self._dispatcher, metrics)
        self._bench = BenchWatch(store.settings.bench)
        self._faults_seen = FaultsSeen()
        self._void_streak = VoidStreak()
        self._nodes = StartFailures(
            lambda version: any(t.played(version) for t in self.planner.tallies)
        )
        self._thinking: defaultdict[int, float] = defaultdict(float)
        """The seconds that each version has taken in this run."""
        self._decided = 0
        """The decisions of this run, with those of open matches."""
        self._void = store.voids.count()
        self._rate, self._latest_rate = Rate(), Rate(RATE_SECONDS)
        self._forecaster = Forecaster(store)
        self._timings: defaultdict[int, Timing] = defaultdict(Timing)
        self._benched: set[int] = set()
        self._paused = self._keep_running = False
        self._began_at = time.time()
        self._ticked_at = self._saved_at = -_SAVE_EVERY
        self._logged_at = self._waited_at = time.monotonic()

    def run(
        self,
        should_stop: Callable[[], bool] = lambda: False,
        watch: Callable[[Progress], None] = lambda progress: None,
        keep_running: bool = False,
    ) -> Progress:
        """Plays until all is played or it should stop. With `keep_running` it waits for more."""
        self._keep_running = keep_running
        self._store.skip_disk_sync()
        log.debug("The run begins.", extra={"event": "run_began"})
        self._refresh()
        try:
            finished = self._play(should_stop, watch)
            self._drain(seconds=10.0 if finished else 1.0)
            self._save(last=True)
        except Exception:
            with suppress(CroupierError):
                self._save(last=True)
                self._store.history.add_progress(self._progress("failed"))
            raise
        progress = self._progress("finished" if finished else "stopped")
        self._store.history.add_progress(progress)
        _log_progress(progress, "run_ended")
        watch(progress)
        return progress

    def _play(self, should_stop: Callable[[], bool], watch: Callable[[Progress], None]) -> bool:
        """Whether all was played."""
        watched_at = -_WAIT
        while not should_stop():
            if time.monotonic() - self._ticked_at >= _TICK:
                self._tick()
                self._ticked_at = time.monotonic()
            self.planner.plan(self._capacity_of(), self._keep_running)
            self._finish_stages()
            if not self._keep_running and self.planner.is_finished():
                self._dispatcher.close()
                return True
            if not self._keep_running and not self._dispatcher.held:
                self._stop_if_stranded()
            self._dispatcher.dispatch(self.planner.versions, self._nodes.avoided_by, self._paused)
            self._absorb()
            if self._waited_at - watched_at >= _WAIT:
                watch(self._progress())
                watched_at = self._waited_at
        return False

    def _finish_stages(self) -> None:
        if completed := self.planner.just_completed():
            self._save(last=True)
            for state in completed:
                finish(self._store, state)
            self._refresh()

    def _capacity_of(self) -> Capacity:
        return self._dispatcher.capacity(self._nodes.stranded, self._latest_rate)

    def _stop_if_stranded(self) -> None:
        stranded, left = self._nodes.given_up(), len(self._backlog)
        if left and self._backlog.count_seating(stranded) == left:
            causes = (
                f"{self.planner.versions[v].name} cannot be run: {self._nodes.stranded[v]}"
                for v in stranded
            )
            advice = "Its record is kept. Mend that, or remove the bot, and run the command again."
            raise StrandedError("\n".join([*causes, f"No other match is left to play. {advice}"]))

    def _tick(self) -> None:
        now = time.monotonic()
        self._refresh()
        self.planner.review(capacity := self._capacity_of())
        self.planner.plan(capacity, self._keep_running)
        self._dispatcher.look_in()
        progress = self._progress()
        self._rate.note(progress)
        # A large field's matches end long after they begin, and the pace must not wait for them.
        self._latest_rate.note(replace(progress, decisions=self._decided))
        self._pool.scale(demand(progress, self._rate.matches))
        with self._store.writing():
            self._store.history.add_progress(progress)
        if now - self._saved_at >= _SAVE_EVERY:
            self._save()
            self._saved_at = now
        self._forecaster.note(progress, self._rate)
        if progress.busy and now - self._logged_at >= _LOG_EVERY:
            _log_progress(progress, "progress")
            self._logged_at = now

    def _save(self, last: bool = False) -> None:
        """Totals that would cost too much to store with every report."""
        self.planner.save(last)
        self._metrics.note_scores(self.planner.leading_scores())
        with self._store.writing():
            self._store.logs.add_timings(self._timings)
        self._timings.clear()

    def _refresh(self) -> None:
        # Only a server can lift a pause, so only a server honours one.
        was_paused, self._paused = (
            self._paused,
            self._keep_running and bool(self._store.fact("paused")),
        )
        if self.planner.refresh() or self._paused > was_paused:
            versions = self.planner.versions.values()
            benched = {v.id for v in versions if v.status in (Status.BENCHED, Status.FAILED)}
            benched |= self.planner.unchallengeable
            unwanted = _all_of if self._paused else self.planner.unwanted
            self._dispatcher.recall(unwanted, benched - self._benched)
            for version in benched - self._benched:
                self._bench.forget(version)
                self._nodes.forget(version)
            self._benched = benched

    def _drain(self, seconds: float) -> None:
        """Stores the reports that are on their way."""
        deadline = time.monotonic() + seconds
        while self._dispatcher.totals.requests and time.monotonic() < deadline:
            self._absorb()

    def _absorb(self) -> None:
        # A report may have been ready for as long as we were not looking.
        away = time.monotonic() - self._waited_at
        events = self._pool.wait(_WAIT)
        self._waited_at = time.monotonic()
        reported = [event for event in events if isinstance(event, Reported)]
        reports = [event.report for event in reported]
        incidents = self._faults_seen.new(i for event in reported for i in self._blame(event))
        incidents = self._keep(reports, incidents, self._waited_at - away)
        returned = [held for event in reported for held in self._dispatcher.settle(*event)]
        returned += self._supply.note(events)
        if any(isinstance(event, Joined) and event.warning for event in events):
            self._store.set_fact("ran_without_sandbox", True)
        self._judge(incidents)
        self.planner.put_back(returned)
        self.planner.withdraw([match for report in reports for match in report.abandoned])
        self._faults_seen.forget(id for report in reports for id in report.ended)
        voids = [void for report in reports for void in report.voids]
        self._keep_voids(voids, any(report.results for report in reports))

    def _blame(self, event: Reported) -> list[Incident]:
        """The report's incidents, and those of its refusals that are the bots' own fault."""
        node, report = self._dispatcher.states[event.worker].node, event.report
        if report.results:
            self._supply.retry_limits.note_results(node, (result.id for result in report.results))
        for obstacle in report.obstacles:
            self._nodes.note_failure(node, obstacle)
        for start in report.starts:
            self._nodes.note_start(node, start.version)
        return report.incidents + [r for r in report.refusals if self._nodes.note_refusal(node, r)]

    def _keep(
        self, reports: list[WorkReport], incidents: list[Incident], since: float
    ) -> list[Incident]:
        """Gives the incidents that were not stored already."""
        if not reports:
            return []
        logs = self._store.logs
        with self._store.writing():
            stored = self._store.results.add([r for report in reports for r in report.results])
            incidents = logs.add_incidents(incidents)
            for report in reports:
                logs.add_output(report.output, self._store.settings.limits.output)
                for version, timing in report.timings.items():
                    self._timings[version].add(timing)
                    self._thinking[version] += timing.seconds
                    self._decided += timing.decisions
        self.planner.note_results(stored)
        self._metrics.note_incidents(incidents)
        self._metrics.note_timings(t for report in reports for t in report.timings.values())
        for stage, results in stored.items():
            if self.planner.states[stage].stage.rated:
                self._bench.note_results(results)
            self._metrics.note_results(results, lag=time.monotonic() - since)
            self._void_streak.note_result()
        return incidents

    def _keep_voids(self, voids: list[Void], beside_results: bool) -> None:
        stored = self._store.voids.add(voids)
        self.planner.note_voids(stage for stage, _ in stored)
        self._metrics.note_voids(len(stored))
        self._void += len(stored)
        try:
            for stage, void in stored:
                if self.planner.states[stage].stage.rated:
                    tables = self._dispatcher.totals.tables
                    self._void_streak.note_void(void, tables, beside_results)
        except BrokenGameError as error:
            if not self._keep_running:
                raise
            # A server stays up for its entrants, and its organiser resumes play.
            self._store.set_fact("paused", True)
            log.error(str(error), extra={"event": "game_broken"})

    def _judge(self, incidents: list[Incident]) -> None:
        for incident in incidents:
            self._void_streak.note_fault(incident, self.planner.versions[incident.version].name)
            # Whoever asks for unrated matches chooses them, and must not get a rival benched.
            if incident.match is not None and not self.planner.is_rated(incident.match):
                continue
            version, totals = incident.version, self._dispatcher.totals
            # A weak model is a result. Its illegal moves lose their matches, and no more.
            is_models = self.planner.versions[version].program.models
            if version in self._benched or (is_models and incident.kind is FaultKind.ILLEGAL):
                continue
            tables, workers = totals.seated[version], totals.seating[version]
            if why := self._bench.note_fault(incident, tables, workers):
                self._put_out(incident, Status.BENCHED, why)
        for refusal in self._nodes.failures(self._supply.nodes, self.planner.versions):
            if refusal.version not in self._benched:
                self._store.logs.add_incidents([refusal])
                self._metrics.note_incidents([refusal])
                self._put_out(refusal, Status.FAILED, refusal.detail)

    def _put_out(self, cause: Incident, status: Status, reason: str) -> None:
        version, name = cause.version, self.planner.versions[cause.version].name
        if cause.match is None and not self.planner.plays_rated(version):
            # Only unrated matches have asked for it. They are dropped, and its status stands.
            log.warning(
                f"The unrated matches of {name} are cancelled: {reason}.",
                extra={"event": "challenges_cancelled", "bot": name, "reason": reason},
            )
            self.planner.unchallengeable.add(version)
            self._refresh()
            return
        self._store.roster.put_out(version, status, reason)
        verb = "is benched" if status is Status.BENCHED else "could not be started"
        log.warning(
            f"{name} {verb}: {reason}. To see why: croupier logs {name}",
            extra={"event": f"bot_{status}", "bot": name, "reason": reason},
        )
        self._refresh()

    def _progress(self, state: str | None = None) -> Progress:
        totals = WorkerTotals() if state else self._dispatcher.totals
        tallies = self.planner.tallies
        slowest = max(self._thinking, key=self._thinking.__getitem__, default=0)
        thinking = sum(self._thinking.values())
        progress = Progress(
            at=time.time(),
            began_at=self._began_at,
            state=state or ("paused" if self._paused else "running" if totals.busy else "waiting"),
            matches=sum(tally.matches for tally in tallies),
            decisions=sum(tally.decisions for tally in tallies),
            faults=self.planner.faults,
            expected=self.planner.expected(),
            queued=len(self._backlog) + self._dispatcher.held - totals.tables,
            tables=totals.tables,
            workers=totals.nodes.total(),
            busy=totals.busy,
            processes=totals.processes,
            void=self._void,
            slowest=self.planner.versions[slowest].name if thinking else "",
            slowest_share=self._thinking[slowest] / thinking if thinking else 0.0,
        )
        self._metrics.note_progress(progress)
        return progress


def _all_of(held: Held) -> list[int]:
    return [match.id for _, match in held]


def _log_progress(progress: Progress, event: str) -> None:
    figures = {key: value for key, value in asdict(progress).items() if not key.endswith("at")}
    log.debug(f"{progress.matches:,} matches, {progress.state}.", extra={"event": event, **figures})
