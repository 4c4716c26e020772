"""Write a bot for Croupier.

from croupier import Bot, run

class Mine(Bot):
    def act(self, view):
        return view.rng.choice(view.legal)

if __name__ == "__main__":
    run(Mine)
"""

from croupier.bot import Bot, Outcome
from croupier.cards import Card, Suit
from croupier.games.commit import CommitView
from croupier.games.schweller import TAKE, SchwellerView
from croupier.view import Action, Move, View
from croupier.wire.client import run

__all__ = [
    "TAKE",
    "Action",
    "Bot",
    "Card",
    "CommitView",
    "Move",
    "Outcome",
    "SchwellerView",
    "Suit",
    "View",
    "run",
]
