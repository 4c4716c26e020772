"""A record as the steps that a replay goes through: one deal of it, or all of another game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from croupier.cards import Card
from croupier.game import Game
from referee.model.errors import BadInputError
from referee.server.pages.card_scenes import (
    SceneBuilder,
    faces,
    is_card_game,
    seat_names,
    split_deals,
)
from referee.table.verify import Record, VerifiedMatch


@dataclass(frozen=True)
class ReplaySteps:
    steps: list[dict[str, Any]]
    """The start, and then one for each move."""
    forfeits: list[dict[str, int]]
    """Each forfeited `seat`, and the `move` at which it failed, counted from the first step."""
    cards: bool = False
    deal: int = 1
    deals: int = 1
    aside: str = ""

    @property
    def any_shown(self) -> bool:
        return self.cards and any(any(step["shown"]) for step in self.steps)


def deal_of(record: Record, move: int) -> int:
    """The deal, from 1, in which a match's move was made."""
    for number, deal in enumerate(record.deals or (), 1):
        if (move := move - len(deal.moves)) < 0:
            return number
    return 1


def steps_of(record: Record, game: Game, deal: int) -> ReplaySteps:
    """The record is refereed afresh, so that what is shown is what the rules give."""
    if is_card_game(game):
        return _card_steps(record, game, deal)
    return ReplaySteps(_text_steps(record, game), _forfeits(record, 0))


def _card_steps(record: Record, game: Game, deal: int) -> ReplaySteps:
    deals, names = record.deals or [], seat_names(record.seats)
    if not 1 <= deal <= len(deals):
        raise BadInputError(f"This match has deals 1 to {len(deals)}, but not {deal}.")
    replay = VerifiedMatch(record, game)
    for _ in replay:
        pass
    by_seat = []
    for seat in range(game.seats):
        events = split_deals(replay.runner.shown(replay.state, seat))
        witness = SceneBuilder(game, seat, names, earlier=b"".join(events[: deal - 1]))
        by_seat.append(witness.see(events[deal - 1]))
    steps = [
        vars(scenes[0]) | {"hands": [scene.hands[seat] for seat, scene in enumerate(scenes)]}
        for scenes in zip(*by_seat, strict=True)
    ]
    forfeits = _forfeits(record, sum(len(earlier.moves) for earlier in deals[: deal - 1]))
    aside = faces(sorted(map(Card, deals[deal - 1].aside)))
    return ReplaySteps(steps, forfeits, cards=True, deal=deal, deals=len(deals), aside=aside)


def _text_steps(record: Record, game: Game) -> list[dict[str, Any]]:
    names, replay = seat_names(record.seats), VerifiedMatch(record, game)
    runner, state = replay.runner, replay.state
    views = [runner.view(seat) for seat in range(game.seats)]
    steps = [{"says": "The match began.", "position": _by_seat(names, range(game.seats), "seat")}]
    for step in replay:
        for seat, action in step:
            turn = runner.turn(state, seat, runner.legal(state, seat))
            says = f"{names[seat]}: {runner.names(state, seat, [action])[0]}"
            position = runner.describe(views[seat], [turn])
            steps.append({"says": says, "position": f"Before this move it saw:\n{position}"})
    steps[-1]["position"] += f"\n\n{_by_seat(names, runner.scores(state), 'scored')}"
    return steps


def _by_seat(names: Sequence[str], figures: Sequence[float], what: str) -> str:
    return "\n".join(f"{name}: {what} {n:g}" for name, n in zip(names, figures, strict=True))


def _forfeits(record: Record, earlier_moves: int) -> list[dict[str, int]]:
    return [{"seat": fault.seat, "move": fault.move - earlier_moves} for fault in record.faults]
