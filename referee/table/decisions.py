"""What one seat was asked in a recorded match, and what it did."""

from typing import NamedTuple

from croupier.game import Game
from croupier.view import Action
from referee.table.table import Turn, turn_of
from referee.table.verify import Record, RecordedFault, Replay


class Decision(NamedTuple):
    move: int
    """How many moves the match had seen."""
    turn: Turn
    legal: tuple[Action, ...]
    position: str
    played: Action
    fault: RecordedFault | None
    """If the seat forfeited here. The move was then the referee's, and so were its later ones."""


def decisions_of(record: Record, game: Game, seat: int) -> list[Decision]:
    """Raises WrongRecordError."""
    replay = Replay(record, game)
    fault = next((fault for fault in record.faults if fault.seat == seat), None)
    view = game.view(seat, game.seats, game.options)
    decisions = []
    made = 0
    for step in replay:
        played = dict(step).get(seat)
        if played is not None and len(replay.state.legal(seat)) > 1:
            turn = turn_of(game, replay.state, seat)
            if game.actions:
                view.unread += turn.shown
                view.legal = tuple(game.actions[action] for action in turn.legal)
            else:
                view.observation = turn.shown
                view.legal = tuple(map(Action, turn.legal, turn.names))
            failed = fault if fault and fault.move <= made else None
            action = view.legal[view.legal.index(played)]
            turn = turn._replace(legal=list(turn.legal))
            decisions.append(Decision(made, turn, view.legal, str(view), action, failed))
            if failed:
                break
        made += len(step)
    return decisions
