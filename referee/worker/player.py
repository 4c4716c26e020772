"""A bot process as its tables see it: it answers their turns, and is restarted when it dies."""

from collections.abc import Iterator, Sequence
from itertools import count
from time import monotonic

from referee.model.report import Start, Timing
from referee.model.result import FaultKind
from referee.table.clock import Clock
from referee.table.pace import Pace
from referee.table.table import Seat, Turn, play_choices
from referee.wire import messages
from referee.wire.messages import Answers
from referee.worker.connection import Connection, DeathError, Spawn
from referee.worker.room import Room

_NEW, _LOST = 0, -1
"""`Seat.number` before any process has heard of the table, and after the one that had has died."""

FAILURE_DETAILS = {
    FaultKind.ERROR: "its code raised an error",
    FaultKind.ILLEGAL: "it gave something that is not an action",
    FaultKind.MEMORY: "it was refused memory",
}


class Player:
    def __init__(
        self, room: Room, version: int, spawn: Spawn, welcome: bytes, max_tables: int | None
    ) -> None:
        self.version = version
        self.queue: list[Seat] = []
        """Seats that wait for it, in order."""
        self.ends: list[Seat] = []
        """Seats whose match is over, which it has yet to hear."""
        self.tables = 0
        self.max_tables = max_tables
        self.used_at = monotonic()
        self.connection: Connection | None = None
        self._room = room
        self._spawn = spawn
        self._welcome = welcome
        self._clock = Clock(room.clock)
        self._pace = Pace()
        self._known: dict[int, Seat] = {}
        self._numbers = count(1)
        self._has_died = False
        self._started_at = 0.0

    def start(self) -> Connection:
        """The live process, started if need be. Raises DeathError if it does not come up."""
        if self.connection is None:
            self.connection = Connection(self._spawn, self._room.delay)
            began = monotonic()
            try:
                accepted = self.connection.greet(self._welcome, self._room.clock.startup)
            except BaseException:
                self.stop()
                raise
            self.max_tables = min(filter(None, (self.max_tables, accepted)), default=None)
            self._started_at = monotonic()
            self._room.report.starts.append(Start(self.version, self._started_at - began))
        return self.connection

    def serve(self) -> None:
        """Gets a choice from every waiting seat and plays them. It stops early at a death."""
        self.used_at = monotonic()
        asked = [seat for seat in self.queue if seat.choice is None]
        if self._restore(asked) and self._ask_all(asked):
            played = self.queue.copy()
            self.queue.clear()
        else:
            # The rest wait together, or their order would show which had been forced.
            played = [seat for seat in self.queue if seat.forfeited]
            self.queue[:] = [seat for seat in self.queue if not seat.forfeited]
        play_choices(played)

    def look_in(self) -> None:
        """Collects the process's output and memory, and stops an idle one that has run down."""
        if self.connection is None:
            return
        self._room.collect(self.version, self.connection)
        # One that has yet to play is left for its first turn to find out. If it were stopped here,
        # its match might wait for ever for a moment when all its processes were up.
        if not self.tables and self.used_at > self._started_at:
            try:
                self.connection.check_idle(self._clock)
            except DeathError as death:
                self.stop()
                self._room.blame(self.version, (), death, " between matches")

    def stop(self) -> None:
        if self.connection is None:
            return
        self.connection.close()
        self._room.collect(self.version, self.connection)
        self.connection = None
        for seat in self._known.values():
            seat.number = _LOST
        self._known.clear()
        self._has_died = True
        self._clock.restart()
        self._pace = Pace()

    def _ask_all(self, asked: list[Seat]) -> bool:
        """Whether the process lived through it."""
        if self._has_died:
            # No process is started, and no table replayed, only to be told of an end.
            kept = [s for s in self.ends if s.number > 0 or (s.number == _NEW and self.connection)]
            self.tables -= len(self.ends) - len(kept)
            self.ends[:] = kept
        while asked or self.ends:
            size = self._pace.turns(self._clock.left)
            seats = asked[: self._fitting(asked[:size])]
            if ends := self.ends[: size - len(seats)]:
                weighed = [] if self._room.game.actions else seats
                del ends[messages.fitting(weighed + ends) - len(weighed) :]
            try:
                self._ask(seats, ends)
            except DeathError as death:
                self._bury(self._clock)
                self._find_culprit([s for s in seats if s.choice is None], bool(ends), death)
                return False
            del asked[: len(seats)]
        return True

    def _fitting(self, turns: Sequence[Seat] | Sequence[Turn]) -> int:
        return len(turns) if self._room.game.actions else messages.fitting(turns)

    def _ask(self, seats: list[Seat], ends: Sequence[Seat] = ()) -> None:
        at = 0
        for answers in self._exchange(seats, seats, ends, self._clock):
            self._take(seats[at : at + len(answers.actions)], answers)
            at += len(answers.actions)
        self._room.thinking += self._pace.seconds
        if seats:
            timing = self._room.report.timings.setdefault(self.version, Timing())
            timing.note(at, self._pace.seconds)

    def _take(self, seats: list[Seat], answers: Answers) -> None:
        for table, (kind, text) in answers.failures.items():
            self._room.charge(self.version, self._known[table], kind, FAILURE_DETAILS[kind], text)
        for seat, action in zip(seats, answers.actions, strict=True):
            try:
                legal = action in seat.legal
            except ValueError:  # Bytes refuse to be searched for a large number.
                legal = False
            if seat.forfeited:
                continue
            if legal:
                seat.choice = action
            else:
                names = self._room.game.actions
                name = names[action] if action < len(names) else f"action {action}"
                detail = f"{name} was not a legal move"
                self._room.charge(self.version, seat, FaultKind.ILLEGAL, detail)

    def _exchange(
        self,
        seats: Sequence[Seat],
        turns: Sequence[Seat] | Sequence[Turn],
        ends: Sequence[Seat],
        clock: Clock,
    ) -> Iterator[Answers]:
        """Sends one message, and gives its answers as they come."""
        connection = self.start()
        replay = clock is not self._clock
        starts: list[Seat] = []

        def introduce(seat: Seat) -> int:
            seat.number = next(self._numbers)
            self._known[seat.number] = seat
            starts.append(seat)
            return seat.number

        tables = [seat.number if seat.number > _NEW else introduce(seat) for seat in seats]
        for seat in ends:
            if seat.number <= _NEW:
                introduce(seat)
        time_left = max(clock.left, 0)
        message = messages.turns(self._room.game, starts, tables, turns, ends, time_left, replay)
        for seat in ends:
            del self._known[seat.number]
        del self.ends[: len(ends)]
        self.tables -= len(ends)

        began = monotonic()
        for answers in connection.exchange(message, tables, len(ends), clock):
            seconds = monotonic() - began
            yield answers
        self._pace.note(len(tables) + len(ends), seconds)

    def _find_culprit(self, owed: list[Seat], had_ends: bool, death: DeathError) -> None:
        """Asks singly. The turn that fails alone is forfeited, or the oldest if none does."""
        if death.kind is FaultKind.STARTUP:
            self._room.blame(self.version, owed, death)
        elif not owed:
            self._room.blame(self.version, owed, death, " as a match ended")
        elif len(owed) == 1 and not had_ends:
            self._room.charge(self.version, owed[0], death.kind, death.detail, death.output)
        elif self._restore(owed):
            for seat in owed:
                try:
                    self._ask([seat])
                except DeathError as again:
                    self._bury(self._clock)
                    self._find_culprit([seat], False, again)
                    return
            if not any(seat.forfeited for seat in owed):
                self._room.blame(self.version, owed, death, ", though no one turn caused it")

    def _restore(self, asked: list[Seat]) -> bool:
        """Replays the earlier turns of seats that a dead process had. Whether the new one lived."""
        if not self._has_died:
            return True
        lost = {seat: seat.table.earlier_turns(seat.index) for seat in asked if seat.number < 0}
        if not any(lost.values()):
            return True
        clock = Clock(self._room.clock)
        owed = list(lost)
        try:
            self.start().audit(self._clock)
            for step in range(max(map(len, lost.values()))):
                owed = [seat for seat, turns in lost.items() if step < len(turns)]
                while owed:
                    turns = [lost[seat][step] for seat in owed[: self._pace.turns(clock.left)]]
                    size = self._fitting(turns)
                    for answers in self._exchange(owed[:size], turns[:size], (), clock):
                        del owed[: len(answers.actions)]
            self.start().audit(clock)
        except DeathError as death:
            self._bury(clock)
            when = "" if death.kind is FaultKind.STARTUP else " as earlier turns were replayed"
            self._room.blame(self.version, owed, death, when)
            return False
        return True

    def _bury(self, clock: Clock) -> None:
        """`clock` was running as it died, and is charged for its last moments."""
        if self.connection is not None:
            self.connection.audit(clock)
        self._room.deaths += 1
        self.stop()
