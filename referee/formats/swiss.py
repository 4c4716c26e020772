"""Rounds in which bots of like standing meet, with few rematches and fair byes."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import Field

from referee.formats.contract import Format, Pause, Situation, idle
from referee.formats.group_swaps import improve
from referee.formats.rounds import (
    Round,
    RoundOptions,
    number_places,
    open_round,
    play_on,
    rounds,
    share_out,
)
from referee.formats.seeded_random import SeededRandom
from referee.formats.tables import same_owner
from referee.model.match import Plan


class SwissScore(NamedTuple):
    """What decides the places, in this order."""

    points: float = 0
    """For each round, the part of its group that it finished above. A bye scores its own mean."""
    opposition: float = 0
    """The mean points of its opponents."""
    share: float = 0
    """Its mean share in its groups."""


class Swiss(Format):
    class Options(RoundOptions):
        rounds: int | None = Field(default=None, ge=1, le=1000)
        """By default two more than a knockout between pairs would take."""

    options: Options

    def next(self, situation: Situation) -> Plan | Pause:
        if situation.pending:
            return Pause.WAIT
        past = rounds(situation)
        if past and (plan := play_on(situation, past[-1])):
            return plan
        if past and len(past) >= self._rounds(situation):
            return Pause.DONE
        if len(situation.field) < 2:
            return idle(situation)

        groups, byes = _draw(situation, past)
        to_come = len(groups) * (self._rounds(situation) - len(past))
        matches = share_out(situation, self.options, len(groups), to_come)
        drawn = [{"versions": g, "matches": m} for g, m in zip(groups, matches, strict=True)]
        return open_round(situation, past, drawn, byes=byes)

    def places(self, situation: Situation) -> Mapping[int, int]:
        known = scores(rounds(situation))
        return number_places({v: known.get(v, SwissScore()) for v in situation.field})

    def expected(self, situation: Situation) -> int:
        begun = situation.schedule[-1].note["round"] if situation.schedule else 0
        groups = max(len(situation.field) // situation.seats, 1)
        to_come = groups * max(self._rounds(situation) - begun, 0)
        return situation.scheduled + sum(share_out(situation, self.options, to_come, to_come))

    def _rounds(self, situation: Situation) -> int:
        bots = len(situation.field)
        if situation.schedule:
            note = situation.schedule[0].note
            bots = len(note["byes"]) + sum(len(group["versions"]) for group in note["groups"])
        usual = math.ceil(math.log2(max(bots, 2))) + 2
        # Pairs run out of new opponents.
        return self.options.rounds or (
            min(usual, bots - 1 + bots % 2) if situation.seats == 2 else usual
        )


def scores(past: Sequence[Round]) -> dict[int, SwissScore]:
    points: defaultdict[int, list[float]] = defaultdict(list)
    shares: defaultdict[int, list[float]] = defaultdict(list)
    opponents: defaultdict[int, list[int]] = defaultdict(list)
    for group in (group for one in past for group in one.groups):
        if not group.played and len(group.shares) > 1:
            continue
        for version in group.versions:
            others = [other for other in group.versions if other != version]
            share = group.shares.get(version, -1)
            signs = np.sign([share - group.shares.get(other, -1) for other in others])
            points[version].append((1 + float(signs.mean())) / 2)
            shares[version].append(max(share, 0))
            opponents[version] += others
    byes = Counter(version for one in past for version in one.byes)
    totals = {
        version: sum(points[version]) + byes[version] * fmean(points[version] or [0.5])
        for version in {*points, *byes}
    }
    return {
        version: SwissScore(
            round(total, 9),
            round(fmean([totals[other] for other in opponents[version]] or [0]), 9),
            round(fmean(shares[version] or [0]), 9),
        )
        for version, total in totals.items()
    }


def _draw(situation: Situation, past: Sequence[Round]) -> tuple[list[list[int]], list[int]]:
    """The groups of the next round, and its byes."""
    seats, known = situation.seats, scores(past)
    draws = SeededRandom(situation.secret).about("swiss", len(past))
    order = [situation.field[at] for at in draws.shuffle(len(situation.field))]
    order.sort(key=lambda version: known.get(version, SwissScore()), reverse=True)
    if len(order) <= seats:
        return [order], []

    had = Counter(version for one in past for version in one.byes)
    byes = sorted(order, key=lambda v: (had[v], -order.index(v)))[: len(order) % seats]
    playing = [version for version in order if version not in byes]
    index = {version: at for at, version in enumerate(playing)}
    met = np.zeros((len(playing), len(playing)))
    for group in (group for one in past for group in one.groups):
        members = [index[version] for version in group.versions if version in index]
        met[np.ix_(members, members)] += 1
    points = np.array([known.get(version, SwissScore()).points for version in playing])
    gaps = np.subtract.outer(points, points) / max(len(past), 1)
    # At a large table some rematches cannot be helped, and avoiding all would ignore the standings.
    cost = gaps**2 + 2 * met**2 / (seats - 1) ** 2.5 + 1e6 * same_owner(playing, situation.owners)
    groups = improve(np.arange(len(playing)) // seats, cost, passes=20)
    return [np.array(playing)[groups == at].tolist() for at in dict.fromkeys(groups)], byes
