"""The list of matches, and the replay of one."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Query, Response

from referee.model.errors import BadInputError
from referee.model.result import Result
from referee.model.roster import Version
from referee.model.text import quote
from referee.server import disclosure, lookup
from referee.server.api.schemas import Cursor, Id
from referee.server.errors import NotFoundError, RefusedError
from referee.server.pages.card_scenes import seat_names
from referee.server.pages.layout import Visitor, VisitorHere
from referee.server.pages.replay_steps import ReplaySteps, deal_of, steps_of
from referee.store.search import Wanted
from referee.table.verify import Record, WrongRecordError, game_of

router = APIRouter()

_PAGE = 40


class Finisher(NamedTuple):
    rank: int
    version: int
    name: str
    score: float
    fault: str
    """Its kind only: the detail may name a card."""


class MatchLine(NamedTuple):
    id: int
    seats: list[Finisher]
    """In order of finish."""


def line_of(result: Result, versions: Mapping[int, Version]) -> MatchLine:
    faults = {fault.seat: fault.kind.value for fault in result.faults}
    seats = [
        Finisher(result.ranks[at], id, versions[id].name, result.scores[at], faults.get(at, ""))
        for at, id in enumerate(result.lineup)
    ]
    return MatchLine(result.id, sorted(seats, key=lambda seat: seat.rank))


def latest(
    visitor: Visitor, wanted: Wanted, most: int, before: int | None = None
) -> tuple[list[MatchLine], int | None]:
    """The matches, and the cursor from which any older ones follow."""
    store = visitor.store
    hits = visitor.site.search.find(store, wanted, most + 1, before)
    versions = store.roster.versions()
    found = filter(None, (store.results.get(hit.id) for hit in hits[:most]))
    older = hits[most - 1].arrival if hits[most:] else None
    return [line_of(result, versions) for _, result in found], older


@router.get("/matches")
def matches(
    visitor: VisitorHere, bot: str | None = None, before: Cursor = None, id: str | None = None
) -> Response:
    if id is not None:
        number = id.replace(",", "").replace(" ", "")
        if not (number.isascii() and number.isdecimal()):
            raise BadInputError(f"Expected a match's number, got {quote(id)}.")
        return visitor.send_to(f"/matches/{number}")
    version = lookup.version_named(visitor.store, bot) if bot else None
    lines, older = latest(visitor, Wanted([version.id] if version else None), _PAGE, before)
    name = version.name if version else None
    return visitor.page("matches.html", lines=lines, name=name, before=before, older=older)


@router.get("/matches/{id}")
def replay(
    visitor: VisitorHere,
    id: Id,
    deal: int = 1,
    move: Annotated[int, Query(ge=0)] | Literal["end"] = 0,
    seat: int | None = None,
    fault: int | None = None,
) -> Response:
    """`fault` is a seat, and leads to the move at which it forfeited."""
    store = visitor.store
    found = store.results.get(id)
    if found is None:
        raise NotFoundError(f"Match {id:,} has not been played.")
    line = line_of(found[1], store.roster.versions())
    rated = next(stage.rated for stage in store.stages.all() if stage.id == found[0])
    shared = {"here": "/matches", "line": line, "rated": rated, "game": store.fact("game")}
    try:
        record = Record.read(disclosure.served_record(store, id))
        forfeit = next((known for known in record.faults if known.seat == fault), None)
        replay = _steps(visitor, record, deal_of(record, forfeit.move) if forfeit else deal)
    except (RefusedError, WrongRecordError) as error:
        why = str(error) if isinstance(error, RefusedError) else f"It cannot be refereed: {error}."
        return visitor.page("replay.html", replay=None, why_not=why, **shared)
    last = len(replay.steps) - 1
    at = last if move == "end" else move
    at = next((known["move"] for known in replay.forfeits if known["seat"] == fault), at)
    return visitor.page(
        "replay.html",
        replay=replay,
        names=seat_names(record.seats),
        faults=record.faults,
        move=min(at, last),
        seat=seat,
        **shared,
    )


def _steps(visitor: Visitor, record: Record, deal: int) -> ReplaySteps:
    if not record.has_moves:
        raise RefusedError("Its moves were not kept. The league's keep_moves decides which are.")
    return steps_of(record, game_of(record, type(visitor.game())), deal)
