"""Sets the search of `croupier tune` beside SPSA, Optuna and a grid, on simulated noisy matches.

Each cell is the part of the distance in Elo, from the starting values to the optimum, that the
method closes on average. Only `croupier tune` keeps a quarter of its matches back.

Usage: python -m benchmarks.statistics_optimisers [RUNS]. It needs `pip install optuna cmaes`.
"""

import importlib
import sys
from functools import partial

import numpy as np

from benchmarks.statistics_report import row
from referee.ratings.fit import Floats
from tests.rigs.simulated_tuning import Method, Problem, closed, grid, search

TRIALS = 128
"""Each method tries as many settings as `croupier tune` does."""
CASES = [
    ("bowl", 3, 150, 4000),
    ("peak", 3, 150, 4000),
    ("ridge", 3, 25, 100_000),
    ("ridge", 3, 600, 1000),
    ("bowl", 10, 150, 16_000),
]


def spsa(problem: Problem, matches: int, gain: float) -> Floats:
    """With Spall's exponents."""
    point, steps = problem.start, TRIALS // 2
    for step in range(1, steps + 1):
        shift = problem.draw.choice([-0.25, 0.25], problem.size) / step**0.101
        ends = np.clip([point + shift, point - shift], 0, 1)
        slope = problem.play(ends[0], ends[1], matches // TRIALS).mean() / shift / 2
        point = np.clip(point + gain / (step + steps / 10) ** 0.602 * slope, 0, 1)
    return point


def optuna(problem: Problem, matches: int, sampler: str) -> Floats:
    """Each trial plays the starting values. Its answer is the mean of the ten best trials."""
    library = importlib.import_module("optuna")
    library.logging.set_verbosity(library.logging.ERROR)
    seed = int(problem.draw.integers(2**31))
    study = library.create_study(sampler=getattr(library.samplers, sampler)(seed=seed))
    points, losses = [], []
    for _ in range(TRIALS):
        trial = study.ask()
        points.append(np.array([trial.suggest_float(str(at), 0, 1) for at in range(problem.size)]))
        losses.append(-problem.play(points[-1], problem.start, round(matches / TRIALS / 2)).mean())
        study.tell(trial, float(losses[-1]))
    return np.asarray(np.array(points)[np.argsort(losses)[:10]].mean(axis=0))


def main(runs: int) -> None:
    methods: dict[str, Method] = {
        "croupier tune": search,
        **{f"SPSA, step {gain}": partial(spsa, gain=gain) for gain in (0.5, 2, 8)},
        "Optuna, TPE": partial(optuna, sampler="TPESampler"),
        "Optuna, CMA-ES": partial(optuna, sampler="CmaEsSampler"),
    }
    row("shape, parameters, Elo to gain, matches", *CASES)
    for name, method in methods.items():
        row(name, *(f"{closed(method, *case, runs):.0%}" for case in CASES))
    grids = [partial(grid, side=side) for side in (3, 4, 5, 6, 8)]
    for times in (1, 3, 10):
        best = [
            max(closed(each, shape, size, distance, times * matches, runs) for each in grids)
            for shape, size, distance, matches in CASES[:-1]
        ]
        row(f"the best of five grids, {times} × the matches", *(f"{b:.0%}" for b in best), "-")
    idle = [Problem("bowl", 1, 0, seed) for seed in range(10 * runs)]
    gains = [each.gain(search(each, 400), sets=50) for each in idle]
    covered = np.mean([gain.low <= 0 <= gain.high for gain in gains])
    print(f"With a parameter that does nothing, {covered:.1%} of {len(idle)} intervals cover 0.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
