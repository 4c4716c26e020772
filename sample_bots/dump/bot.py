from croupier import TAKE, Action, Bot, SchwellerView, run
from croupier.cards import PACK
from croupier.games.schweller import penalty


class Dump(Bot):
    def on_start(self, view: SchwellerView) -> None:
        # Of two cards that cost the same, the higher may also win the trick.
        self.cost = [penalty(card, view.options["ace_points"]) + card.rank / 100 for card in PACK]

    def act(self, view: SchwellerView) -> Action:
        following = view.legal[-1] == TAKE
        # Bots that always lead alike can pass the same cards round for ever.
        if not following and view.rng.random() < 0.1:
            return view.rng.choice(view.legal)
        return max(view.legal[:-1] if following else view.legal, key=self.cost.__getitem__)


if __name__ == "__main__":
    run(Dump)
