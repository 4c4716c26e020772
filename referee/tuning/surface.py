"""A smooth estimate of a bot's strength at every setting: a Gaussian process.

It learns only from differences, since two settings on the same cards are far less noisy than one.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from referee.ratings.fit import Floats
from referee.tuning.space import Space

_WIDTHS = (0.15, 0.3, 0.6, 1.2)
"""The distances over which strength may change, as parts of a range. The likeliest is taken."""
_HEIGHTS = np.geomspace(0.01, 1, 9)
_CANDIDATES = 300
_CLIMBS = 3
_CONTRAST = 3
"""How much a rival is preferred for being unlike. A pair of near twins teaches little."""


class Differences(NamedTuple):
    """A row for each pair of points that have been compared."""

    first: Floats
    second: Floats
    means: Floats
    """The first's share of its meetings, less the second's."""
    variances: Floats


class Surface:
    def __init__(self, space: Space, seen: Differences) -> None:
        self._space, self._seen = space, seen
        likeliest = -np.inf
        for width in _WIDTHS:
            between = self._to_pairs(seen.first, width) - self._to_pairs(seen.second, width)
            for height in _HEIGHTS:
                covariance = height**2 * between + np.diag(seen.variances)
                weights = np.linalg.solve(covariance, seen.means)
                likelihood = -weights @ seen.means - np.linalg.slogdet(covariance)[1]
                if likelihood > likeliest:
                    likeliest, self._width, self._height = likelihood, width, float(height)
                    self._covariance, self._weights = covariance, weights

    def mean(self, points: Floats) -> Floats:
        """Strength at each point, as a share of meetings, up to a constant."""
        return np.asarray(self._height**2 * self._to_pairs(points, self._width) @ self._weights)

    def peak(self) -> Floats:
        """The strongest point, by climbing one parameter at a time from the best that was tried."""
        tried = np.vstack([self._seen.first, self._seen.second])
        best = tried[self.mean(tried).argmax()]
        for _, axis in product(range(_CLIMBS), range(len(best))):
            line = np.tile(best, (102, 1))
            line[1:, axis] = np.linspace(0, 1, 101)
            line = self._space.snapped(line)
            best = line[self.mean(line).argmax()]
        return np.asarray(best)

    def contenders(self, pairs: int, draw: np.random.Generator) -> Floats:
        """Pairs of points to compare: the peaks of surfaces that the results leave possible."""
        best = self.peak()
        shape = (_CANDIDATES, len(best))
        near = best + draw.normal(size=shape) * draw.uniform(0.05, 0.5, (_CANDIDATES, 1))
        near = np.where(self._space.unordered, best, near)
        anew = draw.random(shape) < draw.random((_CANDIDATES, 1)) ** 2
        points = np.unique(self._space.snapped(np.where(anew, draw.random(shape), near)), axis=0)

        scale = self._height**2
        linked = scale * self._to_pairs(points, self._width)
        covariance = scale * self._kernel(points, points, self._width)
        covariance -= linked @ np.linalg.solve(self._covariance, linked.T)
        root = np.linalg.cholesky(covariance + 1e-6 * scale * np.eye(len(points)))
        possible = self.mean(points) + draw.normal(size=(2 * pairs, len(points))) @ root.T
        first = possible[:pairs].argmax(axis=1)
        spread = covariance.diagonal() + covariance.diagonal()[first, None] - 2 * covariance[first]
        rivals = possible[pairs:] + _CONTRAST * np.sqrt(np.maximum(spread, 0))
        rivals[np.arange(pairs), first] = -np.inf
        return np.stack([points[first], points[rivals.argmax(axis=1)]], axis=1)

    def _to_pairs(self, points: Floats, width: float) -> Floats:
        seen = self._seen
        return self._kernel(points, seen.first, width) - self._kernel(points, seen.second, width)

    def _kernel(self, left: Floats, right: Floats, width: float) -> Floats:
        """Half is each parameter's own effect, which few matches can show, and half is joint."""
        alone, together = np.zeros((2, len(left), len(right)))
        for ours, theirs, unordered in zip(left.T, right.T, self._space.unordered, strict=True):
            gaps = np.subtract.outer(ours, theirs)
            distance = 0.5 * (np.abs(gaps) > 1e-9) if unordered else (gaps / width) ** 2 / 2
            alone += np.exp(-distance)
            together += distance
        count = left.shape[1]
        return np.asarray((alone / count + np.exp(-together / max(count / 3, 1))) / 2)
