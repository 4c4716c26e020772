"""From what a seat knows to whole states that a bot can play on."""

import random
from collections.abc import Iterator, Sequence
from typing import Protocol, Self

from croupier.cards import PACK, Card, Suit
from croupier.game import RandomChance
from croupier.games.commit import Commit, CommitView
from croupier.games.dealt import DealtState
from croupier.games.schweller import Schweller, SchwellerView

__all__ = ["DrawnState", "draw_state", "draw_states"]


class DrawnState(Protocol):
    """A card game in progress, with every hand. Cards and actions are plain numbers."""

    seats: int
    acting: tuple[int, ...]
    """The seat to move, or none once the match is over."""

    def legal(self, seat: int) -> Sequence[int]:
        """The seat's actions, in rising order."""

    def apply(self, seat: int, action: int) -> None:
        """Makes a move, without checking that it is legal."""

    def hand(self, seat: int) -> bytes:
        """The seat's cards, in rising order."""

    def scores(self) -> Sequence[int]:
        """Each seat's total from the finished deals."""

    def copy(self) -> Self:
        """An independent state, with the same cards to come."""


def draw_state(view: SchwellerView | CommitView, rng: random.Random | None = None) -> DrawnState:
    """One of the states that agree with all that the seat knows, each as likely as any other."""
    return next(draw_states(view, rng))


def draw_states(
    view: SchwellerView | CommitView,
    rng: random.Random | None = None,
    *,
    last_deal: bool = False,
    trust_takes: bool = False,
) -> Iterator[DrawnState]:
    """Such states without end, for this turn. They draw on `view.rng` unless given another.

    With `last_deal`, the match ends with this deal. With `trust_takes`, a seat that has taken in
    Schweller is dealt no unseen card of that suit, as far as the cards allow.
    """
    if not isinstance(view, SchwellerView | CommitView):
        raise TypeError(f"states are drawn from a view of Schweller or Commit, got {view!r}")
    if not view.legal:
        raise ValueError("a state can be drawn only while it is the seat's turn")
    rng = rng or view.rng
    options = {**view.options, "deals": view.deal + 1} if last_deal else view.options
    template: DealtState
    refused: list[set[Suit]] = [set() for _ in range(view.seats)]
    if isinstance(view, SchwellerView):
        template = Schweller(view.seats, options).start(RandomChance(rng))
        known = list(view.picked_up)
        out = view.discarded.union(view.trick)
        if trust_takes:
            refused = _suits_taken(view)
    else:
        template = Commit(view.seats, options).start(RandomChance(rng))
        known = [frozenset()] * view.seats
        out = view.played | view.aside
    known[view.seat] = frozenset(view.hand)
    unseen = sorted(set(PACK).difference(out, *known))
    lacking = [size - len(cards) for size, cards in zip(view.hand_sizes, known, strict=True)]
    # The seats that can be dealt the fewest suits go first.
    order = sorted(range(view.seats), key=lambda seat: -len(refused[seat]))
    while True:
        hands = [b""] * view.seats
        left = rng.sample(unseen, len(unseen))
        for seat in order:
            cards = left
            if refused[seat]:
                cards = sorted(left, key=lambda card: card.suit in refused[seat])
            cards = cards[: lacking[seat]]
            hands[seat] = bytes(sorted([*known[seat], *cards]))
            left = [card for card in left if card not in cards]
        state = template.copy()
        state.chance = RandomChance(rng)
        state.resume(view, hands)
        yield state


def _suits_taken(view: SchwellerView) -> list[set[Suit]]:
    suits: list[set[Suit]] = [set() for _ in range(view.seats)]
    for (_, last), (seat, action) in zip(view.history, view.history[1:], strict=False):
        if isinstance(last, Card) and not isinstance(action, Card):
            suits[seat].add(last.suit)
    return suits
