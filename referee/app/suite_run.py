"""Plays a suite's games one after another, on one Ray and from one budget."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.app.budget_and_outages import tell_budget_spent
from referee.app.league_run import LeagueRun, RunOptions, announced, resume_run
from referee.cluster.connection import SharedRay
from referee.config.language_models import show_cost
from referee.domain.progress import Progress
from referee.league.json_log import log_file
from referee.league.lock import only_coordinator
from referee.league.open_suite import open_suite
from referee.league.suite.file import SuiteConfig
from referee.league.suite.folder import StoredGame, Suite, game_folder, total_cost
from referee.league.suite.standings import overall_standings
from referee.league.suite.status import suite_status
from referee.metrics.metrics import Metrics
from referee.store.store import Store

log = logging.getLogger(__name__)

Watch = Callable[[Progress], None]


class SuiteRun:
    """It is played as a LeagueRun is. Get one from `open_suite_run` or `resume_suite_run`."""

    def __init__(self, folder: Path, hidden: tuple[Path, ...], options: RunOptions) -> None:
        self._folder, self._hidden, self._options = folder, hidden, options
        self._suite = Suite.read(folder)
        self._metrics = Metrics()
        self._began_at = time.time()
        self._latest: Progress | None = None

    def has_work(self) -> bool:
        return bool(self._unfinished())

    def play(self, should_stop: Callable[[], bool], watch: Watch) -> bool:
        """Whether every game has finished. A watcher sees one run, with one end."""
        games = self._unfinished()
        for game in games:
            with self._open(game) as run:
                run.check_consent()
        with announced(self._folder, self._metrics, self._options), SharedRay() as ray:
            finished = self._play_games(games, ray, should_stop, watch)
            if self._latest:
                watch(replace(self._latest, state="finished" if finished else "stopped"))
        return finished

    def standings(self) -> dict[str, Any]:
        return overall_standings(self._folder)

    def check_field(self) -> None:
        for game in self._suite.games:
            with self._open(game) as run:
                run.check_field()

    def _play_games(
        self, games: list[StoredGame], ray: SharedRay, should_stop: Callable[[], bool], watch: Watch
    ) -> bool:
        """Each game may spend its weight's share of the budget, and passes on what it leaves.

        So a budget that is too small gives every game fewer matches, and leaves none out.
        """
        while games:
            for turn, game in enumerate(waiting := games.copy()):
                if should_stop():
                    return False
                share = game.weight / sum(later.weight for later in waiting[turn:])
                if (left := self._budget_left()) <= 0:
                    budget = show_cost(self._suite.budget or 0)
                    tell_budget_spent(f"The budget of {budget} is spent.")
                    return False
                if self._play_game(game, share * left, ray, should_stop, watch):
                    games.remove(game)
        return True

    def _play_game(
        self,
        game: StoredGame,
        allowance: float,
        ray: SharedRay,
        should_stop: Callable[[], bool],
        watch: Watch,
    ) -> bool:
        """Whether it has finished."""
        statuses = suite_status(self._folder).games
        others = [status for name, status in statuses.items() if name != game.name]

        def watch_suite(progress: Progress) -> None:
            totals: dict[str, Any] = {
                key: (getattr(progress, key) or 0) + sum(getattr(other, key) for other in others)
                for key in ("matches", "expected", "decisions", "faults", "void")
            }
            state = "running" if progress.is_last else progress.state
            self._latest = replace(progress, began_at=self._began_at, state=state, **totals)
            watch(self._latest)

        log.info(f"Playing {game.name}.", extra={"event": "game_begun", "game": game.name})
        with self._open(game) as run, _spending_at_most(run.store, allowance):
            run.metrics, run.shared_ray = self._metrics, ray
            finished, halts = run.coordinate(should_stop, watch_suite)
        if not (finished or halts.is_out_of_money):
            halts.explain()
        return finished

    def _unfinished(self) -> list[StoredGame]:
        unfinished = []
        for game in self._suite.games:
            with self._open(game) as run:
                unfinished += [game] * run.has_work()
        return unfinished

    def _open(self, game: StoredGame) -> AbstractContextManager[LeagueRun]:
        return resume_run(game_folder(self._folder, game.name), self._hidden, self._options)

    def _budget_left(self) -> float:
        budget = self._suite.budget
        return math.inf if budget is None else budget - total_cost(self._folder)


@contextmanager
def open_suite_run(config: SuiteConfig, folder: Path, options: RunOptions) -> Iterator[SuiteRun]:
    """Makes or opens the suite, and enters its bots."""
    with open_suite(config, folder) as hidden:
        yield SuiteRun(folder, hidden, options)


@contextmanager
def resume_suite_run(
    folder: Path, hidden: tuple[Path, ...], options: RunOptions
) -> Iterator[SuiteRun]:
    """Opens the suite with the settings and the bots that it has."""
    with only_coordinator(folder), log_file(folder):
        yield SuiteRun(folder, hidden, options)


@contextmanager
def _spending_at_most(store: Store, allowance: float) -> Iterator[None]:
    """The relay holds a league to its stored budget, so that is what is changed."""
    settings = store.settings
    if allowance < math.inf:
        budget = store.bills.total().cost + allowance
        store.set_settings(settings.model_copy(update={"budget": budget}))
    try:
        yield
    finally:
        store.set_settings(settings)
