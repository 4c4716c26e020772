"""Plays the matches that it is given, a slice of time at a time."""

import resource
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import monotonic

from croupier.game import Game
from croupier.games.plugins import Source, load
from croupier.games.registry import find_game
from referee.bots.build import BuildError, Builds, default_cache
from referee.bots.plugin import Plugin, plugin_for
from referee.model.match import Match
from referee.model.program import Program
from referee.model.report import Incident, Order, Report
from referee.model.result import FaultKind
from referee.model.settings import Settings
from referee.sandbox.sandbox import Sandbox
from referee.table.chance import lot
from referee.table.pace import FIRST_TABLES, Window
from referee.table.table import Table
from referee.wire import messages
from referee.wire.line import Line
from referee.worker.connection import BotProcess, DeathError, OwnDelay, reaching
from referee.worker.player import Player
from referee.worker.pool import Pool
from referee.worker.room import Room

_LOOK_IN_EVERY = 1.0
_MOST_PASSED_OVER = 32
"""How far to look past matches that must wait, for one that can begin."""


@dataclass(frozen=True)
class Brief:
    """All that a worker needs to know of a league."""

    settings: Settings
    secret: bytes
    hidden: tuple[Path, ...] = ()
    """What bots must not see, even beneath something that they may."""
    memory: int = 2 * 2**30
    """For all its bot processes together."""
    first_tables: int = FIRST_TABLES
    plugin: Plugin | None = field(default=None, repr=False)
    """The game's files, if it is not ours. They are read where the brief is made."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "plugin", self.plugin or plugin_for(self.settings.game))

    def unpack_game(self) -> tuple[Game, Source | None]:
        """The game, and where on this machine a plug-in now lies."""
        source = self.plugin.unpack(default_cache()) if self.plugin else None
        rules = load(source) if source else find_game(self.settings.game)
        return rules(self.settings.seats, self.settings.options), source


class Worker:
    """One bot thinks at a time. A sweep gives each process, in turn, all that waits for it."""

    def __init__(self, brief: Brief) -> None:
        settings = self._settings = brief.settings
        self._secret = brief.secret
        self.game, plugin = brief.unpack_game()
        self.sandbox = Sandbox.choose(settings.sandbox, brief.hidden)
        self.builds = Builds(default_cache(), self.sandbox, settings, plugin)
        self._room = Room(self.game, settings.clock, OwnDelay(), Report())
        self._pool = Pool(brief.memory, self._make_player)
        self._window = Window(settings.tables, settings.clock.bank / 16, brief.first_tables)
        self._programs: dict[int, Program] = {}
        self._barred: set[int] = set()
        """Versions that are benched or would not start."""
        self._backlog: deque[Match] = deque()
        self._open: dict[Table, list[Player]] = {}
        self._abandoned: set[Table] = set()
        self._finished: list[Table] = []
        self._steps = self._sweeps()
        self._looked_in = monotonic()
        _allow_many_files()

    def play(self, order: Order, seconds: float) -> Report:
        """Takes the order and plays for about so long, or until there is nothing left to play."""
        self._take(order)
        deadline = monotonic() + seconds
        while next(self._steps) and (order.closing or monotonic() < deadline):
            pass
        if order.closing:
            self.close()
        if not self._open or monotonic() - self._looked_in > _LOOK_IN_EVERY:
            self._pool.look_in()
            self._looked_in = monotonic()
        report, self._room.report = self._room.report, Report()
        report.capacity = 2 * (self._window.tables + len(report.results))
        report.tables, report.waiting = len(self._open), len(self._backlog)
        report.processes = len(self._pool)
        for player in self._pool:
            report.seated[player.version] = report.seated.get(player.version, 0) + player.tables
        return report

    def close(self) -> None:
        self._pool.close()

    def spawn(self, version: int, line: Line, env: Mapping[str, str]) -> BotProcess:
        """Starts a process of the version, building it first if need be."""
        launch = self.builds.prepare(self._programs[version])
        return self.sandbox.start(reaching(launch, line, env), self._settings.limits)

    def _take(self, order: Order) -> None:
        self._programs |= order.programs
        self._barred -= order.programs.keys()
        if order.recall:
            self._room.report.returned += self._backlog
            self._backlog.clear()
        self._backlog += order.matches
        if order.benched:
            self._barred |= order.benched
            for table in self._open:
                self._abandon(table, order.benched)

    def _abandon(self, table: Table, benched: frozenset[int]) -> None:
        """Lets the other bots finish against plain moves, for a result that will not be kept."""
        lineup = table.match.lineup
        # A match that the bot has forfeited stays, as the evidence against it.
        at_fault = {lineup[fault.seat] for fault in table.faults}
        for seat in table.seats:
            if lineup[seat.index] in benched and not seat.forfeited:
                seat.forfeited = True
                seat.choice = seat.legal[0] if seat.legal else None
                if lineup[seat.index] not in at_fault:
                    self._abandoned.add(table)

    def _sweeps(self) -> Iterator[bool]:
        """Does a little work at each step, and says whether there is more."""
        room = self._room
        while True:
            yield from self._open_tables()
            tables, thinking, deaths = len(self._open), room.thinking, room.deaths
            served = 0
            for player in self._pool:
                if player.queue or player.ends:
                    player.serve()
                    self._close_tables()
                    served += 1
                    yield True
            self._close_tables()
            if room.deaths > deaths:
                self._window.note_death()
            if served and tables:
                self._window.note_sweep(tables, served, room.thinking - thinking)
            if not served:
                yield bool(self._backlog)

    def _open_tables(self) -> Iterator[bool]:
        passed_over = 0
        while (
            passed_over < min(len(self._backlog), _MOST_PASSED_OVER)
            and len(self._open) < self._window.tables
        ):
            match = self._backlog[passed_over]
            if not self._barred.isdisjoint(match.lineup):
                del self._backlog[passed_over]
                self._room.report.returned.append(match)
            elif (players := self._pool.players_for(match)) is None:
                passed_over += 1
            elif cold := [player for player in players if player.connection is None]:
                self._start(cold[0])
                # Starting is slow, so let the slice end; an order may change the backlog meanwhile.
                yield True
                passed_over = 0
            else:
                del self._backlog[passed_over]
                self._begin(match, players)

    def _begin(self, match: Match, players: list[Player]) -> None:
        queues = [player.queue for player in players]
        self._open[Table(self.game, self._secret, match, queues, self._finished)] = players
        for player in players:
            player.tables += 1

    def _close_tables(self) -> None:
        report = self._room.report
        for table in self._finished:
            for seat, player in zip(table.seats, self._open.pop(table), strict=True):
                player.ends.append(seat)
            if table in self._abandoned:
                self._abandoned.remove(table)
                report.abandoned.append(table.match)
            else:
                report.results.append(table.result(self._keeps_moves(table)))
            if not table.faults:
                self._window.note_finish()
            table.clear()
        self._finished.clear()

    def _keeps_moves(self, table: Table) -> bool:
        keep = self._settings.keep_moves
        if keep == "all" or table.faults:
            return True
        return keep != "faults" and lot(self._secret, table.match.set) < keep

    def _make_player(self, version: int) -> Player:
        program = self._programs[version]
        welcome = messages.welcome(self.game, program.params, self._settings.clock)
        return Player(self._room, version, partial(self.spawn, version), welcome, program.tables)

    def _start(self, player: Player) -> None:
        try:
            player.start()
        except (BuildError, DeathError) as error:
            self._refuse(player.version, error.detail, error.output)

    def _refuse(self, version: int, detail: str, output: str) -> None:
        self._barred.add(version)
        self._room.report.refusals.append(Incident(version, FaultKind.STARTUP, detail, output))


def _allow_many_files() -> None:
    """Each bot process costs us several descriptors, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))
