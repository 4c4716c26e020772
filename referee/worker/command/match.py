"""Plays one match to its result: starts the bots, runs the referee, and plays again if need be."""

import select
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from time import monotonic

from referee.bots.build import Built
from referee.bots.errors import BuildError, MachineError
from referee.domain.errors import CroupierError
from referee.domain.match import Match
from referee.domain.program import Program
from referee.domain.result import Fault, FaultKind, Void
from referee.domain.work import Obstacle, ProcessStart, Timing, WorkReport
from referee.sandbox.process import CLEAN_EXIT
from referee.table.chance import bot_seed, lot
from referee.worker.command.blame import LATE, is_unexplained, rule_on, was_busy
from referee.worker.command.outcome import faults_of, outcome_of
from referee.worker.command.players import BotPlayer, seated
from referee.worker.command.referee_process import Referee
from referee.worker.command.sitting import Sitting, StoppedError
from referee.worker.commands import Failure
from referee.worker.connection import Launcher
from referee.worker.sharing.fresh_process import FreshProcess

_MOST_PLAYS, _MOST_QUIET_PLAYS = 10, 5
"""A match is played more often if the machine is seen to be the cause."""
_MOST_EXCUSES, _STAYS_BUSY = 2, 60.0
_SHORT_START = 0.25
_MOST_STRETCH = 5
_SHOWN_INPUT = 2000
_SHARING = FreshProcess("the game's referee plays one match with it").note
_TOO_BUSY = (
    f"in each of {_MOST_PLAYS} plays, a bot was called late while it waited for a CPU. "
    "Use fewer workers, or a quieter machine"
)


class MatchPlayer:
    """Any thread may call it."""

    def __init__(self, referee: Referee, launcher: Launcher, secret: bytes) -> None:
        self._referee, self._launcher, self._secret = referee, launcher, secret
        self._settings = referee.settings
        self.cores_needed = 1
        """The most that a match has been seen to keep busy."""
        self._busy_until = 0.0
        self._never_wait: set[int] = set()
        """Versions that were not seen to wait for input in all of `clock.startup`."""

    def play(
        self, match: Match, programs: Mapping[int, Program], stop: threading.Event
    ) -> WorkReport:
        """The match is returned if a bot cannot be started, or if it needs more cores.

        Raises StoppedError.
        """
        cores = self.cores_needed
        report, builds, deal = WorkReport(), {}, self._referee.deal(self._secret, match.set)
        for version in dict.fromkeys(match.lineup):
            try:
                builds[version] = self._build(programs[version])
            except MachineError as error:
                report.obstacles.append(Obstacle(version, error.detail, error.output))
            except BuildError as error:
                failure = Failure(FaultKind.STARTUP, error.detail, error.output)
                report.refusals.append(failure.incident(version))
        excused = Counter[int]()
        for plays in range(1, _MOST_PLAYS + 1):
            if report.obstacles or report.refusals or report.ended or self.cores_needed > cores:
                break
            with ExitStack() as held:
                bots, booths = [], self._referee.booths
                for seat, version in enumerate(match.lineup):
                    seed = bot_seed(self._secret, match.set, seat)
                    parts = programs[version], builds[version], seed, match.set
                    bots.append(held.enter_context(seated(self._launcher, booths, *parts)))
                if self._await_bots(match, bots, report, stop):
                    with Sitting(self._referee, deal, bots, stop) as sitting:
                        self._sit(match, sitting, bots, report, plays, excused)
        if not report.ended:
            report.returned.append(match)
        return report

    def _build(self, program: Program) -> Built:
        if program.models:
            raise BuildError("a game whose referee is a command cannot give a bot models")
        if (built := self._launcher.build(program)) is None:
            raise CroupierError(
                "This game's referee keeps the clock, and cannot wait for a debugger. "
                "Play the match, and then use: croupier replay MATCH --seat N --wait"
            )
        return built

    def _await_bots(
        self, match: Match, bots: Sequence[BotPlayer], report: WorkReport, stop: threading.Event
    ) -> bool:
        """A bot's start is off the referee's clock. False if one has died of it."""
        for version, bot in zip(match.lineup, bots, strict=True):
            allowed = _SHORT_START if version in self._never_wait else self._settings.clock.startup
            if not await_start(bot, allowed, stop):
                self._never_wait.add(version)
            ending = bot.ending()
            if ending and ending != CLEAN_EXIT:
                self._check_intact(bot)
                output = bot.process.tail().decode(errors="replace")
                failure = Failure(FaultKind.STARTUP, ending.detail, output, ending.cause)
                report.refusals.append(failure.incident(version))
                return False
            report.starts.append(ProcessStart(version, monotonic() - bot.started_at))
            report.sharing[version] = _SHARING
            report.memory[version] = bot.process.usage().memory
        return True

    def _sit(
        self,
        match: Match,
        sitting: Sitting,
        bots: Sequence[BotPlayer],
        report: WorkReport,
        plays: int,
        excused: Counter[int],
    ) -> None:
        """`excused` counts how often each seat has had the benefit of the doubt in this match."""
        sitting.play()
        failures, doubted, was_starved, was_cut_short = rule_on(sitting)
        self.cores_needed = max(self.cores_needed, sitting.cores_used)
        if was_starved or was_busy(sitting):
            self._busy_until = monotonic() + _STAYS_BUSY
        is_last = plays >= (_MOST_PLAYS if was_starved else _MOST_QUIET_PLAYS)
        if (doubted or was_cut_short) and not is_last:
            return
        late = {s for s, how in failures.items() if how is LATE and excused[s] < _MOST_EXCUSES}
        unexplained = {seat for seat in late if is_unexplained(sitting.lines[seat])}
        if failures and unexplained == failures.keys() and monotonic() < self._busy_until:
            excused.update(failures.keys())
            if plays < _MOST_PLAYS:
                return
            failures, was_starved = {}, True
        reported = _TOO_BUSY if was_starved and not failures else sitting.outcome
        failures = failures if was_starved else failures | doubted
        faults, masked, stderr = faults_of(sitting, failures), self._launcher.secrets.masked, []
        for version, bot, line in zip(match.lineup, bots, sitting.lines, strict=True):
            report.memory[version] = max(report.memory[version], bot.process.usage().memory)
            output = bot.take_log()
            stderr.append(masked(output.decode(errors="replace")))
            if output:
                report.output[version] = report.output.get(version, b"") + output
            for turn in line.turns:
                if turn.output:
                    report.timings.setdefault(version, Timing()).note(1, turn.seconds)
        for fault in faults:
            self._note_incident(match, sitting, bots[fault.seat], fault, failures, report)
        keep = self._settings.keep_moves
        is_kept = keep == "all" or (keep != "faults" and lot(self._secret, match.set) < keep)
        outcome = outcome_of(match, sitting, reported, faults, stderr, is_kept, masked)
        if isinstance(outcome, Void):
            report.voids.append(outcome)
        else:
            report.results.append(outcome)

    def _note_incident(
        self,
        match: Match,
        sitting: Sitting,
        bot: BotPlayer,
        fault: Fault,
        failures: Mapping[int, Failure],
        report: WorkReport,
    ) -> None:
        self._check_intact(bot)
        failure, turn = failures[fault.seat], sitting.lines[fault.seat].last_turn
        output = failure.output or bot.process.tail().decode(errors="replace")
        if turn and fault.kind is FaultKind.ILLEGAL:
            output += f"It sent {turn.output[-500:].decode(errors='replace').rstrip()!r}\n"
        told = turn.input[-_SHOWN_INPUT:].decode(errors="replace").rstrip() if turn else ""
        incident = failure._replace(output=output).incident(match.lineup[fault.seat])
        report.incidents.append(
            incident._replace(match=match.id, seat=fault.seat, move=fault.move, position=told)
        )

    @staticmethod
    def _check_intact(bot: BotPlayer) -> None:
        if not bot.built.is_intact():
            raise CroupierError("A bot failed after its files were deleted from the build cache.")


def await_start(bot: BotPlayer, seconds: float, stop: threading.Event) -> bool:
    """Until it waits for input, speaks first or ends. False if it does none in the time."""
    output, pause = select.poll(), 0.002
    output.register(bot.stdout, select.POLLIN)
    while not ((news := output.poll(1000 * pause)) or bot.awaits_input() or bot.ending()):
        if stop.is_set():
            raise StoppedError
        elapsed = monotonic() - bot.started_at
        if elapsed > seconds and max(elapsed - bot.times()[1], elapsed / _MOST_STRETCH) > seconds:
            return False
        pause = min(1.5 * pause, 0.02)
    if news and news[0][1] & select.POLLHUP:  # Its output closes just before it has ended.
        bot.ending(2.0)
    return True
