from croupier import Action, Bot, Card, CommitView, run
from croupier.games.commit import run_from


class Longest(Bot):
    def act(self, view: CommitView) -> Action:
        hand = set(view.hand)
        stops = view.played | view.aside

        def cards_shed(lead: Card) -> int:
            return len(hand.intersection(run_from(lead, stops, view.options["ace"])))

        return max(view.hand, key=cards_shed)


if __name__ == "__main__":
    run(Longest)
