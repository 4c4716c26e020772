"""Passes moves straight between two engines whose searches are shorter than a sweep of the loop.

It is only for limits of nodes or depth, where no clock depends on it, and it judges nothing: an
answer that does not come at once is left to the engine's driver, as if that had asked for it.
"""

import os
import select
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import cast

from croupier.dialects.uci import UciDialect, move_in
from referee.table.arbiter import Arbiter
from referee.table.hot_loop import play_choices
from referee.table.table import Seat, Table
from referee.worker.driver import BotDriver
from referee.worker.pipe_channel import PipeChannel

_QUICK = 0.01
"""An engine whose last move took longer is not waited for."""
_PATIENCE = 0.02


def rally(table: Table, drivers: Sequence[BotDriver | None], seconds: float) -> bool:
    """Plays on for up to so long, if it may. Says whether it did anything."""
    arbiter, engines = table.arbiter, [d for d in drivers if d and d.control and d.is_engine]
    if not arbiter or len(arbiter.searches) < 2 or len(engines) < len(drivers):
        return False
    if not all(d.control and d.control.is_for_engines and d.is_live for d in engines):
        return False
    if arbiter.searches[-2]["seconds"] >= _QUICK:
        return False
    with _not_interrupting():
        return _play(table, arbiter, list(map(_Side, engines)), monotonic() + seconds)


@contextmanager
def _not_interrupting() -> Iterator[None]:
    """Or on a shared core this thread would be switched to for each `info` line."""
    with ExitStack() as undo:
        with suppress(OSError):
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


def _play(table: Table, arbiter: Arbiter, sides: list["_Side"], until: float) -> bool:
    """An engine's search empties the CPU's cache, so all that can wait is done at the end."""
    unread: list[tuple[_Side, int, int, float, bytes]] = []

    def read_searches() -> None:
        for side, move, seat, seconds, answer in unread:
            side.seconds.append(seconds)
            noted = {"move": move, "seat": seat, "seconds": round(seconds, 4)}
            arbiter.searches.append({**noted, **side.dialect.search_in(answer)})
        unread.clear()

    side, other = (sides[search["seat"]] for search in arbiter.searches[-2:])
    moved = False
    while (began := monotonic()) < until and (seat := side.session.take_lone_turn()):
        moved, (move, heard) = True, side.ask(seat.shown, began + _PATIENCE)
        seconds = monotonic() - began
        if move is None:
            read_searches()
            side.hand_over(seat, seconds, heard)
            break
        unread.append((side, len(table.made), seat.index, seconds, heard))
        if arbiter.adjudication:
            read_searches()
        seat.choice = move
        play_choices([seat])
        side, other = other, side
        if seconds >= _QUICK:
            break
    read_searches()
    for side in sides:
        side.settle()
    return moved


class _Side:
    def __init__(self, driver: BotDriver) -> None:
        self._driver, self.session, connection = driver, driver.session, driver.connection
        self.dialect = cast(UciDialect, connection.dialect)
        self.seconds: list[float] = []
        """Of the answers that its session has yet to hear of."""
        self._pipes = cast(PipeChannel, connection.channel).pipes
        self._question = self.dialect.question()
        self._poll = select.poll()
        self._poll.register(self._pipes.stdout, select.POLLIN)

    def ask(self, position: bytes, deadline: float) -> tuple[str | None, bytes]:
        """Its move, if that comes in time, and all that it has written."""
        pipes, heard = self._pipes, b"\n"
        if stray := pipes.read():
            self.dialect.discard(stray)
        pipes.write(self._question % position)
        while (left := deadline - monotonic()) > 0 and self._poll.poll(1000 * left):
            heard += pipes.read()
            if (move := move_in(heard)) is not None:
                return move, heard
        return None, heard

    def hand_over(self, seat: Seat, seconds: float, heard: bytes) -> None:
        self.settle()
        self.dialect.go_on_with(heard)
        self.session.queue.append(seat)
        self._driver.advance()
        self.session.spend(seconds)

    def settle(self) -> None:
        if self.seconds:
            self.session.note_answers(len(self.seconds), sum(self.seconds))
            self._driver.connection.process.take_latest()  # It is no one move's, and is logged.
            self.seconds.clear()
