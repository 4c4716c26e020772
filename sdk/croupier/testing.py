"""For a game's own tests, which call `check_game(MyGame)`."""

from croupier.game.checks import GameFlaw, check_game

__all__ = ["GameFlaw", "check_game"]
