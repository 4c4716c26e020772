"""The match runner that referees each move at a table. It blocks on no bot."""

from collections.abc import Callable, Collection, Generator, Iterator
from itertools import islice
from time import monotonic

from croupier.game import Game
from referee.domain.match import Match
from referee.domain.result import Void
from referee.domain.work import SLICE_SECONDS, WorkReport, WorkRequest
from referee.relay.calls import Exchange
from referee.table.arbiter import Arbiter
from referee.table.chance import lot
from referee.table.game_runner import runner_for
from referee.table.hot_loop import play_choices
from referee.table.table import Seat, Table
from referee.worker.config import WorkerConfig
from referee.worker.connection import Launcher
from referee.worker.demand import Demand
from referee.worker.driver import BotDriver, WorkerContext
from referee.worker.inbox import LONGEST_WAIT
from referee.worker.phase import Phase
from referee.worker.pool import NO_PROCESS, ProcessPool
from referee.worker.rally import rally
from referee.worker.waiting import WaitingMatches
from referee.worker.watchdog import watchdog

_CHECK_IDLE_EVERY = 1.0
_LONGEST_STEP = 0.005
"""After so long in the game's code, the loop sees whether it is time to report."""
_SEARCHING_AT_ONCE = 4
"""More would finish no sooner on one core, and each would wait longer for it."""


class TableLoop:
    """A sweep opens the tables that have room, and then gives each process all that waits for it.

    It waits for a quick bot's answer, so that turns gather into large messages. Slow bots, starts
    and restarts go on beside it.
    """

    def __init__(
        self,
        config: WorkerConfig,
        game: Game,
        launcher: Launcher,
        relay: Exchange | None,
        make_table: Callable[..., Table] = Table,
    ) -> None:
        settings = self._settings = config.settings
        self.tables: dict[Table, list[BotDriver | None]] = {}
        """The open ones."""
        self.caller_queue: list[Seat] = []
        """Seats with NO_PROCESS that wait. Set one's `choice`, and it is played."""
        self._secret = config.secret
        self._cores, self._most_out = config.cores, max(config.cores, _SEARCHING_AT_ONCE)
        self._make_table = make_table
        self._runner = runner_for(game, settings.game_limits, monotonic)
        self._openings = config.openings_for(self._runner)
        self._context = WorkerContext(settings, self._runner, launcher, relay)
        self._pool = ProcessPool(config, self._context)
        self._waiting = WaitingMatches(self._pool)
        self._demand = Demand(settings, self._pool, self._waiting)
        self._barred: set[int] = set()
        """Versions that are benched or would not start."""
        self._abandoned: set[Table] = set()
        self._finished: list[Table] = []
        self._steps = self._sweeps()
        self._checked_at = 0.0
        self._idle_checked_at = monotonic()

    def play(self, request: WorkRequest, seconds: float) -> WorkReport:
        runner, context = self._runner, self._context
        deadline = monotonic() + seconds
        with watchdog(runner.calls.running, runner.limits.time):
            self._take(request)
            while (busy := next(self._steps)) and (request.closing or monotonic() < deadline):
                context.inbox.tick()
            if not self.tables or monotonic() - self._idle_checked_at > _CHECK_IDLE_EVERY:
                self._check_idle()
            if request.closing:
                self.close()
        context.report.busy = busy
        return self._report()

    def excuse_idle_time(self) -> None:
        """For a caller that has kept the bots waiting: what they used meanwhile is not charged."""
        for driver in self._pool:
            driver.excuse_idle_time()

    def close(self) -> None:
        self._pool.close()

    def _take(self, request: WorkRequest) -> None:
        self._pool.programs |= request.programs
        self._barred -= request.programs.keys()
        if request.recall or request.unwanted:
            self._context.report.returned += self._waiting.remove(request.recalls)
        for match in request.matches:
            if self._barred.isdisjoint(match.lineup):
                self._waiting.add([match], request.urgent)
            else:
                self._context.report.returned.append(match)
        if request.benched:
            self._pool.stop(request.benched)
            self._bar(request.benched)
            for table in self.tables:
                self._abandon(table, request.benched)

    def _bar(self, versions: Collection[int]) -> None:
        self._barred.update(versions)
        barred = self._barred
        self._context.report.returned += self._waiting.remove(
            lambda match: not barred.isdisjoint(match.lineup + self._pool.hosted(match).lineup)
        )
        self._context.hosts = {of: v for of, v in self._context.hosts.items() if v not in barred}

    def _abandon(self, table: Table, benched: frozenset[int]) -> None:
        """Lets the other bots finish against plain moves, for a result that will not be kept."""
        lineup = table.match.lineup
        # A match that the bot has forfeited stays, as the evidence against it.
        at_fault = {lineup[fault.seat] for fault in table.faults}
        for seat in table.seats:
            if lineup[seat.index] in benched and not seat.forfeited:
                seat.excuse()
                if lineup[seat.index] not in at_fault:
                    self._abandoned.add(table)

    def _sweeps(self) -> Iterator[bool]:
        """Does a little work at each step, and says whether there is more."""
        while True:
            self._listen(0)
            moved = yield from self._open_tables()
            moved |= self._pool.step_trials()
            searching = []
            for driver in self._pool.running():
                session, effort = driver.session, driver.session.effort
                if not session.can_advance:
                    continue
                if effort.is_thinking or (effort.is_computing and not session.patience):
                    searching.append(driver)
                else:
                    moved |= yield from self._serve(driver)
            moved |= yield from self._serve_searching(searching, others_moved=moved)
            if chosen := [seat for seat in self.caller_queue if seat.choice is not None]:
                self.caller_queue[:] = [seat for seat in self.caller_queue if seat.choice is None]
                yield from self._play(chosen)
            elif not moved:
                phases = {driver.session.phase for driver in self._pool.running()}
                if busy := not phases <= {Phase.IDLE, Phase.DOWN}:
                    self._listen(LONGEST_WAIT)
                yield busy

    def _serve(self, driver: BotDriver) -> Generator[bool, None, bool]:
        """Goes on with a process until its batch is played, or it is not worth waiting for."""
        session, inbox, moved = driver.session, self._context.inbox, False
        if driver.is_engine and session.queue:
            table = session.queue[0].table
            seconds = SLICE_SECONDS if len(self.tables) == 1 else LONGEST_WAIT
            if table in self.tables and rally(table, self.tables[table], seconds):
                self._close_tables()
                yield True
                return True
        while (played := driver.advance()) is not None:
            moved = True
            if played:
                yield from self._play(played)
                break
            patient_until = inbox.now() + session.patience
            while session.phase is Phase.ASKED and (left := patient_until - inbox.now()) > 0:
                self._listen(left)
                yield True
        self._close_tables()
        return moved

    def _serve_searching(
        self, drivers: list[BotDriver], others_moved: bool
    ) -> Generator[bool, None, bool]:
        """One that has had more than its share goes on only when nobody else wants the core.

        One that thinks has a core to itself, or it would see half as far by the same deadline.
        """
        share, moved = self._context.share, False
        if not drivers:
            return False
        asked = [d for d in self._pool.running() if d.session.phase is Phase.ASKED]
        out = [driver for driver in asked if driver.session.effort.is_computing]
        wanted = others_moved or not all(share.is_over(driver.version) for driver in out)
        for driver in sorted(drivers, key=lambda driver: share.ahead(driver.version)):
            if len(out) >= self._most_out or (wanted and share.is_over(driver.version)):
                break
            taken = sum(each.threads for each in out if each.session.effort.is_thinking)
            if taken and taken + driver.threads > self._cores and driver.session.effort.is_thinking:
                continue
            moved |= yield from self._serve(driver)
            wanted |= moved and not share.is_over(driver.version)
            out += [driver] if driver.session.phase is Phase.ASKED else []
        return moved

    def _listen(self, seconds: float) -> None:
        """Takes the bots' news, and runs the clocks of those that have none."""
        context = self._context
        context.inbox.handle(seconds)
        if (now := context.inbox.now()) - self._checked_at >= LONGEST_WAIT:
            self._checked_at = now
            for driver in self._pool.running():
                driver.check()
            context.share.note_time(now, len({d.version for d in self._pool if d.session.tables}))
        if context.refused:
            self._bar(context.refused)
            context.refused.clear()

    def _check_idle(self) -> None:
        self._idle_checked_at = monotonic()
        self._listen(0)
        for driver in self._pool:
            driver.check(idle_too=True)

    def _open_tables(self) -> Generator[bool, None, bool]:
        opened = False
        while True:
            before, until = len(self.tables), monotonic() + _LONGEST_STEP
            for _, match, drivers in islice(self._waiting.take(), self._settings.tables - before):
                self._begin(match, drivers)
                if monotonic() > until:
                    break
            if len(self.tables) == before:
                return opened
            opened = True
            self._close_tables()
            yield True

    def _begin(self, match: Match, bots: list[BotDriver]) -> None:
        each = iter(bots)
        drivers = [None if version == NO_PROCESS else next(each) for version in match.lineup]
        queues = [driver.session.queue if driver else self.caller_queue for driver in drivers]
        controls, arbiter = [driver.control if driver else None for driver in drivers], None
        if any(controls):
            engines = [bool(driver and driver.is_engine) for driver in drivers]
            arbiter = Arbiter(controls, engines, self._settings.adjudicate)
        table = self._make_table(
            self._runner, self._secret, match, queues, self._finished, self._openings, arbiter
        )
        self.tables[table] = drivers
        for seat, driver in zip(table.seats, drivers, strict=True):
            if driver:
                driver.session.seated(seat)

    def _play(self, seats: list[Seat]) -> Iterator[bool]:
        until = monotonic() + _LONGEST_STEP
        # A plug-in's code may be slow, so the time is read after each of its moves.
        for some in [seats] if self._runner.has_deals else zip(seats):
            play_choices(some)
            if monotonic() > until:
                self._close_tables()
                yield True
                until = monotonic() + _LONGEST_STEP
        self._close_tables()
        yield True

    def _close_tables(self) -> None:
        while self._finished:
            table, report = self._finished.pop(0), self._context.report
            seats, outcome = table.seats, table.close(self._keeps_moves(table))
            for seat, driver in zip(seats, self.tables.pop(table), strict=True):
                if driver:
                    driver.session.ended(seat)
                    if not seat.forfeited:
                        driver.session.limit.note_finish()
            report.incidents += table.incidents
            outcome = self._context.printed.attach(seats, outcome)
            if table in self._abandoned:
                self._abandoned.remove(table)
                report.abandoned.append(table.match)
            elif isinstance(outcome, Void):
                report.voids.append(outcome)
            else:
                report.results.append(outcome)

    def _keeps_moves(self, table: Table) -> bool:
        keep = self._settings.keep_moves
        if keep == "all" or table.faults:
            return True
        return keep != "faults" and lot(self._secret, table.match.set) < keep

    def _report(self) -> WorkReport:
        self._pool.review()
        report = self._context.report
        for driver in self._pool:
            driver.collect()
            report.processes += driver.is_live and not driver.session.is_starting
            report.seated[driver.version] = (
                report.seated.get(driver.version, 0) + driver.session.tables
            )
        report.tables = len(self.tables)
        self._demand.state(report)
        report.waiting = len(self._waiting)
        self._context.report = WorkReport()
        return report
