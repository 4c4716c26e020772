"""Scheduled matches that no worker holds."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.model.match import Match
from referee.store.schedule import Pending

_PROCESSES_TOGETHER = 32
"""A cohort's lanes are played side by side if that takes no more processes than this."""


@dataclass(eq=False)
class _CohortQueue:
    """Matches that draw on the same few processes. Each row is an id, a set and a line-up."""

    stage: int
    rows: NDArray[np.int64]
    returned: bool = False
    """Such matches have had their turn already, so they go first."""
    _counted: tuple[frozenset[int], int, int] = (frozenset(), 0, 0)
    """Some versions, how many rows there were, and how many of those seated any of them."""

    def take(self, count: int, room: dict[int, int]) -> NDArray[np.int64]:
        """The first rows that seat no version more often than its `room`, which is lowered."""
        if not room:
            taken, self.rows = self.rows[:count], self.rows[count:]
            return taken
        parts = [self.rows[:0]]
        while count and self.count_seating(full := _full(room)) < len(self.rows):
            chosen = np.flatnonzero(~self.seating(full))[:count]
            limited = room.keys() & set(np.unique(self.rows[chosen, 2:]).tolist())
            for version in limited:
                seated = (self.rows[chosen, 2:] == version).any(axis=1)
                chosen = chosen[~seated | (seated.cumsum() <= room[version])]
            parts.append(self.remove(chosen))
            count -= len(chosen)
            for version in limited:
                room[version] -= int((parts[-1][:, 2:] == version).any(axis=1).sum())
        return np.concatenate(parts)

    def count_seating(self, versions: frozenset[int]) -> int:
        """The last answer is kept, so that a worker that can take none need not search again."""
        if self._counted[:2] != (versions, len(self.rows)):
            self._counted = versions, len(self.rows), int(self.seating(versions).sum())
        return self._counted[2]

    def seating(self, versions: Collection[int]) -> NDArray[np.bool_]:
        return np.asarray(np.isin(self.rows[:, 2:], list(versions)).any(axis=1))

    def remove(self, chosen: NDArray[np.intp]) -> NDArray[np.int64]:
        taken, self.rows = self.rows[chosen], np.delete(self.rows, chosen, axis=0)
        return taken


class Backlog:
    """A worker keeps to one cohort while it lasts, since each new one costs process starts."""

    def __init__(self) -> None:
        self._queues: list[_CohortQueue] = []
        self._claims: dict[int, _CohortQueue] = {}

    def __len__(self) -> int:
        return sum(len(queue.rows) for queue in self._queues)

    def add(self, stage: int, pending: Pending, first: bool = False) -> None:
        rows = np.column_stack([pending.ids, pending.sets, pending.lineups])
        queues = []
        for cohort in _grouped(rows, pending.cohorts):
            lanes = cohort[:, 0] - cohort[:, 1]
            processes = max(len(np.unique(cohort[:, 2:])), rows.shape[1] - 2) * (lanes.max() + 1)
            parts = _grouped(cohort, lanes) if processes > _PROCESSES_TOGETHER else [cohort]
            queues += [_CohortQueue(stage, part) for part in parts]
        self._queues = queues + self._queues if first else self._queues + queues
        if first:
            self._claims.clear()

    def put_back(self, stage: int, matches: Sequence[Match]) -> None:
        rows = np.array([(match.id, match.set, *match.lineup) for match in matches], np.int64)
        self._queues.insert(0, _CohortQueue(stage, rows, returned=True))

    def take(self, worker: int, count: int, room: dict[int, int]) -> list[tuple[int, Match]]:
        """Up to `count` matches, each with its stage.

        A version in `room` is seated in at most so many, and its room is lowered by them.
        """
        mine, claimed = self._claims.get(worker), set(self._claims.values())
        taken: list[tuple[int, Match]] = []
        for queue in sorted(
            self._queues, key=lambda p: (not p.returned, p is not mine, p in claimed)
        ):
            if len(taken) >= count:
                break
            rows = queue.take(count - len(taken), room).tolist()
            taken += [(queue.stage, Match(row[0], row[1], tuple(row[2:]))) for row in rows]
            if rows and not queue.returned:
                self._claims[worker] = queue
        self._queues = [queue for queue in self._queues if len(queue.rows)]
        return taken

    def count_seating(self, versions: Collection[int]) -> int:
        """How many matches seat any of the versions."""
        return (
            sum(queue.count_seating(frozenset(versions)) for queue in self._queues)
            if versions
            else 0
        )

    def seats(self, stage: int) -> Counter[int]:
        """How many seats each version has in the stage's matches."""
        lineups = [queue.rows[:, 2:].ravel() for queue in self._queues if queue.stage == stage]
        counts = np.bincount(np.concatenate(lineups)).tolist() if lineups else []
        return Counter(dict(enumerate(counts)))

    def remove_beyond(self, stage: int, version: int, kept: int) -> list[int]:
        """Takes out all but the first `kept` of its matches in the stage, and gives their ids."""
        ids: list[int] = []
        for queue in self._queues:
            if queue.stage == stage:
                seated = np.flatnonzero(queue.seating([version]))
                ids += queue.remove(seated[kept:])[:, 0].tolist()
                kept = max(kept - len(seated), 0)
        return ids

    def release(self, worker: int) -> None:
        self._claims.pop(worker, None)

    def remove_outside(self, stage: int, versions: Collection[int]) -> list[int]:
        """Takes out the stage's matches that seat any other version, and gives their ids."""
        ids: list[int] = []
        for queue in self._queues:
            if queue.stage == stage:
                inside = np.isin(queue.rows[:, 2:], list(versions)).all(axis=1)
                ids += queue.remove(np.flatnonzero(~inside))[:, 0].tolist()
        return ids


def _full(room: dict[int, int]) -> frozenset[int]:
    return frozenset(version for version, left in room.items() if left <= 0)


def _grouped(
    rows: NDArray[np.int64], labels: NDArray[np.int32] | NDArray[np.int64]
) -> list[NDArray[np.int64]]:
    order = np.argsort(labels, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1) if len(rows) else []
