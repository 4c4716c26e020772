"""A Commit bot that leads by a learnt policy. Its weights are its `params`."""

import math

from croupier import Action, Bot, Card, CommitView, run
from croupier.games.commit import run_from

FEATURES = 3


def features(view: CommitView, lead: Card) -> list[float]:
    """How many of its cards the run sheds, whether it leads again, and how high the card is."""
    cards = run_from(lead, view.played | view.aside, view.options["ace"])
    return [sum(card in view.hand for card in cards), cards[-1] in view.hand, lead.rank % 14 / 6]


class Learner(Bot):
    def on_start(self, view: CommitView) -> None:
        self.gradient = [0.0] * FEATURES
        """Of the logarithm of the chance of all its leads in this match."""

    def act(self, view: CommitView) -> Action:
        rows = [features(view, lead) for lead in view.hand]
        weights = self.params["weights"]
        odds = [math.exp(sum(w * x for w, x in zip(weights, row, strict=True))) for row in rows]
        (chosen,) = view.rng.choices(range(len(rows)), odds)
        for at in range(FEATURES):
            mean = sum(odd * row[at] for odd, row in zip(odds, rows, strict=True)) / sum(odds)
            self.gradient[at] += rows[chosen][at] - mean
        return view.hand[chosen]


if __name__ == "__main__":
    run(Learner)
