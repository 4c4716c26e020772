import pytest

from croupier import Card
from croupier.games.commit import Commit, run_from
from tests.sdk.dealing import mean_deal_length, names, play, turns, with_hands


def start(*hands, **options):
    return with_hands(Commit(len(hands), {"deals": 1} | options), *hands)


def test_a_run_climbs_to_the_king_or_to_a_card_that_has_gone():
    state = start("5H 6H 9H 2C", "7H TH QH 3H 3C", "8H JH KH 2H 4H AH 4S")
    assert play(state, "5H 6H 7H 8H 9H TH JH QH KH") == [0, 0, 1, 2, 0, 1, 2, 1, 2]
    assert names(state.legal(2)) == "2H 4H AH 4S"
    assert play(state, "2H 3H 4H") == [2, 1, 2]
    assert (state.acting, names(state.legal(2))) == ((2,), "AH 4S")


def test_the_next_card_must_be_played():
    state = start("5H 2C", "6H 3S 4S")
    play(state, "5H")
    assert (state.acting, names(state.legal(1))) == ((1,), "6H")


def test_a_card_aside_is_a_stop():
    state = start("5H 2C 3S", "7H 4S", "8H 5S")
    play(state, "5H")
    assert (state.acting, names(state.legal(0))) == ((0,), "2C 3S")


@pytest.mark.parametrize(("ace", "seat", "legal"), [("low", 1, "2H"), ("high", 0, "2C 3S")])
def test_the_two_follows_a_led_ace_only_if_aces_are_low(ace, seat, legal):
    state = start("AH 2C 3S", "2H 9S", ace=ace)
    play(state, "AH")
    assert (state.acting, names(state.legal(seat))) == ((seat,), legal)


@pytest.mark.parametrize(
    ("nine", "hands", "moves", "scores"),
    [
        ("holder", ("2C", "3C 9D", "4C"), "2C", (5, -4, -1)),
        ("everyone", ("2C", "3C 9D", "4C"), "2C", (7, -4, -3)),
        ("holder", ("2C", "3C 8D", "4C"), "2C", (3, -2, -1)),
        ("everyone", ("2C", "3C 8D", "4C"), "2C", (7, -4, -3)),
        ("everyone", ("9D 2C", "3C 8D", "4C"), "9D 2C", (3, -2, -1)),
        ("everyone", ("9D", "3C 8D", "4C"), "9D", (3, -2, -1)),
    ],
)
def test_the_first_empty_hand_is_paid_even_in_mid_run(nine, hands, moves, scores):
    state = start(*hands, nine=nine)
    play(state, moves)
    assert (state.acting, state.scores()) == ((), scores)


@pytest.mark.parametrize("seats", Commit.seat_range)
def test_a_match_has_a_deal_for_each_seat_and_tokens_only_change_hands(seats):
    *_, (state, _) = turns(Commit(seats), 1)
    assert len(state.deals) == seats
    assert all(sum(deal.scores) == 0 for deal in state.deals)


@pytest.mark.parametrize(("seats", "moves"), [(2, 49), (4, 43), (8, 27)])
def test_deals_are_as_long_as_other_implementations_found(seats, moves):
    assert mean_deal_length(Commit(seats, {"deals": 1}), 1000) == pytest.approx(moves, abs=1)


@pytest.mark.parametrize("ace", ["low", "high"])
@pytest.mark.parametrize("seats", Commit.seat_range)
def test_the_view_shows_exactly_the_cards_aside_that_would_have_followed(seats, ace):
    shown = 0
    for state, view in turns(Commit(seats, {"ace": ace, "deals": 8}), seats):
        assert view.played == set(state.log[1::2])
        assert state.log[1::2].endswith(bytes(view.run))
        assert not view.run or list(view.run) == run_from(view.run[0], (), ace)[: len(view.run)]
        following = {card for lead in view.played for card in run_from(lead, (), ace)[1:2]}
        assert view.aside == following.intersection(state.pack[52 - 52 % seats :])
        shown += len(view.aside)
    assert bool(shown) == bool(52 % seats)


def test_run_from_stops_before_a_stop():
    assert names(run_from(Card("AH"), {Card("4H")})) == "AH 2H 3H"
    assert names(run_from(Card("QH"), ())) == "QH KH"
