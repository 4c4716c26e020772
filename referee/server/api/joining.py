"""The one thing that needs an invitation and no token."""

from typing import Annotated

from fastapi import APIRouter, Body, Request

from referee.server.api import schemas
from referee.server.contest import invitations
from referee.server.site import SiteHere, StoreHere

router = APIRouter(tags=["Anybody"])


@router.post("/join")
def join(
    request: Request,
    site: SiteHere,
    store: StoreHere,
    code: Annotated[str, Body(description="The end of an invitation's link.")],
    name: Annotated[str, Body(description="Yours. It is public.")],
) -> schemas.JoinedOut:
    """Become an entrant, and get your token."""
    with site.wrong_tries.counting(request, invitations.NotInvitedError):
        account, token = invitations.join(store, code, name)
    return schemas.JoinedOut(name=account.name, token=token)
