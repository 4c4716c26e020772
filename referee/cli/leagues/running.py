"""Runs a league from the terminal, until it ends or is interrupted."""

import json
import logging
import math
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from referee.cli.leagues.progress import show_progress
from referee.cli.leagues.ratings_table import print_standings
from referee.cli.terminal import show_log
from referee.cluster.connection import open_workers
from referee.league.coordinator import Coordinator
from referee.league.file import LeagueConfig
from referee.league.opening import open_league, worker_config
from referee.league.planner import has_work
from referee.league.reports.standings import find_stage, standings
from referee.league.stage import StageState
from referee.metrics.metrics import Metrics
from referee.model.errors import CroupierError
from referee.model.roster import MAIN_STAGE
from referee.sandbox.sandbox import Sandbox
from referee.store.store import Store

log = logging.getLogger(__name__)

_GO_ON = "What was finished is kept: run the same command to go on."


@dataclass(frozen=True)
class RunOptions:
    """Where a league is played and watched."""

    workers: int | None = None
    ray: str | None = None
    metrics_port: int | None = None
    metrics_host: str = "127.0.0.1"


def run_league(
    league: LeagueConfig,
    folder: Path,
    options: RunOptions,
    as_json: bool,
    demo: bool = False,
    seconds: float | None = None,
    json_log: bool = False,
) -> None:
    """Plays it, for at most `seconds`, and prints the standings."""
    show_log(json_log)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    try:
        if league.settings.sandbox == "required" and options.ray is None:
            Sandbox.choose("required")
        with interruptions(at_once=True) as interrupted, open_league(league, folder) as store:
            store.set_fact("demo", demo)
            finished = not has_work(store) or _play(
                store, league, options, interrupted, deadline, silent=json_log
            )
            if not finished and not interrupted():
                log.info(f"The time is up. {_GO_ON}", extra={"event": "time_up"})
            state = StageState(store, find_stage(store, MAIN_STAGE))
            report = standings(store, state) | {"finished": finished}
        if as_json:
            print(json.dumps(report))
        else:
            print_standings(report)
        if not finished and interrupted():
            raise CroupierError(f"Stopped. {_GO_ON}")
        if finished and not state.field:
            raise CroupierError("No bot is left that can play. `croupier logs BOT` says why.")
    except (CroupierError, KeyboardInterrupt) as cause:
        error = cause if isinstance(cause, CroupierError) else CroupierError(f"Stopped. {_GO_ON}")
        if not json_log:
            raise error from None
        log.error(str(error), extra={"event": "run_failed"})
        sys.exit(error.exit_status)


class Interruption:
    """Called, it says whether Ctrl-C, SIGTERM or SIGHUP has come."""

    def __init__(self, at_once: bool) -> None:
        self.at_once = at_once
        """Whether the first raises KeyboardInterrupt, as a second Ctrl-C always does."""
        self._came = False

    def __call__(self) -> bool:
        return self._came

    def note(self, number: int, _: object) -> None:
        again, self._came = self._came, True
        if number == signal.SIGINT if again else self.at_once:
            raise KeyboardInterrupt


@contextmanager
def interruptions(at_once: bool = False) -> Iterator[Interruption]:
    interruption = Interruption(at_once)
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, interruption.note) for number in numbers}
    try:
        yield interruption
    except Exception:
        # A library that is interrupted as it starts may fail in any way.
        if interruption.at_once and interruption():
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _play(
    store: Store,
    league: LeagueConfig,
    options: RunOptions,
    interrupted: Interruption,
    deadline: float,
    silent: bool,
) -> bool:
    """Whether the league has finished."""
    metrics = Metrics()
    with metrics.served(options.metrics_host, options.metrics_port) as address:
        log.info(
            f"Results go to {store.folder}." + (f" Metrics are at {address}" if address else ""),
            extra={"event": "opened", "data": store.folder, "metrics": address},
        )
        with (
            nullcontext(lambda _: None) if silent else show_progress() as watch,
            open_workers(
                worker_config(store, league), store.code_store, options.workers, options.ray
            ) as pool,
        ):
            interrupted.at_once = False
            progress = Coordinator(store, pool, metrics).run(
                lambda: interrupted() or time.monotonic() >= deadline, watch
            )
    return progress.state == "finished"
