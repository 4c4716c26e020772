"""The pages that a browser is shown: a module for each, and its template."""

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from referee.model.errors import CroupierError
from referee.server.pages import bot, entrants, frame, matches, play, rules, standings, throughput
from referee.server.pages.lobby import Lobby
from referee.server.pages.memo import Memo
from referee.server.site import Site


def add_pages(app: FastAPI, site: Site) -> None:
    app.state.lobby = Lobby()
    app.state.memo = Memo()
    modules = [standings, throughput, bot, matches, play, rules, *[entrants] * site.hosted]
    for module in modules:
        app.include_router(
            module.router, include_in_schema=False, dependencies=[Depends(frame.refuse_other_sites)]
        )
    app.mount("/static", StaticFiles(directory=frame.STATIC))
    for kind in (CroupierError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, frame.answer_error)
