"""Even line-ups for a group of bots that can all play at once.

A lap is as many tables as there are bots. The bots stand in a circle and are dealt to tables in
turn, so at any point their matches differ by at most one, and at the end of the lap each has had
each seat once. The circle changes from lap to lap, so that opponents and neighbours even out.
"""

import math
from functools import lru_cache

import numpy as np

from referee.formats.seeded_random import Indices, SeededRandom


def lap(bots: int, seats: int) -> Indices:
    """For each table and seat of a lap, a position in the circle."""
    tables = np.arange(bots)
    # Where the seats divide the circle, dealing on would bring the same bots to the same seats.
    starts = tables * seats + tables // (bots // math.gcd(bots, seats))
    return (starts[:, None] + np.arange(seats)) % bots


def lineups(bots: int, seats: int, draws: SeededRandom, numbers: Indices) -> Indices:
    """The tables with these numbers, from an endless sequence."""
    cycle = _cycle(bots, seats)
    cycles, within = np.divmod(numbers, len(cycle))
    tables = cycle[within]
    if bots < seats:
        # Going round the circle more than once would give each bot the same neighbours.
        order = draws.about("seats").shuffles(numbers // bots, seats)
        tables = np.take_along_axis(tables, order, axis=1)
    distinct, which = np.unique(cycles, return_inverse=True)
    return draws.shuffles(distinct, bots)[which[:, None], tables]


@lru_cache(maxsize=32)
def _cycle(bots: int, seats: int) -> Indices:
    """Laps in which the last bot keeps its position and the others move on, then their mirrors."""
    if bots == 1:
        return lap(bots, seats)
    moving = bots - 1
    circle = _even_circle(bots, seats)
    circles = np.where(circle == moving, moving, (circle + np.arange(moving)[:, None]) % moving)
    tables = circles[:, lap(bots, seats)].reshape(-1, seats)
    return np.concatenate([tables, tables[:, ::-1]])


def _even_circle(bots: int, seats: int) -> Indices:
    """A circle in which the bots that meet differ by every amount about equally often."""
    steps = np.arange(bots - 1)
    # Walecki's zigzag is exact for neighbours, and so for two seats.
    zigzag = np.append(bots - 1, np.where(steps % 2, (steps + 1) // 2, -steps // 2) % (bots - 1))
    if seats <= 2 or bots <= seats:
        return zigzag
    circles = np.vstack([zigzag, SeededRandom(b"circles").shuffles(np.arange(1000), bots)])
    unevenness = np.zeros(len(circles))
    meetings = np.zeros((len(circles), bots - 1))
    for gap in range(1, seats):
        others = np.roll(circles, gap, axis=1)
        moving = (circles < bots - 1) & (others < bots - 1)
        for differences in (circles - others, others - circles):
            cells = np.nonzero(moving)[0], differences[moving] % (bots - 1)
            np.add.at(meetings, cells, seats - gap)
        if gap == 1:
            unevenness += (meetings**2).sum(axis=1)
    unevenness += 2 * (meetings**2).sum(axis=1)
    return np.array(circles[unevenness.argmin()])
