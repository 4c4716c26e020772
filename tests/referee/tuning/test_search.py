from functools import partial

import pytest

from referee.tuning.search import OPENING_SETS, Budget
from tests.rigs.simulated_tuning import Problem, closed, grid, search


def test_it_nears_a_known_optimum_in_a_third_of_the_matches_of_the_best_grid():
    ours = closed(search, "ridge", 3, 150, matches=4000, runs=4)
    grids = [closed(partial(grid, side=side), "ridge", 3, 150, 12_000, 40) for side in (3, 4, 5, 6)]
    assert ours > max(0.8, *grids)


def test_the_fresh_matches_cover_the_true_gain():
    gains = [
        (each.gain(each.start * 0.9, sets=100), each.elo(each.start * 0.9))
        for each in (Problem("bowl", 3, 150, seed) for seed in range(200))
    ]
    assert 0.92 <= sum(gain.low < true < gain.high for gain, true in gains) / 200 <= 0.99


@pytest.mark.parametrize("parameters", [1, 12, 50])
@pytest.mark.parametrize("matches", [100, 101, 777, 20_000])
def test_every_match_of_the_budget_has_a_use(matches, parameters):
    budget = Budget.of(matches, parameters)
    assert min(budget) >= 1 and budget.fresh_sets >= matches // 9
    assert matches - budget.matches_after(0) - 4 * OPENING_SETS in (0, 1)
