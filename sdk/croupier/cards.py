"""The pack of 52."""

from enum import IntEnum
from typing import Self

from croupier.view import Action

__all__ = ["PACK"]

KING, ACE = 13, 14
_NAMES = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
_NUMBERS = {name: number for number, name in enumerate(_NAMES)}


class Suit(IntEnum):
    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3


class Card(Action):
    """A card, which is also the action of playing it: `Card("KH")`.

    As a number it is 13 * suit + rank - 2, so cards sort by suit and then by rank.
    """

    rank: int
    """From 2 to 14, the ace."""
    suit: Suit

    def __new__(cls, card: int | str) -> Self:
        number = _NUMBERS.get(card) if isinstance(card, str) else card
        if not isinstance(number, int) or number not in range(52):
            raise ValueError(f"expected a card such as 'KH' or 'TC', got {card!r}")
        self = super().__new__(cls, number, _NAMES[number])
        self.suit = Suit(number // 13)
        self.rank = number % 13 + 2
        return self

    def __getnewargs__(self) -> tuple[int]:  # type: ignore[override]
        return (int(self),)


PACK = tuple(Card(number) for number in range(52))
