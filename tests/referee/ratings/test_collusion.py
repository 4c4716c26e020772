import pytest

from referee.formats.round_robin import RoundRobin
from referee.ratings.collusion import Favour
from tests.rigs.schweller_field import SchwellerField
from tests.rigs.simulated_league import SimulatedLeague
from tests.rigs.studies import field, suspicions


def test_two_that_collude_among_ten_at_schweller_are_found_and_nobody_else():
    found = suspicions(SchwellerField(1000, seed=0, colluders=(2, 4)).run(RoundRobin()))
    assert [each[:3] for each in found] == [(Favour.HELPED, 2, 4), (Favour.FED, 2, 4)]
    assert not suspicions(SchwellerField(1000, seed=0).run(RoundRobin()))


@pytest.mark.parametrize("duplicate", [False, True])
def test_the_size_of_the_help_is_told(duplicate):
    league = SimulatedLeague(field(10, 0), 5, 10_000, duplicate=duplicate)
    league.edges[7, 3] = 120
    helped = suspicions(league.run(RoundRobin()))[0]
    assert helped[:3] == (Favour.HELPED, 7, 3)
    assert helped.meetings == pytest.approx(10_000 * 2 / 9, rel=0.03)
    assert helped.elo == pytest.approx(120, abs=30)


def test_a_bot_that_throws_its_matches_to_one_rival_is_the_only_one_named():
    league = SimulatedLeague(field(6, 0), 2, 30_000)
    league.edges[4, 2] = -400
    (fed,) = suspicions(league.run(RoundRobin()))
    assert fed[:3] == (Favour.FED, 2, 4)
    assert fed.elo == pytest.approx(400, abs=50)


def test_honest_fields_raise_few_alarms():
    leagues = (
        SimulatedLeague(field(10, seed), 5, 600, seed=seed, duplicate=seed % 2)
        for seed in range(40)
    )
    assert sum(bool(suspicions(league.run(RoundRobin()))) for league in leagues) <= 2
