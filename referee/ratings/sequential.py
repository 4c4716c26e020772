"""A sequential probability ratio test of whether a new version is better than an old one.

A sample is a set: the new version's share of its meetings, less the old one's on the same cards.
Sets are independent whatever goes on inside them, so their mean is near normal at any table size.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from referee.model.errors import BadInputError
from referee.ratings.fit import ELO, NORMAL_95, Floats, chance_above

_FEWEST_SETS = 16
_WIDEST = 1000.0
_UNSEEN = 3
"""The variance is taken as if so many more matches had told the versions apart.

After a small change few matches do, and a run of equal sets must not pass for certainty.
"""


class Verdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not better"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Hypotheses:
    """A gain of `elo0` passes with chance `alpha`, and one of `elo1` fails with chance `beta`."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -_WIDEST <= self.elo0 < self.elo1 <= _WIDEST:
            raise BadInputError(
                f"elo0 must be less than elo1, and both within ±{_WIDEST:g}, "
                f"got {self.elo0:g} and {self.elo1:g}."
            )
        for name, chance in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < chance < 0.5:
                raise BadInputError(f"{name} must be above 0 and below 0.5, got {chance:g}.")

    @property
    def lower(self) -> float:
        """The log likelihood ratio at which the answer is "not better"."""
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        """The log likelihood ratio at which the answer is "better"."""
        return math.log((1 - self.beta) / self.alpha)


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    sets: int
    llr: float
    elo: float
    """The new version's gain. Stopping when the test knows biases it away from the middle."""
    low: float
    high: float
    alike: bool
    """No set has told the two apart."""


class Sprt:
    def __init__(self, hypotheses: Hypotheses, opponents: int) -> None:
        self.hypotheses = hypotheses
        self.verdict = Verdict.UNDECIDED
        self._llr = 0.0
        self._moments = np.zeros(3)
        """Of the samples: their count, sum, and sum of squares."""
        self._step = 1.0
        """The most that one match can move a sample."""
        self._against = np.zeros((3, opponents))
        """For each opponent: the new version's wins, the old one's, and the meetings of each."""

    def add(self, new: Floats, old: Floats, met: Floats, matches: int) -> None:
        """Takes the next sets of the schedule. Those after the verdict are ignored.

        Each array has a row for each set and a column for each opponent: how often the version
        finished above that opponent, ties counting half, and how often each version met it.
        The new version has `matches` matches in each set.
        """
        if self.verdict != Verdict.UNDECIDED or not len(met):
            return
        self._step = 1 / matches
        samples = (new - old).sum(axis=1) / met.sum(axis=1)
        moments = self._moments + (samples[:, None] ** np.arange(3)).cumsum(axis=0)
        against = self._against + np.stack([new, old, met], axis=1).cumsum(axis=0)
        sets, total, squares = moments.T
        test = self.hypotheses
        null, gain = _expected(against, test.elo0), _expected(against, test.elo1)
        llr = (gain - null) * (total - sets * (null + gain) / 2) / self._variance(moments)

        # Where no difference lies midway between the hypotheses, or the opponents never win, the
        # ratio stands still. By this many equal sets, even rare differences would have shown.
        patience = -math.log(test.beta) / math.tanh((test.elo1 - test.elo0) / ELO / 4)
        alike = (squares == 0) & (sets >= patience)
        known = (sets >= _FEWEST_SETS) & ((llr >= test.upper) | (llr <= test.lower) | alike)
        last = int(known.argmax()) if known.any() else -1
        self._moments, self._against, self._llr = moments[last], against[last], float(llr[last])
        if known.any():
            better = self._llr >= test.upper or (alike[last] and test.elo1 <= 0)
            self.verdict = Verdict.BETTER if better else Verdict.NOT_BETTER

    def evidence(self) -> Evidence:
        sets, total, squares = self._moments.tolist()
        if not sets:
            return Evidence(self.verdict, 0, 0.0, 0.0, -_WIDEST, _WIDEST, alike=False)
        margin = NORMAL_95 * math.sqrt(float(self._variance(self._moments)) / sets)
        gains = np.linspace(-_WIDEST, _WIDEST, 801)
        means = total / sets + np.array([0, -margin, margin])
        elo, low, high = np.interp(means, _expected(self._against, gains[:, None]), gains).tolist()
        return Evidence(self.verdict, int(sets), self._llr, elo, low, high, alike=squares == 0)

    def _variance(self, moments: Floats) -> Floats:
        sets, total, squares = moments.T
        scatter = squares - total**2 / sets + _UNSEEN * self._step**2
        return np.asarray(scatter / np.maximum(sets - 1, 1))


def _expected(against: Floats, elo: float | Floats) -> Floats:
    """The mean sample if the gain were `elo`: it shows less against opponents far from even."""
    wins, met = against[..., :2, :], against[..., 2:, :]
    lead = np.log((wins + 0.5) / (met - wins + 0.5)).mean(axis=-2)
    gaps = chance_above(lead + elo / ELO / 2) - chance_above(lead - elo / ELO / 2)
    return np.asarray((gaps * met[..., 0, :]).sum(axis=-1) / met.sum(axis=(-1, -2)))
