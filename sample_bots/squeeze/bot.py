from croupier import TAKE, Action, Bot, Card, SchwellerView, run
from croupier.cards import PACK
from croupier.games.schweller import penalty


class Squeeze(Bot):
    params_per_match = True

    def on_start(self, view: SchwellerView) -> None:
        self.cost = [penalty(card, view.options["ace_points"]) + card.rank / 100 for card in PACK]
        # `croupier tune` finds better values for these three.
        self.held = self.params.get("held", 2)
        self.greed = self.params.get("greed", 0)
        self.noise = self.params.get("noise", 0.1)

    def act(self, view: SchwellerView) -> Action:
        if view.legal[-1] == TAKE:
            return max(view.legal[:-1], key=self.cost.__getitem__)
        # Bots that always lead alike can pass the same cards round for ever.
        if view.rng.random() < self.noise:
            return view.rng.choice(view.legal)
        # The more of a suit is here or gone, the sooner somebody else must pick it up.
        squeeze = [0, 0, 0, 0]
        for card in view.discarded:
            squeeze[card.suit] += 1
        for card in view.hand:
            squeeze[card.suit] += self.held

        def worth(card: Card) -> tuple[float, float]:
            return squeeze[card.suit] + self.greed * self.cost[card], self.cost[card]

        return max(view.hand, key=worth)


if __name__ == "__main__":
    run(Squeeze)
