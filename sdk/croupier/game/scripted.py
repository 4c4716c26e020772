"""Plays a match from a script, and notes all that each seat is sent."""

import random
from collections.abc import Sequence
from typing import Any

from croupier.game import Game, RandomChance, Script, State


class OffScript(Exception):
    """A script cannot be played."""


class ScriptedChance:
    """Gives the draws of a script, then random ones. `drawn` is all that it has given."""

    def __init__(self, draws: Sequence[Any] = (), seed: int = 0) -> None:
        self._draws = draws
        self._seed = seed
        self.drawn: tuple[Any, ...] = ()

    def pick(self, names: Sequence[str], weights: Sequence[float] | None = None) -> int:
        if not names or len(set(names)) < len(names):
            raise ValueError(f"pick needs outcomes with different names, got {names}")
        index: int = self._next(self._spare().pick(names, weights))
        if index not in range(len(names)) or (weights is not None and weights[index] <= 0):
            raise OffScript(f"{index!r} cannot be picked from {names}")
        return index

    def shuffle(self, count: int) -> Sequence[int]:
        order = self._next(self._spare().shuffle(count))
        if not isinstance(order, Sequence) or sorted(order) != list(range(count)):
            raise OffScript(f"{order!r} is not a shuffle of {count}")
        return list(order)

    def _spare(self) -> RandomChance:
        return RandomChance(random.Random(self._seed + len(self.drawn)))

    def _next(self, spare: Any) -> Any:
        at = len(self.drawn)
        self.drawn += (self._draws[at] if at < len(self._draws) else spare,)
        return self.drawn[-1]


def random_moves(state: State, rng: random.Random) -> list[tuple[int, int]]:
    return [(seat, rng.choice(state.legal(seat))) for seat in state.acting]


class ScriptedMatch:
    """A match played from a script by the game's own code, with all that each seat is sent."""

    def __init__(self, game: Game, script: Script, seed: int = 0) -> None:
        self.game = game
        self.chance = ScriptedChance(script.draws, seed)
        self.state = game.start(self.chance)
        self.sent: list[list[str]] = [[] for _ in range(game.seats)]
        self.moves: list[tuple[int, int]] = []
        self._note()
        self.follow(script.moves)

    def follow(self, moves: Sequence[tuple[int, int]]) -> None:
        at = 0
        while at < len(moves):
            acting = tuple(self.state.acting)
            step = moves[at : at + len(acting)]
            if not acting or tuple(seat for seat, _ in step) != acting:
                raise OffScript(f"seats {acting} are to act")
            for seat, action in step:
                legal = self.state.legal(seat)
                if action not in legal:
                    raise OffScript(f"seat {seat} cannot play {action}")
                if len(legal) == 1 and not self.game.forced_is_secret:
                    # The referee does not wait for such a move, and the others can tell.
                    for sent in self.sent:
                        sent.append("the sign of a forced move")
            for seat, action in step:
                self.sent[seat].append(f"its own move {action}")
                self.state.apply(seat, action)
            self.moves += step
            at += len(step)
            self._note()

    def wander(self, rng: random.Random, steps: int) -> None:
        for _ in range(steps):
            self.follow(random_moves(self.state, rng))

    def story(self, seat: int) -> list[str]:
        """What the seat has been sent, and then what it could be shown now."""
        self.sent[seat].append(self._shown(seat))
        return self.sent[seat]

    def _shown(self, seat: int) -> str:
        if self.game.actions:
            return f"the events {list(self.state.events(seat))}"
        return f"the observation {self.state.observation(seat)!r}"

    def _note(self) -> None:
        state = self.state
        for seat in state.acting:
            legal = {action: state.action_name(seat, action) for action in state.legal(seat)}
            self.sent[seat] += [self._shown(seat), f"the legal actions {legal}"]
        if not state.acting:
            for seat, sent in enumerate(self.sent):
                sent += [self._shown(seat), f"the scores {list(state.scores())}"]
