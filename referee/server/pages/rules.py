"""The rules of the league's game, taken from the manual."""

from functools import cache

from fastapi import APIRouter, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from referee.bundled import bundled
from referee.server.pages.frame import VisitorHere

router = APIRouter()


@router.get("/rules")
def rules(visitor: VisitorHere) -> Response:
    game = visitor.game()
    return visitor.page("rules.html", game=game, text=_from_manual(game.name))


@cache
def _from_manual(game: str) -> Markup | None:
    """The game's own section and the one that all share, or None for a game that has none."""
    manual = (bundled("docs") / "rules.md").read_text(encoding="utf-8")
    _, common, *sections = manual.split("\n## ")
    own = [section for section in sections if f"`game: {game}`" in section]
    if not own:
        return None
    # The manual's tables of options give way to the values that this league has.
    lines = f"## {own[0]}\n## {common}".splitlines()
    text, in_options = "", False
    for line in lines:
        in_options = line.startswith("| option ") or (in_options and line.startswith("|"))
        text += "" if in_options else f"{line}\n"
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("link")
    return Markup(markdown.render(text))
