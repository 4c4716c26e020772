from croupier import TAKE, Action, Bot, SchwellerView, run
from croupier.cards import PACK
from croupier.games.schweller import penalty


class Squeeze(Bot):
    def on_start(self, view: SchwellerView) -> None:
        self.cost = [penalty(card, view.options["ace_points"]) + card.rank / 100 for card in PACK]

    def act(self, view: SchwellerView) -> Action:
        if view.legal[-1] == TAKE:
            return max(view.legal[:-1], key=self.cost.__getitem__)
        # Bots that always lead alike can pass the same cards round for ever.
        if view.rng.random() < 0.1:
            return view.rng.choice(view.legal)
        # The more of a suit is here or gone, the sooner somebody else must pick it up.
        squeeze = [0, 0, 0, 0]
        for card in view.discarded:
            squeeze[card.suit] += 1
        for card in view.hand:
            squeeze[card.suit] += 2
        return max(view.hand, key=lambda card: (squeeze[card.suit], self.cost[card]))


if __name__ == "__main__":
    run(Squeeze)
