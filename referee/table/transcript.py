"""A match's moves as they are stored. Reading them back needs neither the rules nor the secret.

The first byte names the layout, and the rest is a raw deflate stream:

1. Deals. The number of seats, and then for each deal: the dealer, the 52 cards as in `Deal.pack`,
   the number of moves (4 bytes), each seat's score (2 bytes, signed), every move's seat as a step
   to the left from the seat before it, and every move's action. Numbers are little-endian.
2. Any other game. The record's `moves` as JSON.
"""

import json
import struct
import zlib
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from croupier.game import Chance
from croupier.games.dealt import Deal
from croupier.games.schweller import ACTIONS

_DEALS, _MOVES = b"\1", b"\2"
_RAW = -13
"""No header and an 8 kB window. Setting up a larger one costs more than compressing a match."""


class NotedChance:
    """Passes chance on, and notes each outcome among the moves."""

    def __init__(self, chance: Chance, moves: list[tuple[int | None, str]]) -> None:
        self._chance = chance
        self._moves = moves

    def pick(self, names: Sequence[str], weights: Sequence[float] | None = None) -> int:
        index = self._chance.pick(names, weights)
        self._moves.append((None, names[index]))
        return index

    def shuffle(self, count: int) -> Sequence[int]:
        order = self._chance.shuffle(count)
        self._moves.append((None, " ".join(map(str, order))))
        return order


def pack_deals(seats: int, deals: Sequence[Deal]) -> bytes:
    return _DEALS + _deflated(bytes([seats]) + b"".join(map(_pack_deal, deals)))


def pack_moves(moves: Sequence[tuple[int | None, str]]) -> bytes:
    return _MOVES + _deflated(json.dumps(moves).encode())


def _deflated(body: bytes) -> bytes:
    deflate = zlib.compressobj(4, wbits=_RAW, memLevel=5)
    return deflate.compress(body) + deflate.flush()


def unpack(packed: bytes) -> dict[str, Any]:
    """The `deals` or the `moves` of a record."""
    body = zlib.decompress(packed[1:], wbits=_RAW)
    if packed[:1] == _MOVES:
        return {"moves": json.loads(body)}
    seats, at, deals = body[0], 1, []
    head = struct.Struct(f"<B52sI{seats}h")
    size = 52 // seats
    while at < len(body):
        dealer, pack, count, *scores = head.unpack_from(body, at)
        at += head.size + 2 * count
        steps, actions = body[at - 2 * count : at - count], body[at - count : at]
        cards = [ACTIONS[card].name for card in pack]
        moves = zip(accumulate(steps), actions, strict=True)
        deals.append(
            {
                "dealer": dealer,
                "hands": [cards[size * seat : size * (seat + 1)] for seat in range(seats)],
                "aside": cards[size * seats :],
                "moves": [[seat % seats, ACTIONS[action].name] for seat, action in moves],
                "scores": scores,
            }
        )
    return {"deals": deals}


def _pack_deal(deal: Deal) -> bytes:
    seats, movers = len(deal.scores), deal.moves[::2]
    # Steps compress far better than seats. Subtracting whole strings as numbers is the quick way
    # to get them; adding `seats` to each byte first keeps any from borrowing.
    now = int.from_bytes(movers) + int.from_bytes(bytes([seats]) * len(movers))
    steps = (now - int.from_bytes(movers[:-1])).to_bytes(len(movers))
    head = struct.pack(f"<B52sI{seats}h", deal.dealer, deal.pack, len(movers), *deal.scores)
    return head + steps.translate(_MODULO[seats]) + deal.moves[1::2]


_MODULO = {seats: bytes(n % seats for n in range(256)) for seats in range(1, 14)}
