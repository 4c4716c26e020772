"""What one seat was asked in a recorded match, and what it did."""

from typing import NamedTuple

from croupier.game import Game
from croupier.view import Action
from referee.table.runner import Turn
from referee.table.turn import is_decision
from referee.table.verify import Record, RecordedFault, VerifiedMatch


class Decision(NamedTuple):
    move: int
    """How many moves the match had seen."""
    turn: Turn
    legal: tuple[Action, ...]
    position: str
    played: Action | str
    fault: RecordedFault | None
    """If the seat forfeited here. The move was then the referee's, and so were its later ones."""

    def named(self, choice: int | str) -> Action | str:
        return choice if isinstance(choice, str) else self.legal[self.legal.index(choice)]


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
        if played is not None and is_decision(legal := runner.legal(state, seat)):
            turn = runner.turn(state, seat, legal)
            for refused in record.refusals if isinstance(played, str) else ():
                if (refused.move, refused.seat) == (made, seat):
                    position = runner.describe(view, [turn])
                    decisions.append(Decision(made, turn, (), position, refused.action, None))
                    turn = turn.again(refused.reason)
            actions, position = runner.actions(turn), runner.describe(view, [turn])
            failed = fault if fault and fault.move <= made else None
            action = played if isinstance(played, str) else actions[actions.index(played)]
            decisions.append(Decision(made, turn, actions, position, action, failed))
            if failed:
                break
        made += len(step)
    return decisions
