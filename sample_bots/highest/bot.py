from operator import attrgetter

from croupier import TAKE, Action, Bot, SchwellerView, run


class Highest(Bot):
    def act(self, view: SchwellerView) -> Action:
        if view.legal[-1] == TAKE:
            # The cards of the suit come first, from low to high.
            return view.legal[-2]
        # Bots that always lead alike can pass the same cards round for ever.
        if view.rng.random() < 0.25:
            return view.rng.choice(view.legal)
        return max(view.legal, key=attrgetter("rank"))


if __name__ == "__main__":
    run(Highest)
