import json
import random

import pytest

from croupier.game import RandomChance, RulesError
from croupier.games.commit import Commit
from croupier.games.schweller import Schweller
from tests.sdk.dealing import turns

GAMES = [(game, seats) for game in (Schweller, Commit) for seats in game.seat_range]


@pytest.mark.parametrize(("game", "seats"), GAMES)
def test_hands_are_equal_the_deal_passes_left_and_the_dealers_neighbour_leads(game, seats):
    options = {"deals": 3} | ({"max_moves": 50} if game is Schweller else {})
    for state, view in turns(game(seats, options), 1):
        if not view.history:
            assert view.hand_sizes == (52 // seats,) * seats
        assert bytes(view.hand) == state.hand(view.seat)
        assert view.hand_sizes == tuple(map(len, state.hands))
        assert (view.scores, view.deal) == (state.scores(), len(state.deals))
        assert view.dealer == state.dealer
        assert bytes(number for move in view.history for number in move) == state.log
    first = state.deals[0].dealer
    assert [deal.dealer for deal in state.deals] == [(first + n) % seats for n in range(3)]
    assert all(deal.moves[0] == (deal.dealer + 1) % seats for deal in state.deals)
    assert all(sorted(deal.pack) == list(range(52)) for deal in state.deals)


def test_any_seat_may_deal_first():
    rng = random.Random(1)
    assert {Commit(5).start(RandomChance(rng)).dealer for _ in range(50)} == set(range(5))


@pytest.mark.parametrize("game", [Schweller, Commit])
def test_a_view_renders_as_json_and_as_text(game):
    _, view = next(turns(game(5), 1))
    hand = [card.name for card in view.hand]
    assert json.loads(json.dumps(view.to_json()))["hand"] == hand
    assert f"hand: {' '.join(hand)}" in str(view).splitlines()


@pytest.mark.parametrize(
    ("game", "seats", "options", "message"),
    [
        (Schweller, 4, {}, "schweller seats 5 to 13, got 4"),
        (Schweller, 14, {}, "schweller seats 5 to 13, got 14"),
        (Commit, 9, {}, "commit seats 2 to 8, got 9"),
        (Schweller, 5, {"ace_points": 2}, "ace_points must be 1, 10 or 11, got 2"),
        (Schweller, 5, {"target": True}, "target must be a whole number from 1 to 10,000"),
        (Commit, 2, {"deals": 0}, "deals must be a whole number from 1"),
        (Commit, 2, {"target": 9}, "no option 'target'; it has: deals, ace, nine"),
    ],
)
def test_what_the_rules_lack_is_refused(game, seats, options, message):
    with pytest.raises(RulesError, match=message):
        game(seats, options)
