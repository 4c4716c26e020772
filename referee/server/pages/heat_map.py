"""Who finishes above whom, as a map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from referee.ratings.tally import Tally

_SHADES = np.array([20, 32, 40, 45, 48.5, 51.5, 55, 60, 68, 80])
"""Where each shade ends. Card games are mostly luck, so the steps are finest near a half."""


class Cell(NamedTuple):
    percent: int
    shade: int
    meetings: int


class Grid(NamedTuple):
    columns: list[tuple[int, str]]
    """Each one's number, from 1, and name."""
    rows: list[tuple[int, str, list[Cell | None]]]


class HeatMap:
    def __init__(self, tally: Tally, versions: Sequence[int], names: Sequence[str]) -> None:
        self._names = names
        size = len(versions)
        pairs = tally.pairs()
        places = np.full(max([*versions, pairs.versions.max(initial=0)]) + 1, -1)
        places[list(versions)] = np.arange(size)
        shown = (places[pairs.versions] >= 0).all(axis=1)
        first, second = places[pairs.versions[shown]].T
        above, level, below = pairs.results[shown].T
        points = np.zeros((size, size))
        points[first, second], points[second, first] = above + level / 2, below + level / 2
        self._meetings = points + points.T
        self._percents = 100 * points / np.maximum(self._meetings, 1)
        self._shades = np.where(self._meetings, _SHADES.searchsorted(self._percents), -1)

    def grid(self, size: int, top: int = 0, left: int = 0) -> Grid:
        """A square of the map, with its figures."""
        places = range(len(self._names))
        across = places[left : left + size]
        return Grid(
            [(column + 1, self._names[column]) for column in across],
            [
                (row + 1, self._names[row], [self._cell(row, column) for column in across])
                for row in places[top : top + size]
            ],
        )

    def overview(self) -> list[tuple[int, str]]:
        """For each shade, an SVG path with a stroke for each run of cells that have it."""
        shades = self._shades
        begins = np.ones(shades.shape, np.bool_)
        begins[:, 1:] = shades[:, 1:] != shades[:, :-1]
        starts = np.flatnonzero(begins)
        rows, columns = np.divmod(starts, len(shades))
        runs = np.stack([columns, rows, np.diff(starts, append=shades.size)], axis=1)
        paths = []
        for shade in range(len(_SHADES) + 1):
            own = runs[shades.ravel()[starts] == shade]
            paths.append((shade, "M%d %dh%d" * len(own) % tuple(own.ravel().tolist())))
        return paths

    def _cell(self, row: int, column: int) -> Cell | None:
        if not (meetings := int(self._meetings[row, column])):
            return None
        return Cell(round(self._percents[row, column]), self._shades[row, column], meetings)
