"""Views built from written positions, for a bot's own tests."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from croupier.cards import Card
from croupier.game import Game
from croupier.games.commit import Commit, CommitView
from croupier.games.schweller import Schweller, SchwellerView
from croupier.search import draw_state
from croupier.view import Move

__all__ = ["commit_view", "schweller_view"]

Cards = str | Iterable[str | int]
"""Names with spaces or commas between them, as in "2C TH", or a list of names or cards."""


def schweller_view(
    hand: Cards,
    *,
    trick: Cards = "",
    discarded: Cards = "",
    picked_up: Mapping[int, Cards] | None = None,
    seat: int = 0,
    seats: int = 5,
    hand_sizes: Sequence[int] | None = None,
    scores: Sequence[int] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> SchwellerView:
    """The seat's turn in Schweller: to follow `trick`, or to lead if that is empty."""
    game = Schweller(seats, options)
    _check_seat(seat, seats)
    view = SchwellerView(seat, seats, game.options, seed)
    played, gone = _cards(trick), _cards(discarded)
    if len(played) >= seats or len({card.suit for card in played}) > 1:
        raise ValueError(f"a trick is at most {seats - 1} cards of one suit, got {played}")
    leader = seat - len(played)
    view._history = [Move((leader + at) % seats, card) for at, card in enumerate(played)]
    known: list[list[Card]] = [[] for _ in range(seats)]
    for holder, cards in (picked_up or {}).items():
        _check_seat(holder, seats)
        known[holder] = sorted(set(_cards(cards)))
    view._set_table(played, gone, known)
    held = _cards(hand)
    if not set(known[seat]) <= set(held):
        raise ValueError(f"the cards that seat {seat} has picked up must also be in its hand")
    _fill(game, view, held, known, played + gone, hand_sizes, scores)
    return view


def commit_view(
    hand: Cards,
    *,
    played: Cards = "",
    aside: Cards = "",
    seat: int = 0,
    seats: int = 4,
    hand_sizes: Sequence[int] | None = None,
    scores: Sequence[int] | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> CommitView:
    """The seat's turn to lead in Commit. `aside` are the cards that stops have shown up."""
    game = Commit(seats, options)
    _check_seat(seat, seats)
    view = CommitView(seat, seats, game.options, seed)
    view._see_deal()
    gone, shown = _cards(played), _cards(aside)
    if len(shown) > 52 % seats:
        raise ValueError(f"{52 % seats} cards lie aside with {seats} seats, got {shown}")
    view._played, view._aside = set(gone), set(shown)
    _fill(game, view, _cards(hand), [[] for _ in range(seats)], gone + shown, hand_sizes, scores)
    return view


def _cards(cards: Cards) -> list[Card]:
    return list(map(Card, cards.replace(",", " ").split() if isinstance(cards, str) else cards))


def _check_seat(seat: int, seats: int) -> None:
    if seat not in range(seats):
        raise ValueError(f"seats are numbered from 0 to {seats - 1}, got {seat!r}")


def _fill(
    game: Game,
    view: SchwellerView | CommitView,
    hand: list[Card],
    known: list[list[Card]],
    out: list[Card],
    sizes: Sequence[int] | None,
    scores: Sequence[int] | None,
) -> None:
    """Sets what both games have, given the cards known to be in each hand and in none."""
    known[view.seat] = hand
    named = Counter(out + [card for cards in known for card in cards])
    if twice := [card for card, count in named.items() if count > 1]:
        raise ValueError(f"a card can be in only one place, but {twice[0]} is given twice")
    if sizes is None:
        share = (52 - len(named)) // (view.seats - 1)
        sizes = [max(len(cards), min(len(hand), len(cards) + share)) for cards in known]
    scores = [0] * view.seats if scores is None else scores
    for name, numbers in ("hand_sizes", sizes), ("scores", scores):
        if len(numbers) != view.seats:
            raise ValueError(f"{name} needs {view.seats} numbers, one a seat, got {len(numbers)}")
    for seat, (size, cards) in enumerate(zip(sizes, known, strict=True)):
        if size < 1:
            raise ValueError(f"seat {seat} has no cards, so the deal would be over")
        if size < len(cards) or (seat == view.seat and size > len(cards)):
            raise ValueError(f"seat {seat} has a hand size of {size}, but holds {cards}")
    if sum(sizes) + len(out) > 52:
        raise ValueError(f"the hands hold {sum(sizes)} cards, but only {52 - len(out)} are left")
    view._set_hands(hand, sizes, scores)
    # The rules say what is legal, and they need a state.
    view.legal = view.hand
    state = draw_state(view, random.Random(0))
    view.legal = tuple(game.actions[number] for number in state.legal(view.seat))
