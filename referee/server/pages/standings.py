"""The standings, with the ratings over time and the head-to-head map."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from referee.model.roster import Status
from referee.server.pages import figures
from referee.server.pages.charts import Chart, Line, Scale, line_chart
from referee.server.pages.heat_map import HeatMap
from referee.server.pages.layout import IN_ROUNDS, VisitorHere, html, query, render
from referee.server.standings_cache import CachedStandings
from referee.store.store import Store

router = APIRouter()

_MOST_LINES = 8
_BLOCK = 20
"""The most rows and columns of the map that are shown with their figures."""
Place = Annotated[int, Query(ge=1)]


@router.get("/")
def standings(visitor: VisitorHere, stage: str | None = None, retired: bool = False) -> Response:
    cached, header = visitor.site.standings_cache.standings(stage, retired), visitor.header
    key = ("standings", cached.stage.id, retired, header.menu)

    def draw() -> str:
        context = _standings(visitor.store, cached)
        return render(
            "standings.html", header, here="/", live=visitor.pace, retired=retired, **context
        )

    return html(visitor.page_cache.get(key, (cached.fresh_until, header), draw))


@router.get("/head-to-head")
def head_to_head(
    visitor: VisitorHere, stage: str | None = None, row: Place = 1, column: Place = 1
) -> Response:
    cached = visitor.site.standings_cache.standings(stage)
    rated = [row["bot"] for row in cached.report["standings"] if row["rated"]]
    size = len(rated)
    top, left = ((min(place, size or 1) - 1) // _BLOCK * _BLOCK for place in (row, column))
    heat = _heat(visitor.store, cached, rated)
    return visitor.page(
        "head_to_head.html",
        live=visitor.pace if size <= _BLOCK else 15,
        stage=cached.stage.name,
        stages=stage_links(visitor.store),
        grid=heat.grid(_BLOCK, top, left),
        overview=heat.overview() if size > _BLOCK else None,
        size=size,
        block=_BLOCK,
        corner=(top, left),
    )


def stage_links(store: Store) -> list[tuple[str, str]]:
    return [(stage.name, query(stage=stage.name)) for stage in store.stages.all() if stage.rated]


def ratings_chart(
    store: Store, cached: CachedStandings, rows: Mapping[int, Mapping[str, Any]], band: bool = False
) -> Chart:
    """A line for each version, which ends at its row of the standings."""
    now = cached.tally.matches
    past = [then for then in store.history.ratings(cached.stage.id) if then.matches < now]
    lines, settled = [], []
    for id, row in rows.items():
        course = [(then.matches, *then.ratings[id]) for then in past if id in then.ratings]
        course.append((now, row["rating"], row["low"], row["high"]))
        outline = [(x, low) for x, _, low, _ in course] + [(p[0], p[3]) for p in reversed(course)]
        lines.append(Line(row["bot"], [(p[0], p[1]) for p in course], outline if band else ()))
        # The first guesses are wild, and would flatten all that follows.
        begun = course[0][0] + (now - course[0][0]) / 20
        settled += [n for x, *three in course if x >= begun for n in three[: 3 if band else 1]]
    x = Scale(min((line.points[0][0] for line in lines), default=0) if band else 0, now)
    y = Scale(min(settled, default=1400), max(settled, default=1600))
    ticks = [(at, figures.config(at)) for at in x.ticks() if at == int(at)]
    return line_chart(lines, ticks, x, y, figures.rating, least_step=5)


def _standings(store: Store, cached: CachedStandings) -> dict[str, Any]:
    versions = store.roster.versions()
    ids = {version.name: id for id, version in versions.items()}
    rated = [row for row in cached.report["standings"] if row["rated"]]
    scale = _bar_scale(rated)
    names = [row["bot"] for row in rated[:_MOST_LINES]]
    entered = [versions[id] for id in store.stages.entered(cached.stage.id) if id in versions]
    return {
        "report": cached.report,
        "stages": stage_links(store),
        "by_rounds": cached.stage.format in IN_ROUNDS,
        "any_retired": any(version.status is Status.RETIRED for version in entered),
        "scale": scale,
        "ticks": [(scale(at), figures.rating(at)) for at in scale.ticks(6)] if rated else [],
        "history": ratings_chart(store, cached, {ids[r["bot"]]: r for r in rated[:_MOST_LINES]}),
        "grid": _heat(store, cached, names).grid(_MOST_LINES),
    }


def _bar_scale(rows: Sequence[Mapping[str, Any]]) -> Scale:
    """A newcomer's wide interval runs off the edge, rather than squeeze all the others."""
    if not rows:
        return Scale(0, 1)
    margins = sorted(row["high"] - row["rating"] for row in rows)
    margin = max(min(margins[-1], 2 * margins[len(margins) // 2]), 5)
    ratings = [row["rating"] for row in rows]
    return Scale(min(ratings) - margin, max(ratings) + margin)


def _heat(store: Store, cached: CachedStandings, names: Sequence[str]) -> HeatMap:
    ids = {version.name: id for id, version in store.roster.versions().items()}
    return HeatMap(cached.tally, [ids[name] for name in names], names)
