"""Who is calling."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from referee.model.accounts import Account
from referee.server.errors import ForbiddenError, NoTokenError
from referee.server.site import Site, SiteHere, StoreHere
from referee.store.store import Store

_BEARER = HTTPBearer(scheme_name="token", auto_error=False)


def identify(site: Site, store: Store, token: str | None) -> Account | None:
    """None for no token, an unknown or revoked one, and on a site that is not hosted."""
    return store.accounts.holding(token.strip()) if site.hosted and token else None


def _caller(
    site: SiteHere,
    store: StoreHere,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Account:
    if given is None:
        raise NoTokenError("This needs a token. Send the header 'Authorization: Bearer TOKEN'.")
    if account := identify(site, store, given.credentials):
        return account
    raise NoTokenError("The token is unknown or has been revoked. Ask the organiser for a new one.")


Caller = Annotated[Account, Depends(_caller)]


async def organiser_only(caller: Caller) -> None:
    if not caller.is_organiser:
        raise ForbiddenError(f"Only the organiser may do this, and the token is {caller.name}'s.")
