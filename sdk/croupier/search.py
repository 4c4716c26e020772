"""From what a seat knows to a whole state that a bot can play on."""

import random

from croupier.cards import PACK, Card
from croupier.game import RandomChance
from croupier.games.commit import Commit, CommitView
from croupier.games.dealt import DealtGame, DealtState
from croupier.games.schweller import Schweller, SchwellerView

__all__ = ["draw_state"]


def draw_state(
    view: SchwellerView | CommitView, rng: random.Random | None = None, *, last_deal: bool = False
) -> DealtState:
    """One of the states that agree with all that the seat knows, each as likely as any other.

    It draws on `view.rng` unless given another. With `last_deal`, the match ends with this deal.
    """
    if not isinstance(view, SchwellerView | CommitView):
        raise TypeError(f"draw_state takes a view of Schweller or Commit, got {view!r}")
    if not view.legal:
        raise ValueError("a state can be drawn only while it is the seat's turn")
    rng = rng or view.rng
    options = {**view.options, "deals": view.deal + 1} if last_deal else view.options
    game: DealtGame
    hands: list[list[Card]]
    if isinstance(view, SchwellerView):
        game = Schweller(view.seats, options)
        hands = [list(cards) for cards in view.picked_up]
        out = view.discarded.union(view.trick)
    else:
        game = Commit(view.seats, options)
        hands = [[] for _ in range(view.seats)]
        out = view.played | view.aside
    hands[view.seat] = list(view.hand)
    placed = out.union(*hands)
    unseen = [card for card in PACK if card not in placed]
    rng.shuffle(unseen)
    for hand, size in zip(hands, view.hand_sizes, strict=True):
        hand += [unseen.pop() for _ in range(size - len(hand))]
    state = game.start(RandomChance(rng))
    state.resume(view, [bytes(sorted(hand)) for hand in hands])
    return state
