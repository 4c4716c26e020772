from croupier import Action, Bot, Card, CommitView, run
from croupier.games.commit import run_from


class Keeper(Bot):
    def act(self, view: CommitView) -> Action:
        hand = set(view.hand)
        stops = view.played | view.aside

        def worth(lead: Card) -> tuple[bool, int, int]:
            cards = run_from(lead, stops, view.options["ace"])
            # Low cards are the hardest to shed in other seats' runs, and an ace can only be led.
            return cards[-1] in hand, -(lead.rank % 14), len(hand.intersection(cards))

        return max(view.hand, key=worth)


if __name__ == "__main__":
    run(Keeper)
