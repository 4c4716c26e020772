"""Write a game for Croupier; see docs/games.md."""

from croupier.game.contract import Chance, Game, IllegalAction, Option, Script, State
from croupier.game.contract import RandomChance as RandomChance
from croupier.game.contract import RulesError as RulesError

__all__ = ["Chance", "Game", "IllegalAction", "Option", "Script", "State"]
