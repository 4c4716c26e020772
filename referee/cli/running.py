"""Runs a league from the terminal, until it ends or is interrupted."""

import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from referee.cli.progress import progress
from referee.cli.ratings_table import print_standings
from referee.cli.terminal import say, show_log
from referee.cluster.connection import open_crew
from referee.league.coordinator import Coordinator
from referee.league.file import League
from referee.league.opening import brief_for, open_league
from referee.league.planner import has_work
from referee.league.stage import StageState
from referee.league.standings import find_stage, standings
from referee.metrics.metrics import Metrics
from referee.model.errors import CroupierError
from referee.model.roster import MAIN_STAGE
from referee.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Venue:
    """Where a league is played and watched."""

    workers: int | None = None
    ray: str | None = None
    metrics_port: int | None = None
    metrics_host: str = "127.0.0.1"


def run_league(
    league: League, folder: Path, venue: Venue, as_json: bool, demo: bool = False
) -> None:
    show_log()
    if league.settings.sandbox == "required" and venue.ray is None:
        Sandbox.choose("required")
    metrics = Metrics()
    with open_league(league, folder) as store, interruptions() as interrupted:
        store.set_fact("demo", demo)
        finished = not has_work(store)
        if not finished:
            with metrics.served(venue.metrics_host, venue.metrics_port) as address:
                say(f"Results go to {folder}." + (f" Metrics are at {address}" if address else ""))
                brief = brief_for(store, league)
                with (
                    progress() as watch,
                    open_crew(brief, store.shelf, venue.workers, venue.ray) as crew,
                ):
                    finished = (
                        Coordinator(store, crew, metrics).run(interrupted, watch).state
                        == "finished"
                    )
        state = StageState(store, find_stage(store, MAIN_STAGE))
        report = standings(store, state) | {"finished": finished}
    if as_json:
        print(json.dumps(report))
    else:
        print_standings(report)
    if not finished:
        raise CroupierError("Stopped. What was finished is kept: run the same command to go on.")
    if not state.field:
        raise CroupierError("No bot is left that can play. `croupier logs BOT` says why.")


@contextmanager
def interruptions() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether Ctrl-C or SIGTERM has come. A second Ctrl-C is obeyed."""
    came: list[int] = []

    def note(number: int, _: object) -> None:
        if came and number == signal.SIGINT:
            raise KeyboardInterrupt
        came.append(number)

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(came)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
