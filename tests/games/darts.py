"""A noisy game with a known best play: each seat throws numbers, and misses cost their square."""

import math

from croupier.game import Game, Option, State

TARGETS = (13, 5, 16)
ELO_A_MISS = 3
"""For each unit of the squared distance from the targets."""
_LUCK = [-math.log(-math.log((at + 0.5) / 64)) * 400 / math.log(10) for at in range(64)]
"""Gumbel noise, in Elo, so that the odds between two seats are those of the Elo scale."""


class Throws(State):
    def __init__(self, game, chance):
        self.chance, self.darts, self.thrown = chance, game.options["darts"], 0
        self.acting, self.points = tuple(range(game.seats)), [0.0] * game.seats

    def legal(self, seat):
        return range(21)

    def apply(self, seat, action):
        seats = len(self.points)
        self.points[seat] -= ELO_A_MISS * (action - TARGETS[self.thrown // seats]) ** 2
        self.thrown += 1
        if self.thrown == self.darts * seats:
            names = list(map(str, range(len(_LUCK))))
            self.points = [points + _LUCK[self.chance.pick(names)] for points in self.points]
            self.acting = ()

    def scores(self):
        return self.points


class Darts(Game):
    name = "darts"
    seat_range = range(2, 6)
    option_list = (Option("darts", 1, range(1, 4), "how many each seat throws"),)

    def start(self, chance):
        return Throws(self, chance)
