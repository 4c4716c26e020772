"""What a seat may answer: one of a list of numbers, or any text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from croupier.view import LONGEST_ACTION

Choice = int | str
"""An action: its number, or its text."""


@dataclass(frozen=True, slots=True)
class TextTurn:
    """Takes the place of the legal actions on a turn that has no list of them."""

    default: str
    """The example that the seat is sent."""
    forfeit: str
    """The move of a seat that has forfeited. In most games it is the same."""
    refusal: str | None = None
    """Why the last answer was refused, if this is another try."""

    def __contains__(self, choice: object) -> bool:
        """Whether the game may be asked to judge it."""
        return isinstance(choice, str) and len(choice.encode(errors="replace")) <= LONGEST_ACTION


Legal = Sequence[int] | TextTurn


class Turn(NamedTuple):
    """All that a seat is sent when it is asked."""

    shown: bytes
    """Its events since its last turn, or its observation."""
    legal: Legal
    names: Sequence[str]
    """The legal actions' names, in a game told in observations."""

    def again(self, refusal: str) -> "Turn":
        """A text turn, asked once more."""
        assert isinstance(self.legal, TextTurn)
        return self._replace(legal=replace(self.legal, refusal=refusal))


class TurnLike(Protocol):
    """A turn, or a waiting seat, which holds the same parts."""

    @property
    def shown(self) -> bytes: ...
    @property
    def legal(self) -> Legal: ...
    @property
    def names(self) -> Sequence[str]: ...


def is_decision(legal: Legal) -> bool:
    """Whether the seat must be asked."""
    return isinstance(legal, TextTurn) or len(legal) > 1


def plain_move(legal: Legal) -> Choice:
    """What the referee plays for a seat that is not asked."""
    return legal.forfeit if isinstance(legal, TextTurn) else legal[0]


def numbers_of(legal: Legal) -> Sequence[int]:
    return () if isinstance(legal, TextTurn) else legal
