"""What one seat was asked in a recorded match, and what it did."""

from typing import NamedTuple

from croupier.game import Game
from croupier.view import Action
from referee.table.runner import Turn
from referee.table.verify import Record, RecordedFault, VerifiedMatch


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
    replay = VerifiedMatch(record, game)
    fault = next((fault for fault in record.faults if fault.seat == seat), None)
    runner, state = replay.runner, replay.state
    view = runner.view(seat)
    decisions = []
    made = 0
    for step in replay:
        played = dict(step).get(seat)
        if played is not None and len(legal := runner.legal(state, seat)) > 1:
            turn = runner.turn(state, seat, legal)
            actions, position = runner.actions(turn), runner.describe(view, [turn])
            failed = fault if fault and fault.move <= made else None
            action = actions[actions.index(played)]
            decisions.append(Decision(made, turn, actions, position, action, failed))
            if failed:
                break
        made += len(step)
    return decisions
