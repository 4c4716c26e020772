"""A game with all that the card games lack: moves at once, chance in mid-game, observations.

Each round a prize is drawn and every seat bids in secret. The highest bid, if it stands alone,
takes the prize. Bids are paid from a purse whose size only its seat knows.
"""

import json

from croupier.game import Game, Option, State

STEP = 100  # Bids are large numbers, so that actions take more than one byte.


class AuctionState(State):
    def __init__(self, game, chance):
        self.chance = chance
        self.rounds_left = game.options["rounds"]
        self.purses = [4 + extra for extra in chance.shuffle(game.seats + 3)[: game.seats]]
        self.won = [0.0] * game.seats
        self.winners = []
        self.begin_round()

    def begin_round(self):
        self.prize = 1.5 + self.chance.pick(["small", "fair", "large"], [3, 2, 1])
        self.bids = {}
        self.acting = tuple(range(len(self.purses)))

    def legal(self, seat):
        return [STEP * bid for bid in range(min(self.purses[seat], 3) + 1)]

    def apply(self, seat, action):
        self.bids[seat] = action
        self.purses[seat] -= action // STEP
        if len(self.bids) < len(self.purses):
            return
        best = [seat for seat, bid in self.bids.items() if bid == max(self.bids.values())]
        self.winners.append(best[0] if len(best) == 1 else None)
        if len(best) == 1:
            self.won[best[0]] += self.prize
        self.rounds_left -= 1
        if self.rounds_left:
            self.begin_round()
        else:
            self.acting = ()

    def observation(self, seat):
        seen = {"purse": self.purses[seat], "prize": self.prize, "winners": self.winners}
        return json.dumps(seen).encode()

    def action_name(self, seat, action):
        return f"bid {action}"

    def scores(self):
        return self.won

    def redraw(self, seat, script, rng):
        """The others' purses are hidden, and so is a bid that could not have won or tied."""
        purses = script.draws[0]
        others = [place for place in range(len(purses)) if place != seat]
        one, two = rng.sample(others, 2)
        purses[one], purses[two] = purses[two], purses[one]
        seats = len(self.purses)
        for at, (bidder, bid) in enumerate(script.moves):
            start = at - at % seats
            best = max(bid for _, bid in script.moves[start : start + seats])
            if bidder != seat and bid < best:
                script.moves[at] = bidder, rng.randrange(0, bid + 1, STEP)
        return script


class Auction(Game):
    name = "auction"
    seat_range = range(2, 5)
    option_list = (Option("rounds", 5, range(1, 21), "prizes in a match"),)

    def start(self, chance):
        return AuctionState(self, chance)
