"""The game `chess`. OpenSpiel referees it, with White in seat 0, from any position."""

import copy
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Self

from croupier.game import Chance, Game, Option, State, TensorSpec
from croupier.games.openspiel.chess import ChessView
from referee.providers.openspiel.chess_position import read_position
from referee.providers.openspiel.game import pyspiel  # type: ignore[attr-defined]
from referee.providers.openspiel.pictures.chess import chess as paint
from referee.providers.openspiel.rules import rules_of
from referee.table.arbiter import STOPS

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_PLIES_TO_DRAW = 100
_ACTIONS: tuple[dict[str, int], ...] = ({}, {})
"""For each seat, the action that a UCI move was last found to be. It is only a first guess."""
_MOVES: tuple[dict[int, str], ...] = ({}, {})
"""For each seat, the actions that have one name in every position: not castling, nor those that are
a promotion when a pawn makes them."""
_FIRST_CASTLING = 4672


class ChessState(State):
    """It is also a `referee.table.arbiter.EngineState`."""

    def __init__(self, game: "Chess", fen: str) -> None:
        self._game, self._is_960 = game, game.options["chess960"]
        self._state = game.spiel.new_initial_state(fen)
        self.start_fen = str(self._state)
        start = "startpos" if self.start_fen == START else f"fen {self.start_fen}"
        self._uci, self._separator = start, " moves "
        self._stopped = ""
        self._to_move = int(" b " in self.start_fen)
        self._settle()

    @property
    def ending(self) -> str:
        state = self._state
        if self.acting or self._stopped:
            return self._stopped
        if not state.board().has_legal_moves():
            return "checkmate" if any(state.returns()) else "stalemate"
        if state.is_repetition_draw():
            return "repetition"
        return "fifty moves" if self.counters()[0] >= _PLIES_TO_DRAW else "insufficient material"

    def legal(self, seat: int) -> list[int]:
        return self._legal

    def apply(self, seat: int, action: int) -> None:
        self._uci += self._separator + self._as_uci(action)
        self._separator, self._to_move = " ", 1 - seat
        self._state.apply_action(action)
        self._settle()

    def stop(self, ending: str) -> None:
        self._stopped, self.acting = ending, ()

    def scores(self) -> list[float]:
        if self._stopped:
            score = STOPS[self._stopped]
            return [score if seat == self._to_move else 0.0 - score for seat in (0, 1)]
        return list(reversed(self._state.returns()))

    def observation(self, seat: int) -> bytes:
        return str(self._state).encode()

    def tensor(self, seat: int) -> Any:
        return self._state.observation_tensor(1 - seat)

    def _full_state(self) -> str:
        return str(pyspiel.serialize_game_and_state(self._game.spiel, self._state))

    def action_name(self, seat: int, action: int) -> str:
        return self._state.action_to_string(1 - seat, action)  # type: ignore[no-any-return]

    def uci_position(self) -> bytes:
        return self._uci.encode()

    def read_uci(self, move: str) -> int | None:
        known, move = _ACTIONS[self._to_move], move.lower()
        if (action := known.get(move, -1)) in self._legal and self._as_uci(action) == move:
            return action
        legal = {self._as_uci(action): action for action in self._legal}
        known.update(legal)
        return legal.get(move)

    def counters(self) -> tuple[int, int]:
        *_, quiet_plies, number = str(self._state).split()
        return int(quiet_plies), int(number)

    def picture(self, seat: int | None) -> str:
        names = {a: self.action_name(seat, a) for a in self._legal} if seat in self.acting else {}
        return paint(self._state, None if seat is None else 1 - seat, names, ("White", "Black"))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._state = self._state.clone()
        return twin

    def _as_uci(self, action: int) -> str:
        """Each call into OpenSpiel costs as much as a move, so the answers are kept."""
        lasting = _MOVES[self._to_move]
        if (move := lasting.get(action) or self._moves.get(action)) is None:
            board = self._state.board()
            found = pyspiel.chess.action_to_move(action, board)
            move = self._moves[action] = found.to_lan(self._is_960, board)
            if action < _FIRST_CASTLING and move[1:4:2] not in ("78", "21"):
                lasting[action] = move
        return move

    def _settle(self) -> None:
        self._legal: list[int] = self._state.legal_actions()
        self._moves: dict[int, str] = {}
        self.acting = (self._to_move,) if self._legal else ()


class Chess(Game):
    name = "chess"
    about = "Chess, for UCI engines and any other bot. White is seat 0."
    seat_range = range(2, 3)
    option_list = (Option("chess960", False, bool, "Shuffle the back rank."),)
    view = ChessView
    forced_is_secret = False
    _shows_state = _has_engines = True

    def __init__(self, seats: int, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(seats, options)
        self.spiel = pyspiel.load_game("chess", self.options)
        self.rules = rules_of("chess", seats, self.options)

    def tensor_spec(self, seat: int) -> TensorSpec:
        spiel = self.spiel
        return TensorSpec(tuple(spiel.observation_tensor_shape()), spiel.num_distinct_actions())

    def start(self, chance: Chance) -> ChessState:
        if not self.options["chess960"]:
            return ChessState(self, START)
        return ChessState(self, _starts_of_960()[chance.pick(_starts_of_960())])

    def start_at(self, chance: Chance, position: str) -> ChessState:
        """`position` is a FEN. Raises RulesError."""
        return ChessState(self, read_position(position, self.options["chess960"]))


@cache
def _starts_of_960() -> Sequence[str]:
    root = pyspiel.load_game("chess", {"chess960": True}).new_initial_state()
    return [str(root.child(action)) for action in root.legal_actions()]
