"""Finds a game by the name that a league gives it."""

import difflib
import importlib.util
import sys
from functools import cache
from pathlib import Path

from croupier.game import Game, RulesError
from croupier.games.commit import Commit
from croupier.games.schweller import Schweller
from croupier.view import Action, View

BUILT_IN: dict[str, type[Game]] = {game.name: game for game in (Schweller, Commit)}


@cache
def find_game(name: str) -> type[Game]:
    """The game of that name, or the one defined in the Python file at that path."""
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    if name.endswith(".py"):
        return _from_file(Path(name))
    near = difflib.get_close_matches(name.lower(), BUILT_IN, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(BUILT_IN)}."
    raise RulesError(f"there is no game {name!r}. {hint}")


def find_view(name: str) -> tuple[type[View], tuple[Action, ...]]:
    """For a bot: the game's view and its actions, or the plain view if the game is not here."""
    try:
        game = find_game(name)
    except RulesError:
        return View, ()
    return game.view, game.actions


def _from_file(path: Path) -> type[Game]:
    spec = importlib.util.spec_from_file_location(f"croupier_game_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise RulesError(f"there is no file {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    games = [
        item
        for item in vars(module).values()
        if isinstance(item, type) and issubclass(item, Game) and item.__module__ == spec.name
    ]
    if len(games) != 1:
        raise RulesError(f"{path} must define one subclass of Game, but defines {len(games)}")
    return games[0]
