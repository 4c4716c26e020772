"""Tries each promising action in many drawn states, and takes the one that does best on average.

The param `rollouts` is how many tries a decision gets, if the clock allows.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from time import monotonic
from typing import Any

from croupier import TAKE, Action, Bot, Card, CommitView, SchwellerView, run
from croupier.cards import PACK
from croupier.games.commit import run_from
from croupier.games.schweller import penalty
from croupier.search import DrawnState, draw_states

RESERVE = 0.5
"""Seconds of the clock that are not spent."""


class MonteCarlo(Bot):
    plan: "Plan"

    def on_start(self, view: SchwellerView | CommitView) -> None:
        self.plan = SchwellerPlan(view) if isinstance(view, SchwellerView) else CommitPlan(view)

    def act(self, view: SchwellerView | CommitView) -> Action:
        # Time above the reserve is spent by degrees. Below it, the clock gains more than it loses.
        spare = max(0.0, view.time_left - RESERVE)
        stop = monotonic() + min(view.per_move / 2 + spare / 8, view.time_left / 4)
        totals = dict.fromkeys(self.plan.candidates(view), 0.0)
        draws = self.params.get("rollouts", self.plan.rollouts) // len(totals)
        states = draw_states(view, last_deal=True, trust_takes=True)
        while len(totals) > 1 and draws > 0 and monotonic() < stop:
            draws -= 1
            # Every action meets the same cards, so luck mostly cancels out.
            state = next(states)
            for action in totals:
                trial = state.copy()
                trial.apply(view.seat, action)
                totals[action] += self.plan.play_on(trial, view.seat)
        return max(totals, key=totals.__getitem__)


class Plan(ABC):
    """What the search needs to know about a game."""

    rollouts: int

    @abstractmethod
    def candidates(self, view: Any) -> Sequence[Action]:
        """The actions worth trying. The first is played if there is no time to try any."""

    @abstractmethod
    def play_on(self, state: DrawnState, seat: int) -> float:
        """Plays every seat by a rule of thumb, and says how well that went for this one."""


class SchwellerPlan(Plan):
    rollouts = 60
    horizon = 8
    """Moves to play before stopping at a lead. A whole deal would add more noise than sense."""

    def __init__(self, view: SchwellerView) -> None:
        self.penalty = [penalty(card, view.options["ace_points"]) for card in PACK]
        self.cost = [self.penalty[card] + card.rank / 100 for card in PACK].__getitem__

    def candidates(self, view: SchwellerView) -> Sequence[Action]:
        if view.trick:
            return [max(view.legal[:-1], key=self.cost), view.legal[-2]]
        dearest = {card.suit: card for card in sorted(view.hand, key=self.cost)}
        return sorted(dearest.values(), key=self.cost, reverse=True)

    def play_on(self, state: DrawnState, seat: int) -> float:
        moves = 0
        while state.acting:
            legal = state.legal(state.acting[0])
            if legal[-1] == TAKE:
                legal = legal[:-1] or legal
            elif moves >= self.horizon:
                break
            state.apply(state.acting[0], max(legal, key=self.cost) if len(legal) > 1 else legal[0])
            moves += 1
        hands = [state.hand(each) for each in range(state.seats)]
        charges: list[float] = [sum(map(self.penalty.__getitem__, hand)) for hand in hands]
        if state.acting:
            # The deal goes on, so guess the charges. The weights were fitted to the samples' play.
            suits = [{card // 13 for card in hand} for hand in hands]
            for each, hand in enumerate(hands):
                exposed = len(suits[each - 1] - suits[each])
                charges[each] = charges[each] / 4 + len(hand) + 2 * exposed
            charges[state.acting[0]] -= 2.5
        return sum(charges) / state.seats - charges[seat]


class CommitPlan(Plan):
    rollouts = 400

    def __init__(self, view: CommitView) -> None:
        self.runs = [run_from(card, (), view.options["ace"]) for card in PACK]
        self.height = [card.rank % 14 for card in PACK].__getitem__  # An ace is lowest.

    def candidates(self, view: CommitView) -> Sequence[Card]:
        return sorted(view.hand, key=self.height)

    def play_on(self, state: DrawnState, seat: int) -> float:
        while state.acting:
            legal = state.legal(state.acting[0])
            state.apply(state.acting[0], self.lead(state, legal) if len(legal) > 1 else legal[0])
        return state.scores()[seat]

    def lead(self, state: DrawnState, hand: Sequence[int]) -> int:
        """The lowest card whose run comes back to this hand, or else the lowest of all."""
        held = b"".join(map(state.hand, range(state.seats)))
        leads = sorted(hand, key=self.height)
        for lead in leads:
            for card in self.runs[lead]:
                if card not in held:
                    break
                last = card
            if last in hand:
                return lead
        return leads[0]


if __name__ == "__main__":
    run(MonteCarlo)
