"""What nearly every move of a league passes through. It is compiled with `_hot_loop.pxd`."""

from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from croupier.compiled import use_compiled
from croupier.game import State
from croupier.game.contract import MOST_LEGAL
from croupier.games.dealt import DealtState
from croupier.wire import varints
from croupier.wire.client import NAMES_REMEMBERED
from referee.table.game_error import GameHung
from referee.table.turn import Choice, Legal, TextTurn, TurnLike, numbers_of

if TYPE_CHECKING:
    from referee.table.table import Table

S = TypeVar("S", bound="SeatFields")


class SeatFields:
    """While a seat waits in its queue it holds the parts of its `Turn`."""

    __slots__ = (
        "choice", "dealt", "forfeited", "index", "is_alone", "left", "legal", "names", "number",
        "queue", "shown", "table",
    )  # fmt: skip
    left: Self
    """The next seat round. With this and `dealt`, a move need not fetch its table from memory."""

    def __init__(self, table: "Table", index: int, queue: list[Any]) -> None:
        self.table = table
        self.dealt: DealtState | None = None
        self.index = index
        self.queue = queue
        self.number = 0
        """What its process calls the table. 0 until that process has been told of it."""
        self.forfeited = False
        self.is_alone = False
        """Whether it waits to choose a number, and no other seat is to act."""
        self.shown = b""
        self.legal: Legal = ()
        self.names: Sequence[str] = ()
        self.choice: Choice | None = None
        """The move that it will make on leaving the queue, once that is known."""


def without_choice(seats: Sequence[S]) -> list[S]:
    return [seat for seat in seats if seat.choice is None]


def without_number(seats: Sequence[S]) -> list[S]:
    return [seat for seat in seats if seat.number <= 0]


def table_numbers(seats: Sequence[SeatFields]) -> list[int]:
    return [seat.number for seat in seats]


def legal_and_shown(turns: Sequence[TurnLike]) -> tuple[list[Legal], list[bytes]]:
    return [turn.legal for turn in turns], [turn.shown for turn in turns]


def packed(legal: list[Legal]) -> list[bytes]:
    """As a message has them. Numbers below 128 are often kept in bytes already."""
    return [each if type(each) is bytes else varints.pack(numbers_of(each)) for each in legal]


def observed_sizes(turns: Sequence[TurnLike]) -> list[int]:
    """About how many bytes each takes in a message, in a game told in observations."""
    sizes = []
    for turn in turns:
        size, legal = len(turn.shown), turn.legal
        if type(legal) is TextTurn:
            size += 4 * len(legal.default + (legal.refusal or ""))
        for name in turn.names:
            size += len(name) + 8
        sizes.append(size)
    return sizes


def learn_names(
    known: list[dict[int, str]], seats: Sequence[SeatFields], turns: Sequence[TurnLike]
) -> bool:
    """Whether a process that knows these names, by seat and action, must be sent the turns' own."""
    is_news = False
    for at, seat in enumerate(seats):
        names, turn = known[seat.index], turns[at]
        legal = turn.legal
        for place, name in enumerate(turn.names):
            action = legal[place]  # type: ignore[index]
            if names.get(action) != name:
                is_news = True
                if action < NAMES_REMEMBERED:
                    names[action] = name
    return is_news


def take_choices(seats: Sequence[S], actions: Sequence[Choice]) -> list[tuple[S, Choice]]:
    """Makes each legal action its seat's choice, and gives the others."""
    illegal = []
    for at, seat in enumerate(seats):
        action = actions[at]
        try:
            legal = action in seat.legal
        except (ValueError, TypeError):  # Bytes cannot be searched for a large number, or text.
            legal = False
        if not legal:
            illegal.append((seat, action))
        elif not seat.forfeited:
            seat.choice = action
    return illegal


def play_choices(seats: Iterable[SeatFields]) -> None:
    """Plays, in order, those of the waiting seats that have a choice."""
    for seat in seats:
        action = seat.choice
        if action is None:
            continue
        # What it was sent is let go now, while that is still in the CPU's cache.
        seat.choice, seat.shown, seat.legal, seat.names = None, b"", (), ()
        if seat.dealt is not None:
            _play_cards(seat, seat.dealt, action)
        elif seat.is_alone:
            _play_alone(seat, action)
        else:
            seat.table.play(seat.index, action)


def _play_cards(seat: SeatFields, state: DealtState, action: Choice) -> None:
    """What `Table.play` would do, with no calls but those to our own rules."""
    index = seat.index
    while True:
        state.apply(index, action)
        if not (acting := state.acting):
            seat.table.gather()
            return
        index = acting[0]
        while seat.index != index:
            seat = seat.left
        legal = seat.legal = state.legal(index)
        if len(legal) > 1 and not seat.forfeited:
            seat.shown = state.events(index)
            seat.queue.append(seat)
            return
        table = seat.table
        table.unasked += 1
        action = legal[0]
        if table.runner.game.forced_is_secret and not seat.forfeited:
            seat.choice = action
            seat.queue.append(seat)
            return


def _play_alone(seat: SeatFields, action: Any) -> None:
    """What `Table.play` would do, with all of the runner's calls of the game under one guard."""
    table, seat.is_alone = seat.table, False
    runner, state, moves = table.runner, table.state, table.made
    try:
        runner.calls += 1
        try:
            name = state.action_name(seat.index, action)
            str.encode(name)  # Raises unless it is text that can be sent.
            table.log.moves.append((seat.index, name))
            state.apply(seat.index, action)
            runner.calls += 2  # The next turn has a time limit of its own.
            is_usual = not state.disqualified and len(moves) + 1 < runner.limits.moves
            following = _usual_turn(seat, state, runner.game) if is_usual else None
        finally:
            runner.calls += 1
    except (Exception, SystemExit, GameHung) as error:
        table.make_void(runner.error_for(error))
        return
    if following is None:
        table.go_on_after(action)
    else:
        moves.append(action)
        table.unasked += following.choice is not None
        following.is_alone = True
        following.queue.append(following)


def _usual_turn(seat: SeatFields, state: State, game: Any) -> SeatFields | None:
    """The next seat, with its turn, if just one is to choose among numbers.

    In any other case, a broken contract included, it gives None, and the table takes over.
    """
    acting = state.acting
    if type(acting) is not tuple or len(acting) != 1 or type(acting[0]) is not int:
        return None
    if not 0 <= acting[0] < game.seats:
        return None
    index = acting[0]
    while seat.index != index:
        seat = seat.left
    legal = state.legal(index)
    if seat.forfeited or not isinstance(legal, (list, tuple, range)):
        return None
    if not 0 < len(legal) <= MOST_LEGAL or (numbers := _compact(legal)) is None:
        return None
    if len(legal) > 1:
        names = state._action_names(index, legal)
        "".join(names).encode()  # Raises unless each is text that can be sent.
        if type(shown := state.observation(index)) is not bytes:
            return None
        seat.shown, seat.names = shown, names
    elif game.forced_is_secret:
        seat.choice = numbers[0]
    else:
        return None
    seat.legal = numbers
    return seat


def _compact(legal: Sequence[int]) -> Sequence[int] | None:
    """A copy, in bytes if it can be. None unless all are actions."""
    try:
        return bytes(legal) if max(legal) < 128 else array("I", legal).tolist()
    except (TypeError, ValueError, OverflowError):
        return None


use_compiled(globals())
