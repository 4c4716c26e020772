"""Signing in, sending a bot, and watching it be built and checked."""

import time
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from referee.model.accounts import Account
from referee.model.errors import BadInputError
from referee.model.quantities import show_bytes
from referee.server.api.schemas import Id
from referee.server.authentication import identify
from referee.server.contest import deadline_and_quotas
from referee.server.errors import NotFoundError, NoTokenError
from referee.server.pages.layout import Visitor, VisitorHere
from referee.server.request_limits import explain

router = APIRouter()

_LISTED = 20


@router.get("/sign-in")
def sign_in_form(visitor: VisitorHere) -> Response:
    return visitor.send_to("/submit") if visitor.account else visitor.page("sign_in.html")


@router.post("/sign-in")
def sign_in(visitor: VisitorHere, token: Annotated[str, Form()] = "") -> Response:
    """The cookie holds the token itself, so revoking that signs the browser out too."""
    if identify(visitor.site, visitor.store, token):
        return visitor.send_to("/submit", token=token.strip())
    problem = "That token is unknown or has been revoked. Ask the organiser for a new one."
    return visitor.page("sign_in.html", 401, problem=problem)


@router.post("/sign-out")
def sign_out(visitor: VisitorHere) -> Response:
    return visitor.send_to("/", token="")


@router.get("/submit")
def submit_form(visitor: VisitorHere) -> Response:
    return _form(visitor, visitor.account) if visitor.account else visitor.send_to("/sign-in")


@router.post("/submit")
async def submit(visitor: VisitorHere) -> Response:
    """The form is read only once its sender is known, and may still send a bot."""
    account, uploads = visitor.account, visitor.site.uploads
    if account is None or uploads is None:
        raise NoTokenError("You are not signed in, or your token has been revoked.")
    name, size = "", int(visitor.request.headers.get("content-length", 0))
    try:
        await run_in_threadpool(uploads.foresee, account, size=size)
        async with visitor.request.form(max_files=1, max_fields=4) as form:
            file, name = form.get("file"), str(form.get("name") or "")
            if not isinstance(file, UploadFile) or not file.filename:
                raise BadInputError("Choose a file to send.")
            sent = await run_in_threadpool(uploads.submit, account, file.filename, file.file, name)
    except BadInputError as error:
        return await run_in_threadpool(_form, visitor, account, name, *explain(error))
    return visitor.send_to(f"/submissions/{sent.id}")


@router.get("/submissions/{id}")
def submission(visitor: VisitorHere, id: Id) -> Response:
    if visitor.account is None:
        return visitor.send_to("/sign-in")
    submissions = visitor.store.submissions
    sent = submissions.get(id)
    if sent is None or not visitor.account.may_manage(sent.owner):
        raise NotFoundError(f"You have no submission {id}.")
    waiting = [other.id for other in submissions.open() if other.state == "queued"]
    return visitor.page(
        "submission.html",
        here="/submit",
        live=int(sent.state.is_open),
        sent=sent,
        ahead=waiting.index(id) if id in waiting else 0,
        version=visitor.store.roster.versions().get(sent.version or 0),
    )


def _form(
    visitor: Visitor, account: Account, name: str = "", status: int = 200, problem: str = ""
) -> Response:
    store, now = visitor.store, time.time()
    closes = deadline_and_quotas.closing_time(store, account)
    versions = store.roster.versions()
    owned = [bot for bot in store.roster.bots().values() if bot.owner == account.id]
    owner = None if account.is_organiser else account.id
    return visitor.page(
        "submit.html",
        status,
        account=account,
        name=name,
        problem=problem,
        closed=deadline_and_quotas.why_closed(store, account, now),
        closes=closes and _in_words(deadline_and_quotas.in_league_time(store, closes)),
        left=deadline_and_quotas.submissions_left(store, account, now),
        limit=show_bytes(store.settings.archive.size),
        bots=[versions[bot.chosen] for bot in owned if bot.chosen],
        submissions=store.submissions.latest(owner, _LISTED),
    )


def _in_words(moment: str) -> str:
    return datetime.fromisoformat(moment).strftime("%H:%M %Z on %Y-%m-%d")
