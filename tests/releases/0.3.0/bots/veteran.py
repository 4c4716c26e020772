"""Plays both card games, and leans on all that the SDK of 0.3.0 shows a bot."""

from croupier import TAKE, Bot, Card, CommitView, SchwellerView, Suit, run
from croupier.cards import PACK
from croupier.encoding import action_mask, encode
from croupier.games.commit import run_from
from croupier.games.schweller import penalty
from croupier.search import draw_state


class Veteran(Bot):
    max_tables = 4
    params_per_match = True
    concurrency = 2
    tensors = True

    @classmethod
    def setup(cls):
        print(cls.params.get("greeting", "hello"), cls.game)
        assert cls.weights_file is None or cls.weights_file.read_text() == "0.5\n"

    def on_start(self, view):
        self.seat = view.seat

    async def act(self, view):
        assert view.refusal is None and isinstance(self.rules, str)
        if not view.history:
            view.note("my lead")
        assert view.seat == self.seat and view.time_left > 0 and view.per_move > 0
        assert view.hand_sizes[view.seat] == len(view.hand) and len(view.scores) == view.seats
        assert view.deal >= 0 and view.dealer < view.seats
        assert all(move.seat < view.seats and str(move.action) for move in view.history)
        assert view.to_json()["hand"] == [card.name for card in view.hand]
        assert [PACK[number] for number in draw_state(view).hand(view.seat)] == list(view.hand)
        assert list(view.tensor) == list(encode(view)) and sum(action_mask(view)) == len(view.legal)
        if isinstance(view, SchwellerView):
            assert not view.discarded & {*view.trick, *view.picked_up[view.seat]}
            cards = [action for action in view.legal if action != TAKE]
            return max(cards, key=lambda card: penalty(card, view.options["ace_points"]))
        assert isinstance(view, CommitView) and set(view.run) <= view.played
        assert Card("KH").suit is Suit.HEARTS and Card("KH").rank == 13
        stops = view.played | view.aside
        return str(max(view.legal, key=lambda lead: (len(run_from(lead, stops)), view.rng.random())))

    def on_end(self, view, outcome):
        print("ended", outcome.ranks[view.seat], outcome.scores[view.seat])


if __name__ == "__main__":
    run(Veteran)
