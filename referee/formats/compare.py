"""A new version and an old one play the same cards from the same seats, until a test knows.

A set is a row with the new version, and the same row with the old one in its seat. That seat moves
round from set to set: rotating within a set would take a whole table of processes for each seat.
Two seats and no opponents is a duel: a set is the two of them, one way round and then the other.
"""

from collections.abc import Sequence

import numpy as np

from referee.formats.contract import Format, Pause, Situation
from referee.formats.seeded_random import SeededRandom
from referee.formats.tables import facing
from referee.model.match import Plan, Scheduled
from referee.model.result import Outcomes
from referee.ratings.sequential import Evidence, Hypotheses, Sprt, Verdict

_FEWEST_SETS, _MOST_SETS = 32, 10_000


class Compare(Format):
    """Serves one stage, since it reads each result once. A new instance resumes it."""

    def __init__(self, new: int, old: int, against: Sequence[int], hypotheses: Hypotheses) -> None:
        """Without opponents, the old version fills the other seats."""
        super().__init__()
        if new == old or new in against:
            raise ValueError("the new version needs an id of its own, even if it has the same code")
        self._new, self._old = new, old
        self._against = list(dict.fromkeys(against)) or [old]
        self._test = Sprt(hypotheses, len(self._against))
        self._plan, self._sets_read, self._played = 0, 0, 0

    def next(self, situation: Situation) -> Plan | Pause:
        if self.settled(situation):
            return Pause.DONE
        sizes = [plan.size // 2 for plan in situation.schedule]
        start, read = sum(sizes), sum(sizes[: self._plan])
        # Sets count in order, so playing far ahead would only hold up the one that is awaited.
        if start - read > _FEWEST_SETS + 2 * read:
            return Pause.WAIT
        most = min(max(start // 4, _FEWEST_SETS), _MOST_SETS)
        numbers = start + np.arange(situation.sets_left(most, 2))
        if not len(numbers):
            return Pause.DONE

        others = [version for version in self._against if version in situation.field]
        draws = SeededRandom(situation.secret).about("compare")
        new, cohorts, _ = facing([self._new], 1, others, situation.seats, draws, numbers)
        old = (
            new[:, ::-1] if self._is_duel(situation) else np.where(new == self._new, self._old, new)
        )
        lineups = np.stack([new, old], axis=1).reshape(-1, situation.seats)
        return Plan(lineups.astype(np.int32), 2, cohorts.astype(np.int32).repeat(2))

    def settled(self, situation: Situation) -> bool:
        self._read(situation)
        field = set(situation.field)
        playable = {self._new, self._old} <= field and not field.isdisjoint(self._against)
        return self._test.verdict != Verdict.UNDECIDED or not playable

    def evidence(self, situation: Situation) -> Evidence:
        self._read(situation)
        return self._test.evidence()

    def _is_duel(self, situation: Situation) -> bool:
        return situation.seats == 2 and self._against == [self._old]

    def _read(self, situation: Situation) -> None:
        """Feeds the test up to the first set that is pending, lest quick matches count first."""
        while self._plan < len(situation.schedule) and self._test.verdict == Verdict.UNDECIDED:
            plan = situation.schedule[self._plan]
            if plan.pending and plan.played == self._played:
                return
            self._feed(plan, situation.outcomes(plan), self._is_duel(situation))
            self._played = plan.played
            if plan.pending:
                return
            self._plan, self._sets_read, self._played = self._plan + 1, 0, 0

    def _feed(self, plan: Scheduled, outcomes: Outcomes, duel: bool) -> None:
        numbers = (outcomes.ids - plan.first_id) // plan.per_set
        whole = np.bincount(numbers, minlength=plan.size // plan.per_set) == plan.per_set
        if plan.pending:
            whole = np.logical_and.accumulate(whole)
        rows = whole[numbers] & (numbers >= self._sets_read)
        self._sets_read = int(whole.sum())

        # By set, arm and seat.
        shape = (-1, 2, outcomes.lineups.shape[1])
        lineups = outcomes.lineups[rows].reshape(shape)
        ranks = outcomes.ranks[rows].reshape(shape).astype(np.int16)
        if not duel:
            lineups = lineups[:, :1]
        own = (ranks * (lineups == self._new)).sum(axis=2, keepdims=True)
        above = (1 + np.sign(ranks - own)) / 2
        facing_each = lineups[..., None] == self._against
        wins = (above[..., None] * facing_each).sum(axis=2)
        met = facing_each.sum(axis=(1, 2)).astype(np.float64)
        if duel:
            # Both rows are the new version's. The old one would score half against itself.
            self._test.add(wins.sum(axis=1), met / 2, met, 2)
        else:
            self._test.add(wins[:, 0], wins[:, 1], met, 1)
