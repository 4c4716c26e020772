"""A match in progress. A seat's turn goes into a queue, and its answer comes back as a number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from croupier.game import Game, State
from croupier.games.dealt import DealtState
from croupier.view import Action
from referee.model.match import Match
from referee.model.result import Fault, FaultKind, Result
from referee.table import transcript
from referee.table.chance import KeyedChance, bot_seed


class Turn(NamedTuple):
    """All that a seat is sent when it is asked."""

    shown: bytes
    """Its events since its last turn, or its observation."""
    legal: Sequence[int]
    names: Sequence[str]
    """The legal actions' names, in a game told in observations."""


class Seat:
    """A place at a table. While it waits in its queue it holds the parts of its `Turn`."""

    __slots__ = (
        "choice", "dealt", "forfeited", "index", "left", "legal", "names", "number", "queue",
        "shown", "table",
    )  # fmt: skip
    left: "Seat"
    """The next seat round. With this and `dealt`, a move need not fetch its table from memory."""

    def __init__(self, table: "Table", index: int, queue: list["Seat"]) -> None:
        self.table = table
        self.dealt = table.dealt
        self.index = index
        self.queue = queue
        self.number = 0
        """What its process calls the table. 0 until that process has been told of it."""
        self.forfeited = False
        self.shown = b""
        self.legal: Sequence[int] = ()
        self.names: Sequence[str] = ()
        self.choice: int | None = None
        """The move that it will make on leaving the queue, once that is known."""

    @property
    def seed(self) -> int:
        return bot_seed(self.table.secret, self.table.match.set, self.index)

    def forfeit(self, kind: FaultKind, detail: str) -> Fault:
        """Places a waiting seat last. The referee plays this move and its later ones."""
        self.forfeited = True
        self.choice = self.legal[0]
        fault = Fault(self.index, kind, len(self.table.moves), detail)
        self.table.faults.append(fault)
        return fault


class Table:
    """Puts each seat that must act in that seat's queue, and itself in `finished` at the end."""

    __slots__ = (
        "_chosen", "_finished", "_moves", "dealt", "faults", "game", "match",
        "ranks", "seats", "secret", "state", "unasked",
    )  # fmt: skip

    def __init__(
        self,
        game: Game,
        secret: bytes,
        match: Match,
        queues: Sequence[list[Seat]],
        finished: list["Table"],
    ) -> None:
        self.game = game
        self.secret = secret
        self.match = match
        self.state = game.start(KeyedChance(secret, match.set))
        self.dealt = self.state if isinstance(self.state, DealtState) else None
        """The state again, if it is a card game's, which keeps its own moves."""
        self.seats = tuple([Seat(self, index, queue) for index, queue in enumerate(queues)])
        for seat in self.seats:
            self.seats[seat.index - 1].left = seat
        self._moves: list[int] = []
        self.unasked = 0
        """How many of the moves were not decisions."""
        self.faults: list[Fault] = []
        self.ranks: tuple[int, ...] = ()
        self._finished = finished
        self._chosen: dict[int, int] = {}
        """The acting seats' choices so far."""
        self.gather()

    @property
    def moves(self) -> Sequence[int]:
        return self.dealt.moves() if self.dealt else self._moves

    def play(self, index: int, action: int) -> None:
        """Takes a waiting seat's legal action, and plays on until a seat must be asked."""
        self._chosen[index] = action
        if len(self._chosen) == len(self.state.acting):
            self._apply_chosen()
            self.gather()

    def gather(self) -> None:
        """Calls on any number of acting seats, until one of them has to wait."""
        while acting := self.state.acting:
            for index in acting:
                seat = self.seats[index]
                seat.legal = self.state.legal(index)
                if not self._call(seat):
                    self._chosen[index] = seat.legal[0]
            if len(self._chosen) < len(acting):
                return
            self._apply_chosen()
        self.ranks = rank(self.state.scores(), {fault.seat for fault in self.faults})
        self._finished.append(self)

    def _call(self, seat: Seat) -> bool:
        """Puts an acting seat in its queue, unless the referee can move for it at once."""
        if seat.forfeited or len(seat.legal) == 1:
            self.unasked += 1
            # If a forced move skipped the queue, the others could tell it from a chosen one
            # by which message brings their next turn.
            if seat.forfeited or not self.game.forced_is_secret:
                return False
            seat.choice = seat.legal[0]
        else:
            seat.shown, _, seat.names = turn_of(self.game, self.state, seat.index)
        seat.queue.append(seat)
        return True

    def _apply_chosen(self) -> None:
        for index, action in sorted(self._chosen.items()):
            self.state.apply(index, action)
            self._moves.append(action)
        self._chosen.clear()

    def earlier_turns(self, index: int) -> list[Turn]:
        """The turns that a seat has answered, found by playing the match again."""
        state = self.game.start(KeyedChance(self.secret, self.match.set))
        return list(turns_of(self.game, state, self.moves, index))

    def position(self, seat: Seat) -> str:
        """What a waiting seat sees, in words."""
        view = self.game.view(seat.index, self.game.seats, self.game.options)
        if self.game.actions:
            earlier = self.earlier_turns(seat.index)
            view.unread = b"".join(turn.shown for turn in earlier) + seat.shown
            view.legal = tuple(self.game.actions[action] for action in seat.legal)
        else:
            view.observation = seat.shown
            view.legal = tuple(map(Action, seat.legal, seat.names))
        return str(view)

    def clear(self) -> None:
        """Leaves each seat the last that it is shown, and breaks the table's cycles.

        It is then freed along with its seats, and the collector has nothing to do.
        """
        show = self.state.events if self.game.actions else self.state.observation
        for seat in self.seats:
            seat.shown, seat.names = show(seat.index), ()
            del seat.left
        self.seats = ()

    def result(self, keep_moves: bool = True) -> Result:
        chance, moves = KeyedChance(self.secret, self.match.set), self.moves
        return Result(
            *self.match,
            scores=tuple(self.state.scores()),
            ranks=self.ranks,
            decisions=len(moves) - self.unasked,
            faults=tuple(sorted(self.faults, key=lambda fault: (fault.move, fault.seat))),
            moves=transcript.pack(self.game, self.state, chance, moves) if keep_moves else None,
        )


def play_choices(seats: Sequence[Seat]) -> None:
    """Plays, in order, those of the waiting seats that have a choice.

    This is the hot loop: nearly every move of a league passes through it once. For a card game
    it does what `Table.play` would, with no calls but those to the rules.
    """
    for seat in seats:
        action = seat.choice
        if action is None:
            continue
        # What it was sent is let go now, while that is still in the CPU's cache.
        seat.choice, seat.shown, seat.legal = None, b"", ()
        state, index = seat.dealt, seat.index
        if state is None:
            seat.table.play(index, action)
            continue
        while True:
            state.apply(index, action)
            if not state.acting:
                seat.table.gather()
                break
            (index,) = state.acting
            while seat.index != index:
                seat = seat.left
            legal = seat.legal = state.legal(index)
            if len(legal) > 1 and not seat.forfeited:
                seat.shown = state.events(index)
                seat.queue.append(seat)
                break
            table = seat.table
            table.unasked += 1
            action = legal[0]
            if table.game.forced_is_secret and not seat.forfeited:
                seat.choice = action
                seat.queue.append(seat)
                break


def turn_of(game: Game, state: State, seat: int) -> Turn:
    legal = state.legal(seat)
    if game.actions:
        return Turn(state.events(seat), legal, ())
    return Turn(state.observation(seat), legal, [state.action_name(seat, a) for a in legal])


def turns_of(game: Game, state: State, moves: Sequence[int], seat: int) -> Iterator[Turn]:
    """Plays the moves from a new state, and gives each turn that the seat answered."""
    played = 0
    while played < len(moves):
        acting = state.acting
        if seat in acting and len(state.legal(seat)) > 1:
            yield turn_of(game, state, seat)
        for index in acting:
            state.apply(index, moves[played])
            played += 1


def rank(scores: Sequence[float], forfeited: set[int]) -> tuple[int, ...]:
    """1 plus the number of seats that did better. Forfeited seats tie below all the others."""
    best_first = sorted([s for seat, s in enumerate(scores) if seat not in forfeited], reverse=True)
    return tuple(
        1 + (len(best_first) if seat in forfeited else best_first.index(score))
        for seat, score in enumerate(scores)
    )
