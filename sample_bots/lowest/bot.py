from croupier import Action, Bot, CommitView, run


class Lowest(Bot):
    def act(self, view: CommitView) -> Action:
        return min(view.hand, key=lambda card: card.rank)


if __name__ == "__main__":
    run(Lowest)
