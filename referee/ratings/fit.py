"""A Bradley-Terry fit to who finished above whom, and how far it can be trusted.

Strengths are in natural units: a lead of `x` finishes above with odds `exp(x)`.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.ratings.tally import BUCKETS, Tally

ELO = 400 / math.log(10)
"""Elo points to one unit of strength."""
PRIOR_SPREAD = 600 / ELO
"""The standard deviation of the prior, which keeps an unbeaten or winless version finite."""
NORMAL_95 = 1.959964

_PRECISION = PRIOR_SPREAD**-2
_PAIRS_AT_ONCE = 16_384

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Fit:
    """Holds the versions that have met another, in order of id."""

    versions: NDArray[np.int64]
    groups: NDArray[np.intp]
    """Equal for versions that a chain of meetings connects. Each group's mean strength is 0."""
    strengths: Floats
    covariance: Floats
    """Meaningful only for differences within a group."""
    samples: Floats
    """How many buckets, in effect, the variance of each version is estimated from."""


def fit(tally: Tally, left_out: Collection[int] = ()) -> Fit:
    pairs = tally.pairs()
    kept = ~np.isin(pairs.versions, list(left_out)).any(axis=1)
    versions, sides = np.unique(pairs.versions[kept], return_inverse=True)
    sides = sides.reshape(-1, 2)
    strengths, curvature = _maximise(len(versions), sides, pairs.results[kept])
    surprises, meetings = _by_bucket(tally, pairs.rows[kept], sides, strengths)

    samples = meetings.sum(axis=1) ** 2 / (meetings**2).sum(axis=1)
    # The fit has absorbed one bucket's worth of each version's surprise.
    surprises *= np.sqrt(samples / np.maximum(samples - 1, 1))[:, None]
    # A version that always wins shows no scatter, so all get that of one wholly uncertain match.
    floor = _PRECISION + ((tally.seats - 1) / 2) ** 2

    # Pairs from one set are correlated, so the scatter is measured across buckets: a sandwich.
    groups = _groups(len(versions), sides)
    together = groups[:, None] == groups
    inverse = np.linalg.inv(curvature) - together / together.sum(axis=1) / _PRECISION
    influence = inverse @ surprises
    covariance = influence @ influence.T + floor * inverse @ inverse
    return Fit(versions, groups, strengths, covariance, samples)


def chance_above(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead / 2)) / 2)


def _maximise(
    size: int, sides: NDArray[np.intp], results: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    """The likeliest strengths and the curvature there, by Newton's method with step halving."""
    first, second = sides.T
    met = results.sum(axis=1)
    won = results[:, 0] + results[:, 1] / 2

    def cost(strengths: Floats) -> float:
        lead = strengths[first] - strengths[second]
        misfit = won @ np.logaddexp(0, -lead) + (met - won) @ np.logaddexp(0, lead)
        return float(misfit + _PRECISION * strengths @ strengths / 2)

    strengths, curvature = np.zeros(size), np.zeros((size, size))
    for _ in range(100):
        chance = chance_above(strengths[first] - strengths[second])
        surprise = won - met * chance
        slope = np.bincount(first, surprise, size) - np.bincount(second, surprise, size)
        curvature = np.zeros((size, size))
        curvature[first, second] = curvature[second, first] = -met * chance * (1 - chance)
        curvature[np.diag_indices(size)] = _PRECISION - curvature.sum(axis=1)
        step = np.linalg.solve(curvature, slope - _PRECISION * strengths)
        # Short steps are safe, and too fine for the cost to judge.
        while np.abs(step).max(initial=0) > 0.1 and cost(strengths + step) > cost(strengths):
            step /= 2
        strengths = strengths + step
        if np.abs(step).max(initial=0) < 1e-6:
            break
    return strengths, curvature


def _by_bucket(
    tally: Tally, rows: NDArray[np.intp], sides: NDArray[np.intp], strengths: Floats
) -> tuple[Floats, Floats]:
    """For each version and bucket: wins beyond those that the fit expects, and meetings."""
    surprises, meetings = np.zeros((2, len(strengths) * BUCKETS))
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        first, second = sides[part].T
        wins = tally.points[rows[part]] / 2
        met = wins[:, 0] + wins[:, 1]
        surprise = wins[:, 0] - met * chance_above(strengths[first] - strengths[second])[:, None]
        for side, sign in ((first, 1), (second, -1)):
            cells = (side[:, None] * BUCKETS + np.arange(BUCKETS)).ravel()
            surprises += sign * np.bincount(cells, surprise.ravel(), len(surprises))
            meetings += np.bincount(cells, met.ravel(), len(meetings))
    return surprises.reshape(-1, BUCKETS), meetings.reshape(-1, BUCKETS)


def _groups(size: int, sides: NDArray[np.intp]) -> NDArray[np.intp]:
    """The lowest index that each version is connected to."""
    groups = np.arange(size)
    while (groups[sides[:, 0]] != groups[sides[:, 1]]).any():
        lowest = groups[sides].min(axis=1)
        for side in sides.T:
            np.minimum.at(groups, side, lowest)
        groups = groups[groups]
    return groups
