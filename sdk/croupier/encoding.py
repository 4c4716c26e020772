"""A view as an array: what the PettingZoo environments show, for a bot that plays a network."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from croupier.cards import Card
from croupier.games.commit import Commit, CommitView
from croupier.games.schweller import Schweller, SchwellerView

__all__ = ["action_mask", "encode"]


def encode(view: SchwellerView | CommitView) -> NDArray[np.float32]:
    """Sets of cards, 52 flags each, then hand sizes / 52 and tanh(score / 100) for each seat.

    Seats start with the view's own and go left, so that one network can sit anywhere.
    """
    order = [(view.seat + step) % view.seats for step in range(view.seats)]
    sets: list[Iterable[Card]]
    if isinstance(view, SchwellerView):
        picked_up = view.picked_up
        sets = [view.hand, view.trick, view.discarded, *(picked_up[seat] for seat in order)]
    else:
        sets = [view.hand, view.played, view.aside]
    flags = np.zeros(52 * len(sets))
    flags[[52 * at + card for at, cards in enumerate(sets) for card in cards]] = 1
    sizes = np.take(view.hand_sizes, order) / 52
    scores = np.tanh(np.take(view.scores, order) / 100)
    return np.concatenate([flags, sizes, scores], dtype=np.float32)


def action_mask(view: SchwellerView | CommitView) -> NDArray[np.int8]:
    """1 for each legal action, by number: the 52 cards and then, in Schweller, the take."""
    game = Schweller if isinstance(view, SchwellerView) else Commit
    mask = np.zeros(len(game.actions), np.int8)
    mask[list(view.legal)] = 1
    return mask
