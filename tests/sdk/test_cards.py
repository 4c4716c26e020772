import pickle

import pytest

from croupier import TAKE, Card, Suit


def test_a_card_has_a_name_a_rank_a_suit_and_a_number():
    card = Card("KH")
    assert (card.rank, card.suit, int(card)) == (13, Suit.HEARTS, 37)
    assert (str(card), f"{card:>3}", f"{card:d}") == ("KH", " KH", "37")


@pytest.mark.parametrize("action", [Card("TC"), TAKE])
def test_an_action_survives_pickling(action):
    twin = pickle.loads(pickle.dumps(action))
    assert (twin, twin.name) == (action, action.name)


@pytest.mark.parametrize("card", ["10H", "kh", 52, None])
def test_what_is_not_a_card_is_refused(card):
    with pytest.raises(ValueError, match="expected a card such as"):
        Card(card)
