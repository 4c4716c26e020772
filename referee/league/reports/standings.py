"""A stage's standings as plain data, for the command line, the API and the pages."""

from dataclasses import asdict
from typing import Any

from referee.domain.errors import BadInputError, suggest
from referee.domain.versions import Stage
from referee.domain.work import Timing
from referee.formats.rounds import rounds
from referee.formats.swiss import scores
from referee.league.reports.spending import Spending
from referee.league.reports.warnings import warnings
from referee.league.stage import StageState
from referee.ratings.objectives.contract import pairings_by_name
from referee.ratings.standings import NO_ESTIMATES, Ratings, by_position
from referee.store.store import Store


def find_stage(store: Store, name: str | None) -> Stage:
    """The rated stage of that name, or the latest."""
    stages = {stage.name: stage for stage in store.stages.all() if stage.rated}
    if not stages:
        raise BadInputError(f"The league in {store.folder} has not begun.")
    if name is not None and name not in stages:
        raise BadInputError(f"There is no stage {name!r}. {suggest(name, stages)}")
    return stages[name] if name is not None else list(stages.values())[-1]


def standings(store: Store, state: StageState, retired: bool = False) -> dict[str, Any]:
    """The format decides the places, where it has its own; otherwise the ratings do."""
    withheld, places = state.withheld(), state.places()
    by_objective, estimates = _estimates(state, retired)
    ratings, seeds = (
        by_objective[state.objective.name],
        state.objective.seeds(state.tally, state.field),
    )
    timings, failures = state.timings(), state.failures()
    seconds = {row.version: timings.get(row.version, Timing()).seconds for row in ratings.rows}
    thinking = sum(seconds.values()) or 1
    swiss = scores(rounds(state.situation())) if state.stage.format == "swiss" else {}
    spending, tags = Spending(store, state.stage.id), store.tags()
    rows = []
    for by_rating, row in enumerate(ratings.rows, 1):
        version = state.versions[row.version]
        place = by_rating if places is None else places.get(row.version)
        place = None if row.version in withheld else place
        has_results = row.rated or (places is not None and row.matches > 0)
        figures = vars(row if state.gives_ratings else row.unrated(len(ratings.rows))) | {
            "version": version.hash,
            "faults": row.faults + failures.get(row.version, 0),
        }
        rows.append(
            {
                "place": place,
                "bot": version.name,
                **(own := NO_ESTIMATES | estimates.get(row.version, {})),
                "relative": seeds[row.version].mean if row.version in seeds else None,
                **{key: figure for key, figure in figures.items() if key not in own},
                "move_time": timings.get(row.version, Timing()).mean,
                "status": version.status.value,
                "reason": version.reason,
                "time": seconds[row.version],
                "time_share": seconds[row.version] / thinking,
                "points": swiss[row.version].points if row.version in swiss else None,
                "placed": place is not None and has_results,
                "withheld": withheld.get(row.version),
                **spending.of_version(row.version),
                "tags": tags.get(row.version, {}),
            }
        )
    return {
        "league": store.settings.name,
        "game": store.fact("game"),
        "seats": store.settings.seats,
        "partners": store.settings.partners if store.results.teams else None,
        "rank_by": state.objective.name,
        "lower_is_better": bool(store.fact("lower_is_better")),
        "rivals": state.has_rivals,
        "stage": state.stage.name,
        "format": state.stage.format,
        "matches": state.tally.matches,
        "repeats": state.tally.repeats.surplus,
        "void": state.void,
        "decisions": state.tally.decisions,
        **spending.of_stage(),
        "rated": state.gives_ratings,
        "groups": ratings.groups if state.gives_ratings else 0,
        "standings": sorted(rows, key=lambda row: row["place"] or len(rows) + 1),
        **warnings(state, by_objective),
        "worst_seeds": {
            state.versions[row.version].name: [
                {"set": set, "match": match, "score": score, "best": best}
                for set, match, score, best in seeds[row.version].worst
            ]
            for row in ratings.rows
            if row.version in seeds
        },
    }


def _estimates(
    state: StageState, retired: bool
) -> tuple[dict[str, Ratings], dict[int, dict[str, Any]]]:
    """The ratings by each objective, and the columns that they give each version."""
    by_objective: dict[str, Ratings] = {}
    columns: dict[int, dict[str, Any]] = {}
    for objective in state.objectives():
        ratings = by_objective[objective.name] = state.ratings(retired, objective)
        for row in ratings.rows if state.gives_ratings else ():
            columns.setdefault(row.version, {}).update(objective.columns(row))
    return by_objective, columns


def breakdown(state: StageState, names: list[str]) -> dict[str, Any]:
    """The results by opponent and by seat, for the versions with these names, in their order."""
    ids = {version.name: id for id, version in state.versions.items()}
    shown = {ids[name]: name for name in names}
    return {
        "head_to_head": pairings_by_name(state.objective, state.tally, shown),
        "by_position": [
            {"seat": seat, **asdict(figures)}
            for seat, figures in enumerate(by_position(state.tally, list(state.versions)))
        ],
    }
