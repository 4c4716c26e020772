"""The rules of the league's game: from the manual, or as the game itself gives them."""

import re
from functools import cache

from fastapi import APIRouter, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from referee.bundled import bundled
from referee.server.pages.layout import VisitorHere

router = APIRouter()

_NOT_FOR_PLAYERS = re.compile(r"\s+\*\*\(ruling[^)]*\)\*\*|^\| option .*\n(\|.*\n)*", re.MULTILINE)
"""The marks on rulings, and the tables of options, which give way to this league's own values."""


@router.get("/rules")
def rules(visitor: VisitorHere) -> Response:
    game = visitor.game()
    return visitor.page(
        "rules.html", game=game, text=_from_manual(game.name) or _rendered(game.rules)
    )


@cache
def _from_manual(game: str) -> Markup | None:
    """The game's own section and the one that all share, or None for a game that has none."""
    manual = (bundled("docs") / "rules.md").read_text(encoding="utf-8")
    _, common, *sections = manual.split("\n## ")
    own = [section for section in sections if f"`game: {game}`" in section]
    if not own:
        return None
    return _rendered(_NOT_FOR_PLAYERS.sub("", f"## {own[0]}\n## {common}"))


def _rendered(text: str) -> Markup:
    """Markup, links and images in a game's text stay text."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    return Markup(markdown.disable(["link", "image", "autolink"]).render(text))
