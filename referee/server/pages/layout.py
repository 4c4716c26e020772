"""What all pages share: who is looking, the menu, the headers, and how an error is shown."""

import hashlib
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from croupier.game import Game, RulesError
from croupier.games.registry import find_game
from referee.league.reports.status import LeagueStatus, status_of
from referee.model.accounts import Account
from referee.model.errors import CroupierError
from referee.model.quantities import show_duration
from referee.model.text import printable
from referee.server import request_limits
from referee.server.authentication import identify
from referee.server.errors import ForbiddenError, NotFoundError
from referee.server.pages import figures
from referee.server.pages.page_cache import PageCache
from referee.server.site import Site, SiteHere, StoreHere
from referee.store.store import Store

STATIC = Path(__file__).with_name("static")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
IN_ROUNDS = {"swiss": "Rounds", "knockout": "Bracket"}
_TITLES = {401: "Sign in first", 403: "Not allowed", 404: "Not found", 409: "Not now"}


@dataclass(frozen=True)
class PageHeader:
    name: str
    state: str
    menu: tuple[tuple[str, str], ...]


class Visitor:
    """One request for a page."""

    def __init__(self, request: Request, site: SiteHere, store: StoreHere) -> None:
        self.request, self.site, self.store = request, site, store
        self.account = identify(site, store, self.cookie("token"))
        self.page_cache: PageCache = request.app.state.page_cache
        second = int(time.monotonic())
        self.status: LeagueStatus = self.page_cache.get("status", second, lambda: status_of(store))
        menu = _menu(site, store, self.account)
        self.header = PageHeader(store.settings.name, self.status.state, menu)

    @property
    def pace(self) -> int:
        """The seconds between a live page's updates."""
        return 2 if self.status.live else 5

    def game(self) -> Game:
        settings = self.store.settings
        try:
            return find_game(settings.game)(settings.seats, settings.options)
        except RulesError:
            name = self.store.fact("game")
            raise NotFoundError(f"The game {name} is not installed on this machine.") from None

    def page(self, template: str, status: int = 200, here: str = "", **context: Any) -> Response:
        """`here` is the entry of the menu to mark, if it is not the page's own address."""
        here = here or self.request.url.path
        return html(render(template, self.header, here=here, **context), status)

    def cookie(self, purpose: str) -> str | None:
        return self.request.cookies.get(self._cookie_name(purpose))

    def send_to(self, address: str, **cookies: str) -> Response:
        """An empty cookie is removed."""
        response = RedirectResponse(address, 303, HEADERS)
        secure = self.request.headers.get("origin", "").startswith("https:")
        for purpose, value in cookies.items():
            age = None if value else 0
            name = self._cookie_name(purpose)
            response.set_cookie(name, value, age, secure=secure, httponly=True, samesite="lax")
        return response

    def _cookie_name(self, purpose: str) -> str:
        # Leagues on different ports of one host share their cookies.
        league = hashlib.sha256(self.store.settings.name.encode()).hexdigest()[:8]
        return f"croupier-{purpose}-{league}"


VisitorHere = Annotated[Visitor, Depends()]


async def refuse_other_sites(request: Request) -> None:
    """A browser says where a form was sent from, and no page can make it say otherwise."""
    if request.method in ("GET", "HEAD"):
        return
    headers = request.headers
    if "sec-fetch-site" in headers:
        ours = headers["sec-fetch-site"] == "same-origin"
    else:
        # Over plain HTTP, except to loopback, browsers send only this.
        ours = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if not ours:
        raise ForbiddenError("That form was not sent from this site's own pages.")


async def answer_error(request: Request, error: Exception) -> Response:
    """A page for a browser, and JSON for any other caller."""
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        return await request_limits.answer_error(request, error)
    status, text = request_limits.explain(error)
    if isinstance(error, HTTPException) and status in (404, 405):
        text = "There is no page at this address."
    title = _TITLES.get(status, "That did not work")
    header = await run_in_threadpool(_header_if_any, request)
    return html(render("error.html", header, here="", title=title, text=text), status)


def render(template: str, header: PageHeader, **context: Any) -> str:
    return _templates().get_template(template).render(league=header, **context)


def html(text: str, status: int = 200) -> Response:
    return HTMLResponse(text.encode(errors="replace"), status, HEADERS)


def query(**values: object) -> str:
    given = {key: value for key, value in values.items() if value is not None}
    return f"?{urlencode(given)}" if given else ""


def _menu(site: Site, store: Store, account: Account | None) -> tuple[tuple[str, str], ...]:
    formats = [stage.format for stage in store.stages.all()]
    rounds = [("/rounds", IN_ROUNDS[name]) for name in formats if name and name in IN_ROUNDS]
    own = ("/submit", "Submit") if account else ("/sign-in", "Sign in")
    return (
        ("/", "Standings"),
        *rounds[-1:],
        ("/head-to-head", "Head to head"),
        ("/matches", "Matches"),
        ("/throughput", "Throughput"),
        ("/play", "Play"),
        ("/rules", "Rules"),
        *[own] * site.hosted,
    )


def _header_if_any(request: Request) -> PageHeader:
    site: Site = request.app.state.site
    try:
        with site.open() as store:
            return Visitor(request, site, store).header
    except CroupierError:
        return PageHeader("Croupier", "unavailable", ())


@cache
def _static(name: str) -> str:
    """The address changes with the file, so that no browser keeps an old one."""
    return f"/static/{name}?{hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"static": _static, "query": query}
    templates.filters |= figures.FILTERS | {"duration": show_duration, "printable": printable}
    return templates
