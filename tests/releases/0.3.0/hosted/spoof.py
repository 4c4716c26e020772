"""Spoof: each seat is dealt up to three coins, and each in turn guesses the total."""

import json

from croupier import View
from croupier.game import Game, Option, State


class SpoofState(State):
    def __init__(self, game, chance):
        self.seats, self.rounds = game.seats, game.options["rounds"]
        self.chance = chance
        self.points = [0] * game.seats
        self.round = 0
        self.deal()

    def deal(self):
        self.coins = [self.chance.pick(["0", "1", "2", "3"]) for _ in range(self.seats)]
        self.guesses = []
        self.acting = (self.round % self.seats,)

    def legal(self, seat):
        return [total for total in range(3 * self.seats + 1) if total not in self.guesses]

    def apply(self, seat, action):
        self.guesses.append(action)
        self.acting = ((seat + 1) % self.seats,)
        if len(self.guesses) < self.seats:
            return
        for place, guess in enumerate(self.guesses):
            self.points[(self.round + place) % self.seats] += guess == sum(self.coins)
        self.round += 1
        if self.round < self.rounds:
            self.deal()
        else:
            self.acting = ()

    def scores(self):
        return self.points

    def observation(self, seat):
        seen = {"coins": self.coins[seat], "guesses": self.guesses, "points": self.points}
        return json.dumps(seen).encode()

    def picture(self, seat):
        return f'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{self.guesses}</text></svg>'

    def redraw(self, seat, script, rng):
        """Until a round is scored, the other seats' coins could be anything."""
        for other in range(self.seats):
            if other != seat and self.acting:
                script.draws[other - self.seats] = rng.randrange(4)
        return script


class SpoofView(View):
    def describe(self):
        return json.loads(self.observation)

    @property
    def coins(self):
        return self.describe()["coins"]


class Spoof(Game):
    name = "spoof"
    about = "Guess how many coins the table holds. No guess may be made twice."
    rules = "Each seat hides up to three coins. A right guess of the total wins a point."
    rules_version = 1
    seat_range = range(2, 7)
    option_list = (Option("rounds", 12, range(1, 101), "rounds in a match"),)
    view = SpoofView

    def start(self, chance):
        return SpoofState(self, chance)
