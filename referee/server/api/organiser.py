"""What only the organiser may do."""

import logging
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query
from pydantic import BaseModel, Field

from referee.model.accounts import Account, EntrantName, check_entrant_name
from referee.model.datetimes import DateTime
from referee.model.errors import BadInputError, suggest
from referee.model.text import quote
from referee.server.api import schemas
from referee.server.api.entrant import describe_entrant
from referee.server.authentication import organiser_only
from referee.server.contest import deadline_and_quotas, final, playing_version
from referee.server.errors import NotFoundError, RefusedError
from referee.server.site import SiteHere, StoreHere

log = logging.getLogger(__name__)

router = APIRouter(tags=["The organiser"], dependencies=[Depends(organiser_only)])


class Invitation(BaseModel):
    name: EntrantName = Field(description="It is public.")
    details: dict[str, str] = Field(default_factory=dict, description="Repeated in the results.")


@router.get("/entrants")
def entrants(store: StoreHere) -> list[schemas.EntrantOut]:
    """Every entrant, in the order in which they were added."""
    finalists = final.finalists(store)
    return [describe_entrant(store, entrant, finalists) for entrant in final.entrants(store)]


@router.post("/entrants")
def add_entrants(
    store: StoreHere,
    entrants: Annotated[list[Invitation], Body(max_length=10_000)],
    renew: Annotated[bool, Body(description="Replace the tokens of known entrants.")] = False,
) -> list[schemas.IssuedOut]:
    """Add entrants, all or none, and issue their tokens."""
    accounts, issued = store.accounts, {}
    with store.writing():
        for invited in entrants:
            known = accounts.named(invited.name)
            account = accounts.put(invited.name, invited.details)
            if account.id in issued:
                raise BadInputError(f"{quote(invited.name)} is listed twice. Keep one.")
            token = accounts.issue(account.id) if renew or not known else None
            issued[account.id] = schemas.IssuedOut(**vars(account), token=token)
    return list(issued.values())


def _entrant(store: StoreHere, entrant: str) -> Account:
    try:
        found = store.accounts.named(check_entrant_name(entrant))
    except ValueError as error:
        raise BadInputError(f"entrant: {error}.") from None
    if found is None:
        names = [known.name for known in final.entrants(store)]
        advice = suggest(entrant, names)[:300] if names else ""
        raise NotFoundError(f"There is no entrant {quote(entrant)}. {advice}".strip())
    return found


Named = Annotated[Account, Depends(_entrant)]


@router.delete("/entrants/{entrant}/token", status_code=204)
def revoke(store: StoreHere, named: Named) -> None:
    """Revoke an entrant's token. Their bots play on."""
    store.accounts.revoke(named.id)


@router.put("/entrants/{entrant}/extension")
def extend(
    store: StoreHere,
    named: Named,
    until: Annotated[
        DateTime | None, Body(embed=True, description="With its zone; null takes it back.")
    ] = None,
) -> schemas.EntrantOut:
    """Let one entrant send bots after entries have closed."""
    at = datetime.fromisoformat(until).timestamp() if until else None
    closes = deadline_and_quotas.closing_time(store)
    if at is not None:
        if closes is None:
            raise RefusedError(
                "Entries have no closing time. Set hosting.closes in the league file."
            )
        if at <= closes:
            raise BadInputError(
                "An extension must end after "
                f"{deadline_and_quotas.in_league_time(store, closes)}, "
                f"when entries close, but got {until}."
            )
        if why := deadline_and_quotas.why_closed(store, None, 0):
            raise RefusedError(why)
    accounts = store.accounts
    accounts.extend(named.id, at)
    return describe_entrant(store, accounts.get(named.id), final.finalists(store))


@router.put("/league/pause", status_code=204)
def pause(store: StoreHere) -> None:
    """Begin no more matches. Those under way finish, and submissions are still checked."""
    store.set_fact("paused", True)


@router.delete("/league/pause", status_code=204)
def resume(store: StoreHere) -> None:
    """Play on."""
    store.set_fact("paused", False)


@router.put("/bots/{bot}/bench", status_code=204)
def bench(
    site: SiteHere,
    store: StoreHere,
    bot: str,
    reason: Annotated[str, Body(embed=True, max_length=200, description="It is public.")] = "",
) -> None:
    """Bench a bot, whichever version its owner sends."""
    playing_version.bench(store, bot, reason)
    site.standings_cache.forget()


@router.delete("/bots/{bot}/bench", status_code=204)
def unbench(site: SiteHere, store: StoreHere, bot: str) -> None:
    """Let a benched bot play again."""
    playing_version.unbench(store, bot)
    site.standings_cache.forget()


@router.post("/final", status_code=201)
def hold_final(site: SiteHere, store: StoreHere, how: final.Final) -> schemas.StageOut:
    """Close entries for good, end the main stage, and play one bot from each entrant."""
    stage = final.hold(store, how, site.uploads.unpacking() if site.uploads else 0)
    site.standings_cache.forget()
    log.info(f"The final has begun: {stage.format}.", extra={"event": "final_begun"})
    return schemas.StageOut(**vars(stage))


@router.get("/results")
def results(
    store: StoreHere,
    stage: Annotated[str | None, Query(description="By default the latest.")] = None,
) -> schemas.ResultsOut:
    """A row for every entrant, best first, those who sent nothing included."""
    return final.results(store, stage)
