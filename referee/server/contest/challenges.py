"""Unrated matches that an entrant asks for."""

import time
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from referee.model.accounts import Account
from referee.model.match import Plan
from referee.model.roster import MAIN_STAGE, UNRATED_STAGE, BotRecord, Status
from referee.model.text import quote
from referee.server import lookup
from referee.server.api import schemas
from referee.server.contest import deadline_and_quotas
from referee.server.errors import NotFoundError, RefusedError, TooOftenError
from referee.store.store import Store


def ask(store: Store, caller: Account, bot: str, against: Sequence[str], matches: int) -> int:
    """Schedules them, and gives the first one's id. The bot takes each seat in turn."""
    seats, challenges, now = store.settings.seats, store.challenges, time.time()
    with store.writing():
        mine = _playing(store, lookup.own_bot(store, caller, bot))
        rivals = [_playing(store, lookup.find_bot(store, name)) for name in against]
        if _final_is_under_way(store) and not caller.is_organiser:
            raise RefusedError("A final is under way. Ask again when it is over.")
        most = store.settings.hosting.unrated
        left = max(0, most - challenges.matches_since(caller.id, now - deadline_and_quotas.HOUR))
        if matches > left and not caller.is_organiser:
            raise TooOftenError(
                f"The limit is {most:,} unrated matches an hour, and you have {left:,} left.",
                deadline_and_quotas.HOUR,
            )
        # The rivals change from lap to lap, so that each of them meets it in every seat.
        turns, lineups = cycle(rivals), []
        for _ in range(0, matches, seats):
            table = [mine, *islice(turns, seats - 1)]
            lineups += [np.roll(table, seat) for seat in range(seats)]
        stage = store.stages.put(UNRATED_STAGE, None, {}, None, False)
        store.stages.enter(stage.id, [mine, *rivals])
        first_id = store.schedule.add(stage.id, Plan(np.array(lineups[:matches], np.int32)))
        challenges.add(first_id, caller.id, now)
    return first_id


def progress(store: Store, first_id: int) -> schemas.ChallengeOut:
    with store.reading():
        stage = store.stages.named(UNRATED_STAGE)
        plans = store.schedule.plans(stage.id, first_id) if stage else []
        if not plans or plans[0].first_id != first_id:
            raise NotFoundError(f"There is no challenge {first_id}.")
        plan, versions = plans[0], store.roster.versions()
        outcomes = store.results.outcomes(plan)
    scores = []
    for version in np.unique(outcomes.lineups).tolist():
        seated = outcomes.lineups == version
        scores.append(
            schemas.ScoreOut(
                bot=versions[version].name,
                mean_score=float(outcomes.scores[seated].mean()),
                mean_rank=float(outcomes.ranks[seated].mean()),
                faults=int(outcomes.forfeited[seated].sum()),
            )
        )
    scores.sort(key=lambda score: score.mean_rank)
    return schemas.ChallengeOut(
        id=first_id, matches=plan.size, played=plan.played, done=not plan.pending, scores=scores
    )


def _final_is_under_way(store: Store) -> bool:
    """Unrated matches go first, so they could hold it up."""
    finals = (s for s in store.stages.all() if s.rated and s.open and s.name != MAIN_STAGE)
    return any(plan.pending for stage in finals for plan in store.schedule.plans(stage.id))


def _playing(store: Store, bot: BotRecord) -> int:
    version = lookup.current(store, bot)
    if version is None or version.status is not Status.ACTIVE:
        raise RefusedError(
            f"{quote(bot.name)} is {version.status if version else 'withdrawn'}. "
            "Only bots that are in the field can play."
        )
    return version.id
