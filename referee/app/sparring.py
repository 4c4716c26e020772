"""Real bots, each in its sandbox, as the other seats of `croupier.pettingzoo`'s environments."""

import os
import random
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from croupier.episodes import Episode
from croupier.game import State
from croupier.text_actions import text_of
from croupier.view import Move, View, shortened
from referee.app.league_view import LeagueView
from referee.app.library_values import as_keywords, plain_values
from referee.cluster.delivery import deliver
from referee.config.settings import Settings
from referee.domain.errors import BadInputError, CroupierError
from referee.domain.match import Match
from referee.domain.program import Entry
from referee.league.entries import enter_all
from referee.league.file import bots_of, league_of
from referee.table.game_error import GameError
from referee.table.table import Seat
from referee.table.turn import Turn
from referee.worker.config import WorkerConfig
from referee.worker.local import SharedMatch, StartError
from referee.worker.pool import NO_PROCESS

_SECRET = b"sparring"
"""A match's luck comes from the number of its set, which the caller's seed gives."""


def open_sparring(
    game: str | None,
    seats: int,
    options: Mapping[str, Any] | None,
    league: str | os.PathLike[str] | None,
) -> "Sparring":
    if league is not None:
        with LeagueView.open(folder := Path(league).absolute()) as view:
            return Sparring(view.settings, folder, view.book())
    if not isinstance(game, str):
        raise BadInputError(f"With bots, the game must be given by its name or path, not {game!r}.")
    with as_keywords():
        keys = plain_values({"game": game, "seats": seats, "options": options})
        return Sparring(league_of([], **keys).settings, None)


class Sparring:
    """Plays one match at a time. A bot's process lasts from one to the next, as in a league."""

    def __init__(self, settings: Settings, league: Path | None, book: tuple[str, ...] = ()) -> None:
        self._settings = settings.model_copy(update={"keep_moves": "faults"})
        self._league = league
        hidden = (league,) if league else ()
        self._match = SharedMatch(WorkerConfig(self._settings, _SECRET, hidden, book=book))
        self._close = weakref.finalize(self, self._match.close)
        self.game = self._match.worker.game
        self._versions: dict[str, int] = {}
        self._entries: list[Entry] = []
        self._begun = 0
        self._episode: _Episode | None = None

    def begin(self, rng: random.Random, bots: Sequence[Any]) -> Episode:
        lineup = tuple(NO_PROCESS if bot is None else self._version_of(bot) for bot in bots)
        if self._episode:
            self._episode.give_up()
        self._begun += 1
        programs = {v: self._entries[v].program for v in lineup if v != NO_PROCESS}
        self._match.open(Match(self._begun, 1 + rng.getrandbits(48), lineup), programs)
        self._episode = _Episode(self._match, self._entries)
        return self._episode

    def close(self) -> None:
        self._close()

    def _version_of(self, bot: Any) -> int:
        if repr(bot) not in self._versions:
            entry = self._from_league(bot) or self._from_files(bot)
            if entry.program.models or entry.program.secret_env:
                raise BadInputError(
                    f"{entry.name} needs a model or a secret, which only a league gives a bot."
                )
            for archive in entry.program.archives:
                self._match.worker.builds.keep(archive)
            self._versions[repr(bot)] = len(self._entries)
            self._entries.append(entry)
        return self._versions[repr(bot)]

    def _from_league(self, bot: Any) -> Entry | None:
        """A name is the league's, unless it is a path or has a prefix such as `sample:`."""
        if not (self._league and isinstance(bot, str) and {"/", ":"}.isdisjoint(bot)):
            return None
        with LeagueView.open(self._league) as view:
            version = view.log_of(bot).version
        for archive in version.program.archives:
            deliver(view.code_store / f"{archive}.tar", self._match.worker.builds.code_store)
        return Entry(version.name, version.program)

    def _from_files(self, bot: Any) -> Entry:
        with as_keywords():
            found = bots_of(plain_values({"bots": [bot]})["bots"], self._settings)
        if len(found) != 1:
            raise BadInputError(f"A seat takes one bot, but {bot!r} is {len(found)}.")
        return enter_all(found, self._match.worker.builds.code_store, self._settings)[0]


class _Episode:
    def __init__(self, match: SharedMatch, entries: Sequence[Entry]) -> None:
        self._match, self._entries = match, entries
        self._seat = self._play_on()
        runner = match.table.runner
        self._views = {s.index: runner.view(s.index) for s in match.seats}
        for view in () if runner.game.actions else self._views.values():
            view._describe_game(runner.game.tensor_spec(view.seat), False)
        self._tell()
        while self._seat and len(match.table.moves) < match.table.opening:
            self.choose(self._seat.index, self._views[self._seat.index].legal[0])

    @property
    def state(self) -> State:
        state: State = self._match.table.state
        return state

    @property
    def asked(self) -> Sequence[int]:
        return [self._seat.index] if self._seat else []

    def show(self, seat: int) -> View:
        return self._views[seat]

    def choose(self, seat: int, choice: object) -> None:
        assert self._seat is not None
        view = self._views[seat]
        action = text_of(choice) if view.legal is None else view.find(choice)
        if action is None:
            names = " ".join(shortened(view.legal))
            raise ValueError(f"seat {seat} must choose one of {names}, but chose {choice!r}")
        if not self._match.worker.game.actions:
            view._history.append(Move(seat, action))
        view.legal = ()
        self._seat.choice = action if isinstance(action, str) else int(action)
        self._seat = self._play_on()
        self._tell()

    def give_up(self) -> None:
        if self._seat and not self._match.table.ranks:
            self._match.table.make_void(GameError("the environment was reset"))
            self._match.play_on()
        self._seat = None

    def _play_on(self) -> Seat | None:
        try:
            seat = self._match.play_on()
        except StartError as error:
            name, incident = self._entries[error.incident.version].name, error.incident
            raise CroupierError(f"{name} did not start: {error}\n{incident.output}") from None
        for incident in (each for report in self._match.reports for each in report.incidents):
            if incident.version != NO_PROCESS:
                # An agent that went on would learn to beat the referee's plain moves.
                self._seat = seat
                self.give_up()
                name = self._entries[incident.version].name
                raise CroupierError(f"{name} forfeited: {incident.detail}\n{incident.output}")
        if cause := self._match.table.error:
            raise CroupierError(f"{cause.trace}The match is void: {cause}.")
        return seat

    def _tell(self) -> None:
        runner, lineup = self._match.table.runner, self._match.table.match.lineup
        if self._seat:
            runner.describe(self._views[self._seat.index], [self._seat])
            return
        for seat in self._match.seats:
            if lineup[seat.index] == NO_PROCESS:
                runner.describe(self._views[seat.index], [Turn(seat.shown, (), ())])
                self._views[seat.index].refusal = None
