"""Follows the cards, for a SchwellerView. `_schweller_cards.pyx` does the same, compiled."""

from collections.abc import Sequence

from croupier.cards import PACK, Card
from croupier.compiled import use_compiled
from croupier.games.dealt import DealtView


class SchwellerCards(DealtView):
    # What every turn touches lies in the object itself. Thousands of views outgrow the CPU's cache.
    __slots__ = (
        "_discarded", "_hand", "_scores", "_sizes", "_taken", "_trick", "_unlisted", "legal", "rng",
        "seat", "seats", "unread",
    )  # fmt: skip

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards on the table, the leader's first. Empty when this seat is to lead."""
        if self.unread:
            self._current()
        return self._trick

    @property
    def discarded(self) -> frozenset[Card]:
        """The cards of completed tricks, which have left the deal."""
        return frozenset(self._current()._discarded)

    @property
    def picked_up(self) -> tuple[frozenset[Card], ...]:
        """For each seat, the cards that it was seen to pick up and still holds."""
        # A card that has been played since is on the table, is discarded, or was taken again.
        taken = self._current()._taken
        holders = {card: seat for seat, cards in taken for card in cards}
        held: list[list[Card]] = [[] for _ in range(self.seats)]
        for card in holders.keys() - {*self._trick, *self._discarded}:
            held[holders[card]].append(card)
        taken[:] = enumerate(held)
        return tuple(map(frozenset, held))

    def _see_deal(self) -> None:
        self._trick: tuple[Card, ...] = ()
        self._discarded: list[Card] = []
        self._taken: list[tuple[int, Sequence[Card]]] = []
        """Each trick that was picked up, with the seat that took it."""

    def _set_table(
        self, trick: Sequence[Card], discarded: Sequence[Card], picked_up: Sequence[Sequence[Card]]
    ) -> None:
        """For a position that is written down, and was never played."""
        self._trick, self._discarded = tuple(trick), list(discarded)
        self._taken = list(enumerate(picked_up))

    def _see_moves(self, moves: bytes | bytearray) -> None:
        if not moves:
            return
        ours, seats, sizes, trick = self.seat, self.seats, self._sizes, [*self._trick]
        events = iter(moves)
        for seat, action in zip(events, events):  # noqa: B905
            if action == 52:
                sizes[seat] += len(trick)
                self._taken.append((seat, trick))
                if seat == ours:
                    self._hand += trick
                    self._hand.sort()
                trick = []
            else:
                sizes[seat] -= 1
                trick.append(PACK[action])
                if seat == ours:
                    self._hand.remove(PACK[action])
                if len(trick) == seats:
                    self._discarded += trick
                    trick = []
        self._trick = tuple(trick)


use_compiled(globals())
