"""Opens a league's data for a run, and brings it into line with the league file."""

import json
import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from croupier.games.registry import find_game
from referee.league.entries import enter_all
from referee.league.file import LeagueConfig
from referee.league.json_log import journal
from referee.league.lock import only_coordinator
from referee.model.errors import BadInputError
from referee.model.program import Entry
from referee.model.roster import MAIN_STAGE, Stage, Status
from referee.model.settings import Settings
from referee.store.store import Store
from referee.table.chance import league_secret
from referee.worker.config import WorkerConfig

log = logging.getLogger(__name__)


@contextmanager
def open_league(league: LeagueConfig, folder: Path) -> Iterator[Store]:
    """The store, with this process as its only coordinator."""
    settings = league.settings
    rules = find_game(settings.game)
    facts = {"game": rules.name, "rules_version": rules.rules_version}
    with (
        only_coordinator(folder),
        journal(folder),
        Store.create(folder, settings, league_secret(settings.seed), **facts) as store,
    ):
        store.check_integrity()
        if store.results.last_arrival():
            _refuse_unlike(store, settings, facts)
        entries = enter_all(league.bots, store.code_store, settings)
        with store.writing():
            if _changes(store, settings, facts):
                store.begin_afresh(settings, league_secret(settings.seed), **facts)
            _enter(store, settings, entries)
        yield store


def with_seats_played(
    league: LeagueConfig, folder: Path, reread: Callable[[int], LeagueConfig]
) -> LeagueConfig:
    """By default `seats` follows the number of bots, which may change. Stored results settle it.

    `reread` gives the league with that many seats.
    """
    settings, played = league.settings, None
    if "seats" not in settings.model_fields_set:
        with suppress(BadInputError), Store.open(folder) as store:
            if store.results.last_arrival() and store.fact("game") == find_game(settings.game).name:
                played = store.settings.seats
    return reread(played) if played else league


def discard_demo(folder: Path) -> None:
    """Removes an earlier demo. A league of the user's own in that folder is never touched."""
    if not Store.exists(folder):
        return
    # A demo that was stopped as it began has not yet said that it is one, and holds nothing.
    theirs = False
    with suppress(BadInputError), Store.open(folder) as store:
        entrants = any(version.owner for version in store.roster.versions().values())
        theirs = not store.fact("demo") and bool(store.results.last_arrival() or entrants)
    if theirs:
        raise BadInputError(f"{folder} holds a league of yours. Give the demo another --data.")
    with only_coordinator(folder):
        shutil.rmtree(folder)


def worker_config(store: Store, league: LeagueConfig) -> WorkerConfig:
    private = [store.folder, *filter(None, [league.path]), *(bot.source for bot in league.bots)]
    return WorkerConfig(store.settings, store.secret, tuple(path.absolute() for path in private))


def _changes(store: Store, settings: Settings, facts: dict[str, object]) -> list[str]:
    """The ways in which the settings would give results unlike those stored."""
    old = store.settings
    pairs: dict[str, tuple[object, object]] = {
        "game": (store.fact("game"), facts["game"]),
        "the version of the rules": (store.fact("rules_version"), facts["rules_version"]),
        **{
            key: (getattr(old, key), getattr(settings, key))
            for key in ("seats", "format", "duplicate", "seed")
        },
    }
    if store.fact("game") == facts["game"]:
        pairs |= {f"option {k}": (old.options.get(k), v) for k, v in settings.options.items()}
    return [
        f"{key} was {_spelled(was)} and is now {_spelled(now)}"
        for key, (was, now) in pairs.items()
        if was != now
    ]


def _spelled(value: object) -> str:
    return "unset" if value is None else value if isinstance(value, str) else json.dumps(value)


def _refuse_unlike(store: Store, settings: Settings, facts: dict[str, object]) -> None:
    if changes := _changes(store, settings, facts):
        raise BadInputError(
            f"The results in {store.folder} were played another way: {'; '.join(changes)}. "
            "Change that back to go on, or begin a new league with another name or --data."
        )


def _enter(store: Store, settings: Settings, entries: Sequence[Entry]) -> None:
    """Makes the entries the organiser's part of the field. Entrants' choices are left alone."""
    before, known = store.stages.named(MAIN_STAGE), store.roster.versions()
    new_terms = (store.settings.clock, store.settings.limits, store.settings.bench) != (
        settings.clock, settings.limits, settings.bench,
    )  # fmt: skip
    store.set_settings(settings)
    open_ended = settings.format == "ladder" and "matches" not in settings.model_fields_set
    matches = None if open_ended else settings.matches
    stage = store.stages.put(
        MAIN_STAGE, settings.format, settings.format_options, matches, settings.duplicate
    )
    if taken := {v.bot for v in known.values() if v.owner} & {entry.name for entry in entries}:
        raise BadInputError(f"An entrant has a bot named {min(taken)!r}. Give yours another name.")

    listed = [store.roster.add(entry) for entry in entries]
    store.stages.enter(stage.id, listed)
    played = sum(plan.played for plan in store.schedule.plans(stage.id))
    # What failed may start now, and what was benched may keep within new limits.
    waiting = {Status.RETIRED}
    if matches is None or played < matches:
        waiting |= {Status.FAILED, Status.BENCHED} if new_terms else {Status.FAILED}
    chosen = {bot.chosen for bot in store.roster.bots().values() if bot.held is None}
    newcomers, tally = False, store.results.tally(stage.id)
    for version in store.roster.versions().values():
        if version.id in listed and version.status in waiting:
            store.roster.set_status(version.id, Status.ACTIVE)
            newcomers |= version.status is Status.RETIRED
            if version.id not in known and played:
                log.info(f"{version.name} enters the league.", extra={"event": "bot_entered"})
        elif version.status is Status.FAILED and (
            version.id in chosen or (version.id in listed and tally.played(version.id))
        ):
            store.roster.set_status(version.id, Status.ACTIVE)
        elif version.id not in listed and version.owner is None and version.status is Status.ACTIVE:
            store.roster.set_status(version.id, Status.RETIRED)
    if before and (newcomers or _is_cut_short(before, stage)):
        _withdraw_pending(store, stage)


def _is_cut_short(before: Stage, now: Stage) -> bool:
    return now.matches is not None and (before.matches is None or now.matches < before.matches)


def _withdraw_pending(store: Store, stage: Stage) -> None:
    """So that the format plans afresh."""
    for plan in store.schedule.plans(stage.id):
        if plan.pending:
            store.schedule.withdraw(store.schedule.pending(plan).ids.tolist())
