"""Why each bot of a knockout went through or out, and which match settled that."""

from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from referee.formats.contract import Situation
from referee.formats.rounds import Group, Round


class Fate(Enum):
    UNDECIDED = auto()
    RESULTS = auto()
    """It finished above the cut in the matches that were drawn."""
    TIE_BREAK = auto()
    SEEDING = auto()
    """It was level with a bot that went out, and was the better seed."""
    WALKOVER = auto()
    """It has the place of a bot that left."""
    BYE = auto()
    OUT = auto()
    LEFT = auto()
    """It was withdrawn, replaced or benched."""

    @property
    def is_through(self) -> bool:
        return self not in (Fate.UNDECIDED, Fate.OUT, Fate.LEFT)


def fates(situation: Situation, past: Sequence[Round], done: bool) -> list[dict[int, Fate]]:
    """For each round, the fate of each bot in it. `done` says that the knockout has ended.

    Nobody is through before the next round is drawn, since a tie-break may yet be added, and a
    leader may yet leave.
    """
    by_round = []
    for at, one in enumerate(past):
        if at + 1 < len(past):
            after = past[at + 1]
            staying = {*after.byes, *(v for group in after.groups for v in group.versions)}
        else:
            staying = set(situation.field)
        known = {version: Fate.BYE if version in staying else Fate.LEFT for version in one.byes}
        for group in one.groups:
            if done or at + 1 < len(past):
                through = [version for version in group.versions if version in staying][: group.cut]
                known |= _in_group(group, through, situation.seats)
            else:
                known |= {v: Fate.UNDECIDED if v in staying else Fate.LEFT for v in group.versions}
        by_round.append(known)
    return by_round


def tie_break_matches(group: Group, seats: int) -> int:
    """A tie-break adds whole laps. Fewer matches than that only complete a duplicate set."""
    extra = group.played - group.matches
    return extra if extra >= seats else 0


def is_level(group: Group) -> bool:
    """Whether the last place that goes through is shared with the first that does not."""
    shares = [group.shares[v] for v in group.versions if v in group.shares]
    return len(shares) > group.cut and shares[group.cut - 1] == shares[group.cut]


def deciding_matches(situation: Situation, ended: Round) -> list[int | None]:
    """For each group, the match after which the best loser could no longer catch up.

    If the two ended level, it is their last. If they never met, there is none.
    """
    deciders: list[int | None] = []
    for group, (ids, lineups, ranks) in zip(ended.groups, _matches(situation, ended), strict=True):
        stayed = [version for version in group.versions if version in group.shares]
        if len(stayed) <= group.cut or not len(ids):
            deciders.append(None)
            continue
        last_in, first_out = stayed[group.cut - 1 : group.cut + 1]
        gains = _margins(last_in, stayed, lineups, ranks)
        gains -= _margins(first_out, stayed, lineups, ranks)
        # In one match a bot can gain at most by finishing first while the other finishes last.
        within_reach = 2 * (len(stayed) - 1) * np.arange(len(ids))[::-1]
        safe = np.flatnonzero(gains.cumsum() > within_reach)
        deciders.append(int(ids[safe[0] if len(safe) else -1]))
    return deciders


def _in_group(group: Group, through: Collection[int], seats: int) -> dict[int, Fate]:
    last_in = max(map(group.versions.index, through), default=len(group.versions))
    left = {
        version
        for at, version in enumerate(group.versions)
        if version not in through and (at < last_in or version not in group.shares)
    }
    out = [version for version in group.versions if version not in {*through, *left}]

    def why(version: int) -> Fate:
        if not out or group.versions.index(version) >= group.cut:
            return Fate.WALKOVER
        if group.shares[version] == group.shares[out[0]]:
            return Fate.SEEDING
        return Fate.TIE_BREAK if tie_break_matches(group, seats) else Fate.RESULTS

    lost = dict.fromkeys(out, Fate.OUT) | dict.fromkeys(left, Fate.LEFT)
    return lost | {version: why(version) for version in through}


def _matches(
    situation: Situation, one: Round
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint8]]]:
    """The ids, line-ups and ranks of each group's matches, in order of id."""
    plans = [plan for plan in situation.schedule if plan.note["round"] == one.number]
    results = [situation.outcomes(plan) for plan in plans]
    groups = np.concatenate(
        [
            (plan.first_id + np.cumsum(plan.note["rows"])).searchsorted(result.ids, side="right")
            for plan, result in zip(plans, results, strict=True)
        ]
    )
    ids = np.concatenate([result.ids for result in results])
    lineups = np.concatenate([result.lineups for result in results])
    ranks = np.concatenate([result.ranks for result in results])
    for at in range(len(one.groups)):
        yield ids[groups == at], lineups[groups == at], ranks[groups == at]


def _margins(
    version: int, group: Sequence[int], lineups: NDArray[np.int32], ranks: NDArray[np.uint8]
) -> NDArray[np.float64]:
    """In each match, the rivals that it finished above less those that it finished below.

    A bot that fills several seats gets the mean over them.
    """
    own = lineups == version
    rivals = np.isin(lineups, group) & ~own
    signs = np.sign(ranks[:, None, :].astype(np.int16) - ranks[:, :, None])
    meetings = own[:, :, None] & rivals[:, None, :]
    means = (signs * meetings).sum(axis=(1, 2)) / np.maximum(meetings.sum(axis=(1, 2)), 1)
    return np.asarray(means * (len(group) - 1), np.float64)
