from croupier import TAKE, Action, Bot, SchwellerView, run


class Follow(Bot):
    def act(self, view: SchwellerView) -> Action:
        legal = view.legal
        # A take, when there is one, comes last.
        cards = len(legal) - (legal[-1] == TAKE)
        return legal[int(view.rng.random() * cards)]


if __name__ == "__main__":
    run(Follow)
