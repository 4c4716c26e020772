"""One run of the referee, with a player in each seat. It is held to the game's deadlines."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from statistics import median_low
from time import monotonic
from typing import Any, Self

from referee.config.quantities import show_bytes, show_duration
from referee.domain.text import printable
from referee.providers.command.results import NoResultError, Reported, read_result
from referee.sandbox.stopwatch import Stopwatch
from referee.worker.command.players import Player
from referee.worker.command.referee_process import Deal, Referee, RefereeProcess
from referee.worker.command.seat_line import MOST_SAID, Exchange, SeatLine
from referee.worker.command.switchboard import Switchboard

_FINE, _COARSE = 0.005, 0.05
"""How often the clock is read: while a quick answer may come, and otherwise."""
_LOOK_EVERY = 0.25
_TO_REACT = 2.0
_MOST_STRETCH = 5
"""Waits for a CPU can stretch a deadline so many times."""
_SHOWN = 3000


class StoppedError(Exception):
    """The worker no longer wants the match."""


class Sitting:
    """As a context manager, it ends the referee. The players are the caller's to close."""

    def __init__(
        self, referee: Referee, deal: Deal, players: Sequence[Player], stop: threading.Event
    ) -> None:
        self.referee, self.deal, self.stop = referee, deal, stop
        self.board = Switchboard()
        self.turns: list[Exchange] = []
        self.overrun: str | None = None
        """Why the referee was stopped, if it was."""
        self.kept_waiting: set[int] = set()
        """Seats for which the referee waited past a deadline, until we hung up for them."""
        with ExitStack() as held:
            booth = held.enter_context(referee.booths.booth(referee.launch, referee.limits))
            self.lines: list[SeatLine] = []
            for seat, player in enumerate(players):
                self.lines.append(SeatLine(seat, player, booth, self.board, self.turns))
                held.callback(self.lines[-1].close)
            commands = [line.command for line in self.lines]
            self.run = RefereeProcess(referee, deal, commands, booth, self.board)
            held.callback(self.run.close)
            self._held = held.pop_all()
        self._stopwatch = Stopwatch(longest_gap=1.0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._held.__exit__(*error)

    def play(self, is_enough: Callable[[], bool] = lambda: False) -> None:
        """Until the referee ends, or has passed a deadline. Raises StoppedError."""
        timeout, patience = self.referee.file.timeout, self.referee.settings.game_limits.time
        began = heard_at = self._stopwatch.tick()
        heard = self._heard()
        waited_then: float | None = 0.0
        while not self.pass_on(_LOOK_EVERY, lambda: self.run.has_ended or is_enough()):
            now = self._stopwatch.tick()
            if heard != (heard := self._heard()):
                heard_at, waited_then = now, None
            if now - heard_at < min(patience / 2, 1) and now - began < timeout:
                waited = silence = 0.0  # A JVM's accounts are slow to read.
            else:
                waited = self._waited()
                waited_then = waited if waited_then is None else waited_then
                silence = _charged(now - heard_at, waited - waited_then)
            if any(line.told > MOST_SAID for line in self.lines):
                self.overrun = f"the referee told a bot more than {show_bytes(MOST_SAID)}"
                return
            if _charged(now - began, waited) > timeout:
                cause = f"the match took more than {show_duration(timeout)}, the game's timeout"
            elif silence > patience and all(map(_is_idle, self.lines)):
                cause = f"the referee was silent for {show_duration(patience)} (game_limits.time)"
            else:
                continue
            if silence < min(patience, timeout / 4) or not self._hang_up_for_laggard():
                self.overrun = cause
                return
            timeout += patience

    def pass_on(self, seconds: float, is_done: Callable[[], bool]) -> bool:
        """Carries the conversation for so long, unless it `is_done` sooner."""
        until = (now := monotonic()) + seconds
        while not is_done():
            if self.stop.is_set():
                raise StoppedError
            if (now := monotonic()) > until:
                return False
            due = [line.watch() for line in self.lines if now - line.told_at < 1]
            self.board.handle(_FINE if any(due) else _COARSE)
        return True

    @cached_property
    def outcome(self) -> Reported | str:
        """The result, or why there is none."""
        if self.overrun:
            return self.overrun
        death = self.run.death
        spoken = [
            b"".join(turn.output for turn in line.turns).decode(errors="replace")
            for line in self.lines
        ]
        stdout = self.run.stdout.decode(errors="replace")
        try:
            reported = read_result(self.referee.file, stdout, self.run.stderr, spoken)
        except NoResultError as error:
            return death or f"the referee printed no result. Expected {error}"
        # A tester may exit with an error for a wrong answer, and need not start a bot after one.
        absent = [line.seat + 1 for line in self.lines if not line.is_joined]
        if len(absent) == len(self.lines) or (absent and not reported.failed):
            return death or f"the referee never started {{bot{absent[0]}}}"
        return death if death and not reported.failed else reported

    @property
    def output(self) -> str:
        """The end of what the referee has printed."""
        parts = self.run.stdout[-_SHOWN:].decode(errors="replace"), self.run.stderr[-_SHOWN:]
        return "".join(f"{printable(part).rstrip()}\n" for part in parts if part.strip())

    @property
    def cores_used(self) -> int:
        """How many bots usually think at once, as they do if the referee asks them together."""
        long, seats = [turn for turn in self.turns if turn.cpu >= _FINE], len(self.lines)
        together = [
            sum(
                abs(other.told_at - turn.told_at) < min(other.cpu, turn.cpu) / 2
                for other in long[max(at - seats, 0) : at + seats]
            )
            for at, turn in enumerate(long)
        ]
        return min(median_low(together or [1]), seats)

    def _heard(self) -> int:
        return sum(line.told + line.is_joined for line in self.lines)

    def _waited(self) -> float:
        return self.run.booth.times()[1] + sum(line.player.times()[1] for line in self.lines)

    def _hang_up_for_laggard(self) -> bool:
        """Some referees have no clock. One that goes on once a bot has left was waiting for it."""
        live = [line for line in self.lines if line.is_joined and not line.has_hung_up]
        live = [line for line in live if line.seat not in self.kept_waiting]
        heard = self._heard()
        # One that has its answer waits for its next turn, as it should.
        for line in sorted(live, key=lambda line: (not line.owes_answer, -line.told_at)):
            line.hang_up()
            if self.pass_on(_TO_REACT, lambda: self.run.has_ended or self._heard() > heard):
                self.kept_waiting.add(line.seat)
                return True
        return False


def _is_idle(line: SeatLine) -> bool:
    return line.has_hung_up or not line.is_joined or line.player.awaits_input()


def _charged(elapsed: float, waited: float) -> float:
    return max(elapsed - waited, elapsed / _MOST_STRETCH)
