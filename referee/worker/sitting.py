"""One match between a person and bots. The person's seat is a queue that no process serves."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from referee.bots.build import BuildError, Builds, default_cache
from referee.model.errors import CroupierError
from referee.model.match import Match
from referee.model.program import Entry, Program
from referee.model.report import Report
from referee.sandbox.sandbox import Sandbox
from referee.table.clock import Clock
from referee.table.table import Seat, Table, play_choices
from referee.wire import messages
from referee.wire.line import Line
from referee.worker.connection import BotProcess, DeathError, OwnDelay, reaching
from referee.worker.player import Player
from referee.worker.room import Room
from referee.worker.worker import Brief

_NO_SANDBOX = (
    "These bots are run only in the sandbox, which does not work on this machine. "
    "`croupier doctor` says how to get it."
)


class StartError(CroupierError):
    """The bots did not come up. The message is for anybody: it holds none of their output."""


class Sitting:
    """The person has the seat that is None in the line-up. Every other gets its own process."""

    def __init__(self, brief: Brief, lineup: Sequence[Entry | None]) -> None:
        settings = self._settings = brief.settings
        self.game, plugin = brief.unpack_game()
        try:
            self._sandbox = Sandbox.choose(settings.sandbox, brief.hidden)
        except CroupierError:
            raise StartError(_NO_SANDBOX) from None
        self.builds = Builds(default_cache(), self._sandbox, settings, plugin)
        self._entries = {seat: entry for seat, entry in enumerate(lineup) if entry is not None}
        self._room = Room(self.game, settings.clock, OwnDelay(), Report())
        self._players = {
            seat: self._make_player(seat, entry.program) for seat, entry in self._entries.items()
        }
        self._queue: list[Seat] = []
        queues = [
            self._players[seat].queue if entry else self._queue for seat, entry in enumerate(lineup)
        ]
        match = Match(1, 1, tuple(range(len(lineup))))
        self.table = Table(self.game, brief.secret, match, queues, finished=[])

    def start(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        for seat, player in self._players.items():
            if should_stop():
                return
            try:
                player.start()
            except (BuildError, DeathError) as error:
                name = self._entries[seat].name
                raise StartError(f"{name} could not be started: {error.detail}.") from None

    def play_on(self, should_stop: Callable[[], bool] = lambda: False) -> Seat | None:
        """Plays until the person must decide, and gives their seat; or else to the end.

        Set the seat's `choice` to one of its `legal` actions, and call this again.
        """
        for player in self._players.values():
            # Whatever a process used while the person thought goes on a clock that is thrown away.
            if player.connection is not None:
                player.connection.audit(Clock(self._settings.clock))
        while not should_stop():
            if self._queue and self._queue[0].choice is not None:
                play_choices([self._queue.pop()])
            elif waited_for := next((p for p in self._players.values() if p.queue), None):
                waited_for.serve()
            else:
                return self._queue[0] if self._queue else None
        return None

    def close(self) -> None:
        for player in self._players.values():
            player.stop()

    def _make_player(self, seat: int, program: Program) -> Player:
        welcome = messages.welcome(self.game, program.params, self._settings.clock)
        return Player(self._room, seat, partial(self._spawn, program), welcome, program.tables)

    def _spawn(self, program: Program, line: Line, env: Mapping[str, str]) -> BotProcess:
        launch = reaching(self.builds.prepare(program), line, env)
        return self._sandbox.start(launch, self._settings.limits)
