"""Joins a BotSession to its process: carries out its commands, and gives it events."""

from dataclasses import dataclass, field
from math import inf
from time import monotonic, thread_time
from typing import Any

from croupier.dialects.dialect import ProtocolError
from croupier.v1 import referee_pb2 as pb
from referee.bots.errors import BuildError, MachineError
from referee.config.settings import Settings
from referee.domain.errors import CroupierError
from referee.domain.program import Program
from referee.domain.result import FaultKind
from referee.domain.work import Obstacle, ProcessStart, Timing, WorkReport
from referee.relay.calls import Exchange
from referee.sandbox.launch import Usage
from referee.table.game_error import GameError
from referee.table.game_runner import GameRunner
from referee.table.hot_loop import learn_names
from referee.table.table import Seat
from referee.wire import messages
from referee.worker import commands
from referee.worker.answers import reported_failure
from referee.worker.commands import Command, Failure, Reading
from referee.worker.connection import HUNG_UP, Connection, Launcher
from referee.worker.cpu_share import CpuShare
from referee.worker.deferrals import Deferrals
from referee.worker.extras import wanted_by
from referee.worker.inbox import Inbox
from referee.worker.model_access import ModelAccess
from referee.worker.pacing import Effort, TableLimit
from referee.worker.phase import Phase
from referee.worker.printed import Printed
from referee.worker.session import BotSession
from referee.worker.sharing.asking import asked_for
from referee.worker.sharing.contract import UNDECIDED, Sharing
from referee.worker.sharing.one_at_a_time import OneAtATime
from referee.worker.timekeeping import Timekeeper
from referee.worker.uncharged_time import OwnDelay, longest_lock_wait

_AUDIT_EVERY, _AUDIT_QUIET_EVERY = 0.25, 1.0
_QUIET = 0.02
"""Reading its accounts costs as much as a message, so a process that has owed answers for less than
this since the last reading is read seldom."""
_DELETED = "its files were deleted from this machine's build cache"


@dataclass
class WorkerContext:
    """What a worker's drivers share."""

    settings: Settings
    runner: GameRunner
    launcher: Launcher
    relay: Exchange | None = None
    inbox: Inbox = field(default_factory=Inbox)
    delay: OwnDelay = field(default_factory=OwnDelay)
    share: CpuShare = field(default_factory=CpuShare)
    report: WorkReport = field(default_factory=WorkReport)
    """Where they note what happens. The worker swaps it for a new one as it reports."""
    printed: Printed = field(default_factory=Printed)
    programs: dict[int, Program] = field(default_factory=dict)
    efforts: dict[int, Effort] = field(default_factory=dict)
    hosts: dict[int, int] = field(default_factory=dict)
    """For a version that is being tuned, the trial whose processes play all its other trials."""
    refused: set[int] = field(default_factory=set)
    """Versions that have just failed to start. The worker empties it."""


class BotDriver:
    def __init__(
        self,
        context: WorkerContext,
        version: int,
        program: Program,
        limit: TableLimit,
        sharing: Sharing = UNDECIDED,
    ) -> None:
        self.sharing = sharing
        self.version = version
        effort = context.efforts.setdefault(version, Effort())
        self.session = BotSession(context.runner, context.settings.clock, limit, effort)
        self.session.deferrals = Deferrals() if program.models else None
        self.control = control = context.settings.time_control(program)
        self.is_engine, self.threads = program.is_engine, program.threads
        self._timekeeper = control and Timekeeper(
            control, context.settings.clock, self.session, self._audit
        )
        self.reserved = 0
        """Matches that have not begun, and will be played by this process."""
        self.used_at = self.started_at = monotonic()
        self.start_seconds = inf
        self.usage = Usage(0.0, 0.0, 0)
        self.most_memory = 0
        self._context = context
        self._program = program
        self._connection: Connection | None = None
        self._models: ModelAccess | None = None
        self._takes_params = self._is_used = False
        self._names: list[dict[int, str]] = []
        """If the process remembers actions' names: for each seat, those that it has been sent."""
        self._played: list[Seat] = []
        self._spawned_at = self._audited_at = self._charged_to = self._busy_at = 0.0
        self._excusable = 0.0
        """How much more of the loop's own work may be taken to have delayed the next reply."""
        self._crossings = 0
        """Messages sent and received since the last audit."""
        self._owed = 0.0
        """Seconds for which it has owed answers since then."""

    @property
    def is_live(self) -> bool:
        return self.session.phase not in (Phase.DOWN, Phase.BUILDING)

    @property
    def has_room(self) -> bool:
        return self.session.has_room and self.sharing.admits(self.session.tables, self._is_used)

    def start(self) -> None:
        self._obey(self.session.needed())

    def share(self, sharing: Sharing) -> None:
        if self.sharing is UNDECIDED and sharing is not UNDECIDED:
            if self.control and sharing.tables is None:
                sharing = OneAtATime("each match has a clock of its own")
            self.sharing = sharing
            self.session.limit.declare(sharing.tables)
            self._context.report.sharing[self.version] = sharing.note
            self._end_if_spent()

    def advance(self) -> list[Seat] | None:
        """Takes the session's next step. Gives the seats to play now, or None if it had no step."""
        if not (steps := self.session.advance()):
            return None
        self.used_at = monotonic()
        self._obey(steps)
        played, self._played = self._played, []
        return played

    def check(self, idle_too: bool = False) -> None:
        """Runs the clock of a process that owes something, and notices if it has ended."""
        session = self.session
        if session.is_on_the_clock:
            self._charge(self._context.inbox.heard_at)
        elif idle_too and session.phase is Phase.IDLE:
            self._audit()
        else:
            return
        if session.phase is not Phase.DYING and (ending := self.connection.process.wait(0)):
            self._obey(session.failed(Failure.of(ending)))

    def excuse_idle_time(self) -> None:
        """Leaves out of the next audit whatever the process has used since the last."""
        if self.session.phase is Phase.IDLE:
            self.usage = self.connection.process.usage()

    def collect(self) -> None:
        """Adds its output, memory and timings to the report."""
        report, version = self._context.report, self.version
        if self.is_live and (output := self.connection.process.take_output()):
            report.output[version] = report.output.get(version, b"") + output
        report.memory[version] = max(report.memory.get(version, 0), self.most_memory)
        if self.session.timing.decisions:
            report.timings.setdefault(version, Timing()).add(self.session.timing)
            self.session.timing = Timing()

    def close(self) -> None:
        if self.is_live:
            self.most_memory = max(self.most_memory, self.connection.process.usage().memory)
        self._disconnect()
        self._obey(self.session.closed())

    def on_spawn(self, at: float) -> None:
        self.session.spawned()
        self._spawned_at = self._audited_at = at
        self._crossings = 0
        self._listen(restart=True)

    def on_data(self, data: bytes | None, has_read_all: bool, at: float) -> None:
        session = self.session
        if data is None:
            self._obey(session.failed(HUNG_UP))
        elif session.is_on_the_clock:
            self._charge(at)
            try:
                replies = self.connection.dialect.receive(data, session.time_left, has_read_all)
                keeper = self._timekeeper
                if replies and (
                    session.phase is Phase.SETTING_UP or (keeper and keeper.wants_audit)
                ):
                    self._audit()
                for reply in replies:
                    self._read(reply, at)
                if keeper and not replies and session.phase is Phase.ASKED:
                    keeper.after_data(self.connection.dialect)
            except ProtocolError as error:
                self._obey(session.failed(Failure(FaultKind.PROTOCOL, str(error))))
            if session.is_on_the_clock:
                self._listen(restart=bool(replies))
            else:
                self._end_if_spent()

    def on_exit(self, failure: Failure, at: float) -> None:
        if not self.connection.is_intact():
            self.on_error(MachineError(_DELETED), at)
            return
        self._disconnect()
        if self._models and self._models.has_failed:
            self.session.stopped()
        else:
            self._obey(self.session.exited(failure))

    def on_error(self, error: Exception, at: float) -> None:
        """A failure of ours, of the machine or of a build."""
        if not self.connection.is_intact():
            error = MachineError(_DELETED)
        self._disconnect()
        self.session.stopped()
        if not isinstance(error, BuildError) or self.session.tables:
            # Open matches cannot begin again here, since these processes have seen their cards.
            raise error
        if isinstance(error, MachineError):
            self._context.report.obstacles.append(
                Obstacle(self.version, error.detail, error.output)
            )
            self._context.refused.add(self.version)
        else:
            self._refuse(Failure(FaultKind.STARTUP, error.detail, error.output))

    @property
    def connection(self) -> Connection:
        assert self._connection is not None
        return self._connection

    def _read(self, message: pb.PlayRequest, at: float) -> None:
        session, connection, context = self.session, self.connection, self._context
        if session.phase is Phase.ASKED:
            answers = messages.read_answers(message, *session.owed)
            for kind, text in answers.failures.values():
                if text and kind is not FaultKind.ILLEGAL:
                    connection.explained = text[-200:].encode()
            left = session.time_left
            self._take_answers(answers)
            if self._timekeeper:
                self._timekeeper.note_answer(left, connection.dialect.search)
            if answers.ended and self.sharing.has_match_clock:
                self._is_used = not answers.renewed
                session.refill()
        elif session.phase is Phase.CONNECTING:
            messages.expect(message, "hello")
            connection.channel.note_connected()
            self._obey(session.connected())
            game, keeper = context.runner.game, self._timekeeper
            clock = keeper.as_told if keeper else context.settings.clock
            welcome = messages.welcome(game, self._program.params, clock, context.settings.rules)
            connection.dialect.send(welcome)
        elif session.phase is Phase.SETTING_UP:
            ready, runner = messages.expect(message, "ready").ready, context.runner
            remembers = ready.remembers_names and runner.names_actions
            self._names = [{} for _ in range(runner.game.seats)] if remembers else []
            session.wants = wanted_by(self._program, ready, runner.game)
            if self._program.trial_of is not None and ready.params_per_match:
                self._takes_params = True
                context.hosts.setdefault(self._program.trial_of, self.version)
            self._obey(session.ready(ready.max_tables or None, ready.concurrency))
            if self._timekeeper:
                self._timekeeper.rest()
            self.share(asked_for(self._program, ready))
            if session.phase is not Phase.DYING:  # type: ignore[comparison-overlap]
                self.used_at, self.start_seconds = monotonic(), at - self._spawned_at
                context.report.starts.append(ProcessStart(self.version, self.start_seconds))

    def _end_if_spent(self) -> None:
        session, is_kept = self.session, self.sharing.keeps(self._is_used)
        if not (is_kept or session.tables) and session.phase is Phase.IDLE:
            self._disconnect()
            session.stopped()

    def _take_answers(self, answers: messages.Reply) -> None:
        session, printed = self.session, self.connection.process.take_latest()
        if not (printed and session.held == 1 and answers.actions):
            self._obey(session.answered(answers))
            return
        seat, timing = session.unanswered[0], session.timing
        decisions, seconds = timing.decisions, timing.seconds
        self._obey(session.answered(answers))
        if timing.decisions > decisions:  # Or it was only catching up after a restart.
            text = self._context.launcher.secrets.masked(printed.decode(errors="replace"))
            self._context.printed.add(seat, len(seat.table.moves), text, timing.seconds - seconds)

    def _obey(self, steps: list[Command]) -> None:
        for step in steps:
            match step:
                case commands.Send():
                    self._send(step)
                case commands.Play(seats):
                    self._played += seats
                case commands.ReadAccounts():
                    self._audit()
                case commands.Start():
                    self._connect()
                case commands.Kill():
                    self.connection.kill(step)
                case commands.Forfeit():
                    self._forfeit(step)
                case commands.Refuse(failure):
                    self._refuse(failure)

    def _send(self, step: commands.Send) -> None:
        seats, self._is_used = self.session.unanswered, True
        if self._models and self.session.deferrals:
            self._models.note_sent([*seats, *step.ends], self.session.deferrals.seats)
        if self._timekeeper:
            if step.starts and self._takes_params:
                self.threads = self._program_at(step.starts[0]).threads
            step = self._timekeeper.before_send(step, self.connection.dialect, self.threads)
            if self.session.phase is Phase.DYING:
                return
        params = self._params_at if self._takes_params else None
        named = not self._names or learn_names(self._names, seats, step.turns)
        message = messages.turns(self._context.runner, *step, params=params, named=named)
        if not self.connection.dialect.is_ahead:
            self.connection.dialect.discard(self.connection.channel.stop_reading())
        self._listen(restart=True, message=message)

    def _params_at(self, seat: Seat) -> dict[str, Any]:
        return self._program_at(seat).params

    def _program_at(self, seat: Seat) -> Program:
        return self._context.programs[seat.table.match.lineup[seat.index]]

    def _connect(self) -> None:
        context, program, self.started_at = self._context, self._program, monotonic()
        if program.models:
            self._models = ModelAccess(
                self.version, program, context.settings, context.relay, context.inbox
            )
        self._connection = Connection(
            context.launcher, program, context.runner.game, context.inbox, self, self._models
        )

    def _listen(self, restart: bool, message: pb.PlayResponse | None = None) -> None:
        """Writes what the dialect has for the bot, and reads on.

        The clock starts again from now only if the exchange has moved on. A bot that writes no
        answer, however much else, is charged for all the time.
        """
        runner, connection, dialect = self._context.runner, self.connection, self.connection.dialect
        try:
            # A dialect may run the game's view, which is otherwise run in the bot's process.
            needs_bot = message is None or runner.guarded(dialect.send, message)
            data = runner.guarded(dialect.data_to_send, self.session.time_left)
        except GameError as error:
            self._obey(self.session.failed(reported_failure(FaultKind.ERROR, error.trace)))
            return
        now, busy = self._context.inbox.now(), thread_time()
        if not needs_bot:
            connection.prompt()
        if (needs_bot and connection.channel.send(data, dialect.answers_due)) or restart:
            self._charged_to, self._busy_at, self._excusable = now, busy, longest_lock_wait()
            self._crossings += 2
            if self._models:
                self._models.take_seconds()

    def _charge(self, until: float) -> None:
        busy = thread_time()
        elapsed = max(until - self._charged_to, 0.0)
        relayed = min(self._models.take_seconds(), elapsed) if self._models else 0.0
        excused = max(min(self._excusable, busy - self._busy_at, elapsed - relayed), 0.0)
        self._charged_to, self._busy_at = self._charged_to + elapsed, busy
        self._excusable -= excused
        if self._program.code:  # A bot that its author starts has no clock.
            self.session.spend(elapsed - relayed - excused, relayed)
        self._owed += elapsed
        every = _AUDIT_EVERY if self._owed > _QUIET else _AUDIT_QUIET_EVERY
        if self.session.is_overdrawn or until - self._audited_at > every:
            self._audit()

    def _audit(self) -> None:
        context, session = self._context, self.session
        before, self.usage = self.usage, self.connection.process.usage()
        self.most_memory = max(self.most_memory, self.usage.memory)
        cpu, waited = self.usage.cpu - before.cpu, self.usage.waited - before.waited
        delay = context.delay.seconds(fresh=session.is_overdrawn)
        waited += self._crossings * delay
        self._audited_at, self._crossings, self._owed = context.inbox.now(), 0, 0.0
        if not session.is_starting:
            context.share.note_use(self.version, cpu)
        self._obey(session.audit(Reading(cpu, waited, self.usage.memory, OwnDelay.doubt(delay))))

    def _forfeit(self, step: commands.Forfeit) -> None:
        if self._connection and not self._connection.is_intact():
            raise CroupierError(f"A bot failed after {_DELETED}.")
        seat, failure = step.seat, step.failure
        version = seat.table.match.lineup[seat.index] if seat else self.version
        incident = failure.incident(version, 0 if self.sharing.is_proven else self.session.held)
        if seat:
            position = seat.table.position(seat) if step.at_turn else ""
            move = seat.forfeit(failure.kind, failure.detail).move
            incident = incident._replace(
                match=seat.table.match.id, seat=seat.index, move=move, position=position
            )
        self._context.report.incidents.append(incident)

    def _refuse(self, failure: Failure) -> None:
        self._context.report.refusals.append(failure.incident(self.version))
        self._context.refused.add(self.version)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self.collect()
        self._connection, self.usage, self._is_used = None, Usage(0.0, 0.0, 0), False
