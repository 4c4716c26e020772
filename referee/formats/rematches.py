"""Pairs a round so that the rounds after it can also be played without a rematch.

Bots are numbered from 0, and there is an even number of them. A round gives each one's partner.
"""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Pairing = list[int]

_ALONE = -1
_TRIES = 12
_STEPS_A_PAIR, _MOST_STEPS = 100, 300_000


def plan_ahead(
    preferred: Pairing,
    known: Sequence[Pairing],
    allowed: NDArray[np.bool_],
    cost: NDArray[np.float64],
    rounds: int,
    draw: random.Random,
) -> list[Pairing] | None:
    """So many rounds of `allowed` pairs, no pair twice, with the one to play now first.

    That is `preferred` if the rest can be found to go with it, and otherwise the cheapest found.
    The search can miss, so the rounds `known` to be possible from the last search are tried too.
    """
    bots = np.arange(len(preferred))
    if allowed[bots, preferred].all():
        left = allowed.copy()
        left[bots, preferred] = False
        if (rest := _search(left, rounds - 1, draw)) is not None:
            return [preferred, *rest]
    tries = min(_TRIES, _MOST_STEPS // (_STEPS_A_PAIR * rounds * len(bots) // 2))
    schedules = [_search(allowed, rounds, draw) for _ in range(tries)]
    for given in (known, _circle(len(bots))):
        schedules.append([one for one in given if allowed[bots, one].all()][:rounds])

    def price(one: Pairing) -> float:
        return float(cost[bots, one].sum())

    whole = [sorted(each, key=price) for each in schedules if each and len(each) == rounds]
    return min(whole, key=lambda schedule: price(schedule[0]), default=None)


def _circle(bots: int) -> list[Pairing]:
    """All play all, by the circle method."""
    last = bots - 1
    return [
        [last if bot == at else (2 * at - bot) % last for bot in range(last)] + [at]
        for at in range(last)
    ]


def _search(allowed: NDArray[np.bool_], rounds: int, draw: random.Random) -> list[Pairing] | None:
    """A random walk that pairs a lone bot at each step, and seldom undoes more than it does."""
    bots = len(allowed)
    choices = [np.flatnonzero(row).tolist() for row in allowed]
    if min(map(len, choices)) < rounds:
        return None
    schedule = [[_ALONE] * bots for _ in range(rounds)]
    round_of: dict[tuple[int, int], int] = {}
    alone = [(at, bot) for at in range(rounds) for bot in range(bots)]

    def part(at: int, bot: int) -> None:
        other = schedule[at][bot]
        del round_of[bot, other], round_of[other, bot]
        schedule[at][bot] = schedule[at][other] = _ALONE
        alone.extend([(at, bot), (at, other)])

    for _ in range(min(_STEPS_A_PAIR * rounds * bots // 2, _MOST_STEPS)):
        if len(round_of) == rounds * bots:
            break
        index = draw.randrange(len(alone))
        at, bot = alone[index]
        if schedule[at][bot] != _ALONE:
            alone[index] = alone[-1]
            alone.pop()
            continue
        other = draw.choice(choices[bot])
        taken, used = schedule[at][other] != _ALONE, (bot, other) in round_of
        if taken and used and draw.random() * bots**2 > 0.5:
            continue
        if taken:
            part(at, other)
        if used:
            part(round_of[bot, other], bot)
        schedule[at][bot], schedule[at][other] = other, bot
        round_of[bot, other] = round_of[other, bot] = at
    return schedule if len(round_of) == rounds * bots else None
