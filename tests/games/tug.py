"""A game of two teams whose odds are known: each seat that pulls adds 58 Elo to its team."""

from croupier.game import Game, State

ELO_A_PULL = 58


class Pull(State):
    def __init__(self, chance):
        self.chance, self.acting, self.lead, self.moves = chance, (0, 1, 2, 3), 0, 0

    def legal(self, seat):
        return [0, 1]

    def apply(self, seat, action):
        self.lead += -action if seat % 2 else action
        self.moves += 1
        if self.moves == 4:
            odds = 10 ** (ELO_A_PULL * self.lead / 400)
            self.winner, self.acting = self.chance.pick(["even", "odd"], [odds, 1]), ()

    def scores(self):
        return [int(seat % 2 == self.winner) for seat in range(4)]


class Tug(Game):
    name = "tug"
    seat_range = range(4, 5)
    teams = ((0, 2), (1, 3))

    def start(self, chance):
        return Pull(chance)
