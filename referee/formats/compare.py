"""A new version and an old one play the same cards from the same seats, until a test knows.

In a set, each row of the new version is followed by the same row with the old one in its seat.
Two seats and no opponents is a duel: a set is the two of them, one way round and then the other.
"""

from collections.abc import Sequence

import numpy as np

from referee.formats.contract import Format, Pause, Situation
from referee.formats.lots import Lots
from referee.formats.tables import facing
from referee.model.match import Plan, Scheduled
from referee.model.result import Outcomes
from referee.ratings.sequential import Evidence, Hypotheses, Sprt, Verdict

_FEWEST_SETS, _MOST_ROWS = 32, 20_000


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
        seats, duel = situation.seats, self._is_duel(situation)
        rotations = 1 if duel else situation.per_set
        per_set = 2 * rotations
        start = sum(plan.size // plan.per_set for plan in situation.schedule)
        most = min(max(start // 4, _FEWEST_SETS), _MOST_ROWS // per_set)
        numbers = start + np.arange(situation.sets_left(most, per_set))
        if not len(numbers):
            return Pause.DONE

        others = [version for version in self._against if version in situation.field]
        lots = Lots(situation.secret).about("compare")
        tables, cohorts, _ = facing([self._new], 1, others, seats, lots, numbers)
        new_arm = tables[:, (np.arange(seats) + np.arange(rotations)[:, None]) % seats]
        old_arm = new_arm[..., ::-1] if duel else np.where(new_arm == self._new, self._old, new_arm)
        lineups = np.stack([new_arm, old_arm], axis=2).reshape(-1, seats)
        return Plan(lineups.astype(np.int32), per_set, cohorts.astype(np.int32).repeat(per_set))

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

        # By set, rotation, arm and seat.
        shape = (-1, plan.per_set // 2, 2, outcomes.lineups.shape[1])
        lineups = outcomes.lineups[rows].reshape(shape)
        ranks = outcomes.ranks[rows].reshape(shape).astype(np.int16)
        if not duel:
            lineups = lineups[:, :, :1]
        own = (ranks * (lineups == self._new)).sum(axis=3, keepdims=True)
        above = (1 + np.sign(ranks - own)) / 2
        facing_each = lineups[..., None] == self._against
        wins = (above[..., None] * facing_each).sum(axis=(1, 3))
        met = facing_each.sum(axis=(1, 2, 3)).astype(np.float64)
        if duel:
            # Both rows are the new version's. The old one would score half against itself.
            self._test.add(wins.sum(axis=1), met / 2, met, plan.per_set)
        else:
            self._test.add(wins[:, 0], wins[:, 1], met, plan.per_set // 2)
