"""A card table after each move, as one seat saw it. It is worked out from that seat's events."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from croupier.cards import Card
from croupier.game import Game
from croupier.games.commit import CommitView
from croupier.games.dealt import DEAL, SCORE
from croupier.games.schweller import SchwellerView
from croupier.wire import varints

CardView = SchwellerView | CommitView
_SUITS = str.maketrans({"C": "♣", "D": "♦", "H": "♥", "S": "♠", "T": "10"})


@dataclass
class Scene:
    """It is sent to the browser as JSON. A string of cards is their names, run together."""

    deal: int
    dealer: int
    mover: int | None
    says: str
    hands: list[str]
    """The cards that can be seen in each hand. The rest of its `sizes` are face down."""
    sizes: Sequence[int]
    shown: list[str]
    """The cards in each hand that the whole table knows of."""
    middle: list[tuple[int, str]]
    """The trick or the run: each card, after the seat that played it."""
    gone: str
    """The cards that are known to be out of play."""
    scores: Sequence[int]
    gains: list[int] = field(default_factory=list)
    """The deal's scores, in its last scene."""


def is_card_game(game: Game) -> bool:
    return issubclass(game.view, CardView)


def seat_names(bots: Sequence[str]) -> list[str]:
    """A bot that has several seats is told apart by their numbers."""
    return [f"{name} ({at})" if bots.count(name) > 1 else name for at, name in enumerate(bots)]


def faces(cards: Iterable[Card]) -> str:
    return " ".join([card.name for card in cards]).translate(_SUITS)


def split_deals(events: bytes) -> list[bytes]:
    deals: list[bytes] = []
    for kind, event in _each(events):
        if kind == DEAL:
            deals.append(b"")
        deals[-1] += event
    return deals


class SceneBuilder:
    """Follows one seat's events. It is given nothing else, so its scenes can show nothing else."""

    def __init__(self, game: Game, seat: int, names: Sequence[str], earlier: bytes = b"") -> None:
        view = game.view(seat, game.seats, game.options)
        assert isinstance(view, CardView)
        self._view = view
        self._names = names
        view.unread = earlier

    def see(self, events: bytes) -> list[Scene]:
        """A scene for each deal that begins and each move."""
        view = self._view
        scenes: list[Scene] = []
        for kind, event in _each(events):
            before = self._middle() if kind < DEAL else ()
            view.unread += event
            if kind < DEAL:
                scenes.append(self._after_move(before))
            elif kind == SCORE:
                scenes[-1].gains.append(varints.to_signed(varints.unpack(event)[1]))
                scenes[-1].scores = view.scores
            elif len(view.hand) == view.hand_sizes[view.seat]:
                scenes.append(self._scene(None, f"{self._names[view.dealer]} dealt.", ()))
        return scenes

    def _middle(self) -> tuple[Card, ...]:
        return self._view.trick if isinstance(self._view, SchwellerView) else self._view.run

    def _after_move(self, before: tuple[Card, ...]) -> Scene:
        view = self._view
        seat, action = view.history[-1]
        name = self._names[seat]
        if not isinstance(action, Card):
            return self._scene(seat, f"{name} took {faces(before)}.", ())
        # A view forgets a trick as its last card falls, but a spectator wants to see it.
        middle = self._middle() or (*before, action)
        says = f"{name} {'led' if len(middle) == 1 else 'played'} {faces([action])}"
        if not view.hand_sizes[seat]:
            says += " and went out"
        elif not self._middle():
            winner = view.history[middle.index(max(middle)) - len(middle)].seat
            says += f". {self._names[winner]} won the trick"
        return self._scene(seat, f"{says}.", middle)

    def _scene(self, mover: int | None, says: str, middle: Sequence[Card]) -> Scene:
        view = self._view
        if isinstance(view, SchwellerView):
            shown, gone = [_names(cards) for cards in view.picked_up], view.discarded
        else:
            shown, gone = [""] * view.seats, view.played | view.aside
        latest = view.history[len(view.history) - len(middle) :]
        return Scene(
            deal=view.deal,
            dealer=view.dealer,
            mover=mover,
            says=says,
            hands=[_names(view.hand) if at == view.seat else shown[at] for at in range(view.seats)],
            sizes=view.hand_sizes,
            shown=shown,
            middle=[(seat, action.name) for seat, action in latest],
            gone=_names(gone),
            scores=view.scores,
        )


def _each(events: bytes) -> Iterator[tuple[int, bytes]]:
    numbers = iter(varints.unpack(events))
    for kind, value in zip(numbers, numbers, strict=True):
        yield kind, varints.pack([kind, value])


def _names(cards: Iterable[Card]) -> str:
    return "".join([card.name for card in sorted(cards)])
