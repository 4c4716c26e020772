"""Trains a Commit bot against its own earlier checkpoints, while a league rates them.

python examples/training/train.py [DATA_FOLDER]
"""

import random
import sys
from pathlib import Path

import numpy as np
from bot import FEATURES, Learner

from croupier import CommitView, Outcome, local
from referee import League

BOT = Path(__file__).with_name("bot.py")
OPTIONS = {"deals": 1}
CHECKPOINTS, STEPS, BATCH, LEARNING_RATE = 4, 4, 100, 0.3
MATCHES_EACH = 600


def improved(weights: np.ndarray, opponent: np.ndarray, seed: int) -> np.ndarray:
    """One step of REINFORCE, on matches that are played in this process."""
    gradients, scores = [], []

    class Recorded(Learner):
        def on_end(self, view: CommitView, outcome: Outcome) -> None:
            gradients.append(self.gradient)
            scores.append(outcome.scores[view.seat])

    bots = [
        local.with_params(Recorded, weights=weights.tolist()),
        local.with_params(Learner, weights=opponent.tolist()),
    ]
    local.play("commit", bots, options=OPTIONS, matches=BATCH, seed=seed)
    step = (np.array(scores) - np.mean(scores)) @ np.array(gradients)
    return weights + LEARNING_RATE * step / np.linalg.norm(step)


def main(data: str) -> None:
    rng = random.Random(1)
    checkpoints = [np.zeros(FEATURES)]
    first = {"path": BOT, "name": "c0", "params": {"weights": checkpoints[0]}}
    bots = [first, "sample:longest"]
    with League(
        data, game="commit", seats=2, options=OPTIONS, format="ladder", bots=bots, workers=1
    ) as league:
        league.start()
        for number in range(1, CHECKPOINTS):
            weights = checkpoints[-1]
            for _ in range(STEPS):
                weights = improved(weights, rng.choice(checkpoints), rng.getrandbits(32))
            checkpoints.append(weights)
            league.add(BOT, name=f"c{number}", params={"weights": weights})
            print(f"c{number} has entered, with weights {weights.round(2)}")
        while min(row.matches for row in league.standings()) < MATCHES_EACH:
            league.wait(1)
    for row in league.standings():
        print(f"{row.bot:8} {row.rating:.0f} ({row.low:.0f} to {row.high:.0f})")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "croupier-data/training")
