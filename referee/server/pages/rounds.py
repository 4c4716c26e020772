"""The rounds of a Swiss, and the bracket of a knockout."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from referee.formats import swiss
from referee.formats.rounds import Group, Round, rounds
from referee.league.stage import StageState
from referee.server.errors import NotFoundError
from referee.server.pages.layout import IN_ROUNDS, VisitorHere, query
from referee.server.pages.standings import Place, stage_links

router = APIRouter()


@router.get("/rounds")
def rounds_so_far(
    visitor: VisitorHere, stage: str | None = None, round: Place | None = None
) -> Response:
    store = visitor.store
    in_rounds = [known.name for known in store.stages.all() if known.format in IN_ROUNDS]
    cached = visitor.site.standings_cache.standings(stage or next(reversed(in_rounds), None))
    name, knockout = cached.stage.name, cached.stage.format == "knockout"

    def read() -> tuple[list[Round], bool]:
        with store.reading():
            situation = StageState(store, cached.stage).situation()
            return rounds(situation), not situation.pending

    past: list[Round] = []
    done = False
    if name in in_rounds:
        basis = (cached.as_json, len(store.schedule.plans(cached.stage.id)))
        past, done = visitor.page_cache.get(("rounds", name), basis, read)
    if round and round > len(past):
        raise NotFoundError(f"Round {round} has not been drawn.")
    paired = store.settings.seats == 2
    drawn = {"columns": bracket(past, paired)} if knockout else _swiss(past[:round])
    return visitor.page(
        "rounds.html",
        live=visitor.pace,
        stage=name,
        stages=[link for link in stage_links(store) if link[0] in in_rounds],
        by_rounds=name in in_rounds,
        knockout=knockout,
        paired=paired,
        done=done,
        names={id: version.name for id, version in store.roster.versions().items()},
        rounds=past,
        round_links=[(f"Round {r.number}", query(stage=name, round=r.number)) for r in past],
        **drawn,
    )


def bracket(past: Sequence[Round], paired: bool) -> list[list[Group]]:
    """Each round's groups and byes, in the order of the groups that they lead to."""
    columns: list[list[Group]] = []
    heights: dict[int, int] = {}
    for one in reversed(past):
        apart = [_resting((version,)) for version in one.byes if paired]
        column = sorted(
            [*apart, *one.groups],
            key=lambda group: min(heights.get(v, len(heights)) for v in group.versions),
        )
        if one.byes and not paired:
            column.append(_resting(one.byes))
        heights = {v: at for at, v in enumerate(v for group in column for v in group.versions)}
        columns.insert(0, column)
    return columns


def _swiss(past: Sequence[Round]) -> dict[str, Any]:
    if not past:
        return {}
    shown = past[-1]
    return {
        "shown": shown,
        "groups": [*shown.groups, *[_resting(shown.byes)] * bool(shown.byes)],
        "points": sorted(swiss.scores(past).items(), key=lambda item: item[1], reverse=True),
    }


def _resting(byes: tuple[int, ...]) -> Group:
    return Group(byes, shares={}, played=0, matches=0, cut=0, through=())
