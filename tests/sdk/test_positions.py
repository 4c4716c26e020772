import pytest

from croupier import Card
from croupier.positions import commit_view, schweller_view
from croupier.search import draw_state
from tests.sdk.dealing import names, play


def test_a_schweller_position_has_the_legal_actions_and_facts_as_written():
    view = schweller_view("KH, 2C 5H", trick=["3H", "9H"], picked_up={2: "AS"}, seat=1)
    assert (names(view.hand), names(view.legal)) == ("2C 5H KH", "5H KH take")
    assert view.history == ((4, Card("3H")), (0, Card("9H")))
    assert view.hand_sizes == (3, 3, 3, 3, 3)
    assert Card("AS") in draw_state(view).hand(2)


@pytest.mark.parametrize(("played", "won"), [("9D", 2), ("8D", 6)])
def test_a_commit_position_can_be_played_on(played, won):
    aside = "" if played == "9D" else "9D"
    options = {"nine": "everyone"}
    view = commit_view(
        "KC KD", played=played, aside=aside, seats=3, hand_sizes=[2, 1, 1], options=options
    )
    state = draw_state(view)
    play(state, "KC KD")
    assert state.scores()[0] == won


def test_a_large_hand_leaves_the_others_only_what_there_is():
    assert schweller_view(range(20)).hand_sizes == (20, 8, 8, 8, 8)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"hand": "10H"}, "expected a card such as"),
        ({"hand": ""}, "seat 0 has no cards"),
        ({"discarded": "2C"}, "2C is given twice"),
        ({"trick": "3H 4S"}, "at most 4 cards of one suit"),
        ({"seat": 5}, "from 0 to 4, got 5"),
        ({"picked_up": {7: "AS"}}, "from 0 to 4, got 7"),
        ({"picked_up": {0: "AS"}}, "must also be in its hand"),
        ({"hand_sizes": [2, 2]}, "hand_sizes needs 5 numbers"),
        ({"hand_sizes": [3, 2, 2, 2, 2]}, "seat 0 has a hand size of 3"),
        ({"hand_sizes": [2, 20, 20, 20, 2]}, "only 52 are left"),
    ],
)
def test_an_impossible_position_is_refused(facts, message):
    with pytest.raises(ValueError, match=message):
        schweller_view(**{"hand": "2C 3C"} | facts)
