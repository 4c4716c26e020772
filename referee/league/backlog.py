"""Scheduled matches that no worker holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from referee.model.match import Match
from referee.store.schedule import Pending

_PROCESSES_TOGETHER = 32
"""A cohort's lanes are played side by side if that takes no more processes than this."""


@dataclass(eq=False)
class _Pile:
    """Matches that draw on the same few processes. Each row is an id, a set and a line-up."""

    stage: int
    rows: NDArray[np.int64]
    returned: bool = False
    """Such matches have had their turn already, so they go first."""
    _all_seat: set[frozenset[int]] = field(default_factory=set)
    """Groups of versions that no row is free of, so that an idle worker need not search again."""

    def take(self, count: int, avoid: Collection[int]) -> NDArray[np.int64]:
        if not avoid:
            taken, self.rows = self.rows[:count], self.rows[count:]
            return taken
        if frozenset(avoid) in self._all_seat:
            return self.rows[:0]
        free = np.flatnonzero(~self.seating(avoid))
        if len(free) <= count:
            self._all_seat.add(frozenset(avoid))
        return self.remove(free[:count])

    def seating(self, versions: Collection[int]) -> NDArray[np.bool_]:
        return np.asarray(np.isin(self.rows[:, 2:], list(versions)).any(axis=1))

    def remove(self, chosen: NDArray[np.intp]) -> NDArray[np.int64]:
        taken, self.rows = self.rows[chosen], np.delete(self.rows, chosen, axis=0)
        return taken


class Backlog:
    """A worker keeps to one pile while it lasts, since each new one costs process starts."""

    def __init__(self) -> None:
        self._piles: list[_Pile] = []
        self._claims: dict[int, _Pile] = {}

    def __len__(self) -> int:
        return sum(len(pile.rows) for pile in self._piles)

    def add(self, stage: int, pending: Pending, first: bool = False) -> None:
        rows = np.column_stack([pending.ids, pending.sets, pending.lineups])
        piles = []
        for cohort in _grouped(rows, pending.cohorts):
            lanes = cohort[:, 0] - cohort[:, 1]
            processes = max(len(np.unique(cohort[:, 2:])), rows.shape[1] - 2) * (lanes.max() + 1)
            parts = _grouped(cohort, lanes) if processes > _PROCESSES_TOGETHER else [cohort]
            piles += [_Pile(stage, part) for part in parts]
        self._piles = piles + self._piles if first else self._piles + piles
        if first:
            self._claims.clear()

    def put_back(self, stage: int, matches: Sequence[Match]) -> None:
        rows = np.array([(match.id, match.set, *match.lineup) for match in matches], np.int64)
        self._piles.insert(0, _Pile(stage, rows, returned=True))

    def take(self, worker: int, count: int, avoid: Collection[int] = ()) -> list[tuple[int, Match]]:
        """Up to `count` matches without any of the versions in `avoid`, each with its stage."""
        mine, claimed = self._claims.get(worker), set(self._claims.values())
        taken: list[tuple[int, Match]] = []
        for pile in sorted(
            self._piles, key=lambda p: (not p.returned, p is not mine, p in claimed)
        ):
            if len(taken) >= count:
                break
            rows = pile.take(count - len(taken), avoid).tolist()
            taken += [(pile.stage, Match(row[0], row[1], tuple(row[2:]))) for row in rows]
            if rows and not pile.returned:
                self._claims[worker] = pile
        self._piles = [pile for pile in self._piles if len(pile.rows)]
        return taken

    def release(self, worker: int) -> None:
        self._claims.pop(worker, None)

    def remove_outside(self, stage: int, versions: Collection[int]) -> list[int]:
        """Takes out the stage's matches that seat any other version, and gives their ids."""
        ids: list[int] = []
        for pile in self._piles:
            if pile.stage == stage:
                inside = np.isin(pile.rows[:, 2:], list(versions)).all(axis=1)
                ids += pile.remove(np.flatnonzero(~inside))[:, 0].tolist()
        return ids


def _grouped(
    rows: NDArray[np.int64], labels: NDArray[np.int32] | NDArray[np.int64]
) -> list[NDArray[np.int64]]:
    order = np.argsort(labels, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1) if len(rows) else []
