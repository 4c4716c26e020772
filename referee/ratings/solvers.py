"""The linear algebra of the fit, and the exact way to do it, for fields of a few hundred."""

import math
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ELO = 400 / math.log(10)
"""Elo points to one unit of strength."""
PRIOR_SPREAD = 600 / ELO
"""The standard deviation of the prior, which keeps an unbeaten or winless version finite."""
PRECISION = PRIOR_SPREAD**-2


class Solver(Protocol):
    """Made for the `sides` of the pairs that have met, and the connected `groups` of versions."""

    tolerance: float
    """The fit ends with a step that is shorter than this."""

    def prior(self, strengths: Floats) -> Floats:
        """The slope of the prior's cost."""

    def weigh(self, weights: Floats) -> None:
        """Sets the curvature, from that of each pair."""

    def solve(self, slope: Floats) -> Floats:
        """The step that would undo this slope."""

    def influence(self, surprises: Floats, floor: float) -> Floats:
        """A square root of the covariance, when each version's scatter is `floor` more."""

    def add_up(self, versions: NDArray[np.intp], values: NDArray[Any]) -> Floats:
        """For each version up to the highest, the sum of its rows of `values`."""


class DenseSolver:
    """Its time is cubic in the number of versions."""

    tolerance = 1e-6

    def __init__(self, sides: NDArray[np.intp], groups: NDArray[np.intp]) -> None:
        self._sides, self._groups = sides, groups
        self._curvature = np.zeros((len(groups), len(groups)))

    def prior(self, strengths: Floats) -> Floats:
        return PRECISION * strengths

    def weigh(self, weights: Floats) -> None:
        first, second = self._sides.T
        curvature = self._curvature = np.zeros_like(self._curvature)
        curvature[first, second] = curvature[second, first] = -weights
        np.fill_diagonal(curvature, PRECISION - curvature.sum(axis=1))

    def solve(self, slope: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self._curvature, slope), np.float64)

    def influence(self, surprises: Floats, floor: float) -> Floats:
        together = self._groups[:, None] == self._groups
        inverse = np.linalg.inv(self._curvature) - together / together.sum(axis=1) / PRECISION
        return np.hstack([inverse @ surprises, math.sqrt(floor) * inverse])

    def add_up(self, versions: NDArray[np.intp], values: NDArray[Any]) -> Floats:
        width = values.shape[1]
        cells = (versions[:, None] * width + np.arange(width)).ravel()
        return np.asarray(np.bincount(cells, values.ravel()), np.float64).reshape(-1, width)
