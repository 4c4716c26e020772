"""A game with a bug in a position that random play does not reach: move 40, in some matches.

The seats walk or stand in turn, until one has made three steps.
"""

from croupier.game import Game, Option, State

BUGS = ("raises", "loops", "nan")


class BuggyState(State):
    def __init__(self, game, chance):
        odds = game.options["one_in"]
        self.bug = game.options["bug"] if chance.pick(list(map(str, range(odds)))) == 0 else None
        self.steps, self.moves = [0, 0], 0
        self.luck = chance.pick(["left", "right"])
        self.acting = (0,)

    def legal(self, seat):
        return [0, 1]

    def action_name(self, seat, action):
        return ("stand", "walk")[action]

    def apply(self, seat, action):
        self.steps[seat] += action
        self.moves += 1
        if self.moves == 40 and self.bug == "raises":
            raise KeyError("a rare position")
        while self.moves == 40 and self.bug == "loops":
            pass
        self.acting = () if max(self.steps) == 3 else (1 - seat,)

    def observation(self, seat):
        return str(self.steps).encode()

    def scores(self):
        is_broken = self.moves >= 40 and self.bug == "nan"
        return [float("nan") if is_broken else self.luck, 1 - self.luck]


class Buggy(Game):
    name = "buggy"
    seat_range = range(2, 3)
    option_list = (
        Option("bug", "none", ("none", *BUGS), "what goes wrong"),
        Option("one_in", 4, range(1, 1000), "in how many matches it goes wrong once"),
    )

    def start(self, chance):
        return BuggyState(self, chance)
