import pytest

from referee.formats.round_robin import RoundRobin
from referee.ratings.cycles_and_outliers import cycles
from referee.ratings.seats import seat_advantages
from referee.ratings.standings import rate
from tests.referee.ratings.results import tally_of
from tests.rigs.simulated_league import SimulatedLeague
from tests.rigs.studies import field, misfits


@pytest.mark.parametrize(("seats", "circle"), [(2, [2, 5, 9]), (5, [2, 5, 9]), (2, [1, 2, 3, 4])])
def test_a_planted_cycle_is_found(seats, circle):
    league = SimulatedLeague([0] * 10, seats, 9000)
    league.edges = dict.fromkeys(zip(circle, circle[1:] + circle[:1], strict=True), 150)
    (found,), pairs = misfits(league.run(RoundRobin()))
    start = found.index(circle[0])
    assert found[start:] + found[:start] == circle
    if seats == 2:
        assert {(pair.version, pair.opponent) for pair in pairs} == league.edges.keys()
        assert pairs[0].share == pytest.approx(0.7, abs=0.07)


@pytest.mark.parametrize(("wins", "found"), [(3, []), (30, [[1, 2, 3]])])
def test_clean_sweeps_make_a_cycle_only_when_they_are_long_enough(wins, found):
    tally = tally_of(*[(pair, (1, 2)) for pair in ((1, 2), (2, 3), (3, 1))] * wins)
    fitted = rate(tally, [1, 2, 3]).fitted
    assert cycles(tally, fitted, [1, 2, 3]) == found
    assert cycles(tally, fitted, [1, 2]) == []


@pytest.mark.parametrize(("bots", "seats", "duplicate"), [(10, 2, 0), (10, 5, 1), (3, 8, 1)])
def test_honest_fields_raise_few_alarms(bots, seats, duplicate):
    leagues = (
        SimulatedLeague(field(bots, seed), seats, 1000, seed=seed, duplicate=duplicate)
        for seed in range(40)
    )
    assert sum(any(misfits(league.run(RoundRobin()))) for league in leagues) <= 2


@pytest.mark.parametrize("seats", [2, 5])
def test_a_seats_advantage_is_found_in_elo(seats):
    league = SimulatedLeague(field(10, 0), seats, 20_000)
    league.seat_elos[1] = 80
    tally = league.run(RoundRobin()).tally
    first, second, *_ = seat_advantages(tally, rate(tally, league.field).fitted, per_set=1)
    assert 70 < second.low < 80 < second.high < 90
    assert first.low < -80 / (seats - 1) < first.high
