import pytest

from croupier import TAKE
from croupier.cards import PACK
from croupier.games.schweller import Schweller
from tests.sdk.dealing import mean_deal_length, names, play, turns, with_hands

HANDS = "2C 9C 5H", "3C KC 6H", "AC 7H 8H", "4C AS QD", "5C TS JD"


def start(**options):
    return with_hands(Schweller(5, options), *HANDS)


def test_the_leader_plays_any_card_and_cannot_take():
    assert names(start().legal(0)) == "2C 9C 5H"


def test_a_follower_plays_the_suit_or_takes():
    state = start()
    play(state, "2C")
    assert names(state.legal(1)) == "3C KC take"


def test_a_seat_without_the_suit_must_take_and_then_leads():
    state = start()
    play(state, "5H 6H 7H")
    assert names(state.legal(3)) == "take"
    play(state, "take")
    assert state.acting == (3,)
    assert names(state.legal(3)) == "4C QD 5H 6H 7H AS"


def test_the_highest_card_wins_a_full_trick_which_leaves_the_game():
    state = start()
    assert play(state, "9C KC AC 4C 5C") == [0, 1, 2, 3, 4]
    assert state.acting == (2,)
    assert [len(state.hand(seat)) for seat in range(5)] == [2] * 5
    assert state.scores() == (0,) * 5


@pytest.mark.parametrize(("ace_points", "charge"), [(1, 11), (10, 20), (11, 21)])
def test_the_deal_ends_in_mid_trick_and_only_hands_are_charged(ace_points, charge):
    state = start(deals=1, ace_points=ace_points)
    play(state, "9C KC AC 4C 5C  7H take  7H take  7H 5H 6H 8H")
    assert state.acting == ()
    assert state.scores() == (-2, -3, 0, -charge, -20)


@pytest.mark.parametrize(("max_moves", "over"), [(1, True), (3, True), (4, False)])
def test_the_cap_ends_a_deal_only_when_a_trick_ends(max_moves, over):
    state = start(deals=1, max_moves=max_moves)
    play(state, "2C 3C take")
    assert state.scores() == ((-14, -16, -21, -15, -25) if over else (0,) * 5)


def test_the_cap_also_ends_a_deal_at_a_won_trick():
    state = start(deals=1, max_moves=5)
    play(state, "9C KC AC 4C 5C")
    assert state.scores() == (-7, -9, -15, -11, -20)


@pytest.mark.parametrize(
    ("options", "over"),
    [({"target": 25}, True), ({"target": 26}, False), ({"target": 25, "deals": 2}, False)],
)
def test_the_match_ends_when_a_total_reaches_the_target_unless_deals_is_set(options, over):
    state = start(max_moves=1, **options)
    play(state, "2C 3C take")
    assert (not state.acting) == over


@pytest.mark.parametrize(("seats", "moves"), [(5, 87), (6, 103), (8, 106)])
def test_deals_are_as_long_as_other_implementations_found(seats, moves):
    game = Schweller(seats, {"deals": 1})
    assert mean_deal_length(game, 1500) == pytest.approx(moves, rel=0.04)


@pytest.mark.parametrize("seats", Schweller.seat_range)
def test_the_view_agrees_with_the_true_state_and_every_card_is_in_one_place(seats):
    picked_up = 0
    for state, view in turns(Schweller(seats, {"deals": 2, "max_moves": 300}), seats):
        assert bytes(view.trick) == state.trick
        aside = state.pack[52 - 52 % seats :]
        assert sorted([*b"".join(state.hands), *view.trick, *view.discarded, *aside]) == list(PACK)
        played = {action for _, action in view.history if action != TAKE}
        assert view.picked_up == tuple(played.intersection(hand) for hand in state.hands)
        picked_up += sum(map(len, view.picked_up))
    assert picked_up
