from collections import Counter

import numpy as np
import pytest

from referee.formats.contract import Pause
from referee.formats.round_robin import RoundRobin
from referee.ratings.standings import rate
from tests.rigs.simulated_league import SimulatedLeague
from tests.rigs.studies import cohort_sizes, meetings

FIELDS = [(2, 2), (6, 2), (21, 2), (5, 5), (8, 6), (16, 8), (17, 13), (23, 5), (40, 13), (100, 5)]


def plan(bots, seats, matches, **settings):
    return RoundRobin().next(SimulatedLeague([0] * bots, seats, matches, **settings).situation)


@pytest.mark.parametrize(("bots", "seats"), [*FIELDS, (3, 8), (200, 8)])
def test_shares_of_matches_and_seats_are_even_at_every_length(bots, seats):
    seated = plan(bots, seats, 700).lineups[:, :, None] == np.arange(1, bots + 1)
    by_seat = seated.cumsum(axis=0)
    assert np.ptp(by_seat.sum(axis=1), axis=1).max() <= (1 if bots <= 16 else 2)
    assert np.ptp(by_seat, axis=(1, 2)).max() <= 1


@pytest.mark.parametrize(("bots", "seats"), [(7, 2), (9, 5), (45, 5)])
@pytest.mark.parametrize("owners", [{}, {1: 1, 2: 1, 3: 1}])
def test_raising_the_matches_only_appends(bots, seats, owners):
    stepwise, at_once = (
        SimulatedLeague([0] * bots, seats, 0),
        SimulatedLeague([0] * bots, seats, 2000),
    )
    stepwise.owners = at_once.owners = owners
    for stepwise.matches in (1, 50, 60, 333, 2000):
        stepwise.run(RoundRobin())
    assert (stepwise.lineups == at_once.run(RoundRobin()).lineups).all()


def test_a_secret_gives_the_same_lineups_in_every_release():
    assert plan(7, 5, 99).lineups[-1].tolist() == [7, 2, 5, 1, 4]
    assert plan(30, 5, 99).lineups[-1].tolist() == [16, 19, 22, 25, 1]
    assert plan(7, 5, 99, seed=1).lineups.tolist() != plan(7, 5, 99).lineups.tolist()


@pytest.mark.parametrize("bots", [4, 7, 16, 21, 40])
def test_at_two_seats_all_play_all_once_before_any_play_twice(bots):
    assert set(meetings(plan(bots, 2, bots * (bots - 1) // 2).lineups, bots)) == {1}


@pytest.mark.parametrize(("bots", "seats"), [(6, 5), (9, 3), (12, 8), (16, 5), (16, 13)])
def test_opponents_and_neighbours_even_out(bots, seats):
    lineups = plan(bots, seats, 10_000).lineups
    met = meetings(lineups, bots)
    assert np.ptp(met) < 0.12 * met.mean()
    before = Counter(zip(lineups.ravel(), np.roll(lineups, 1, axis=1).ravel(), strict=True))
    assert len(before) == bots * (bots - 1)
    assert max(before.values()) < 1.5 * min(before.values())


def test_fewer_bots_than_seats_all_play_every_match_with_changing_neighbours():
    lineups = plan(3, 8, 300).lineups.tolist()
    assert all(sorted(Counter(lineup).values()) == [2, 3, 3] for lineup in lineups)
    assert len({tuple(lineup[:2]) for lineup in lineups}) == 9


@pytest.mark.parametrize(("bots", "seats"), [(20, 5), (50, 5), (100, 2), (100, 8), (200, 8)])
def test_a_large_field_meets_in_small_cohorts_that_cover_every_pair(bots, seats):
    made = plan(bots, seats, 50_000)
    assert cohort_sizes(made).max() <= 16
    met = meetings(made.lineups, bots)
    assert met.min() > 0
    assert met.std() < 0.5 * met.mean()


def test_a_hundred_bots_need_few_process_starts():
    made = plan(100, 5, 300_000)
    assert len(made.lineups) == 300_000
    assert cohort_sizes(made).sum() < 1400


@pytest.mark.parametrize(("bots", "seats"), [(100, 2), (100, 5), (200, 8), (60, 13)])
def test_a_short_league_in_a_large_field_is_connected(bots, seats):
    league = SimulatedLeague([0] * bots, seats, 2 * bots // seats + 1).run(RoundRobin())
    ratings = rate(league.tally, league.field)
    assert ratings.groups == 1
    assert all(row.rated for row in ratings.rows)


@pytest.mark.parametrize(("old", "new", "seats"), [(6, 1, 5), (4, 4, 2), (10, 2, 5), (30, 7, 5)])
@pytest.mark.parametrize("duplicate", [False, True])
def test_newcomers_catch_up_first_and_then_share_evenly(old, new, seats, duplicate):
    league = SimulatedLeague([0] * (old + new), seats, 600, duplicate=duplicate)
    everyone, league.field = league.field, league.field[:old]
    league.run(RoundRobin())
    league.field, league.matches = everyone, 700
    league.run(RoundRobin())
    assert (league.lineups[600:] > old).any(axis=1).all()
    assert rate(league.tally, everyone).groups == 1

    league.matches = 5000
    assert (
        np.ptp(league.run(RoundRobin()).tally.played_by(everyone)) <= 6 * league.situation.per_set
    )


def test_a_second_newcomer_also_comes_level():
    league = SimulatedLeague([0] * 10, 3, 0)
    for bots, league.matches in ((8, 800), (9, 900), (10, 4000)):
        league.field = list(range(1, bots + 1))
        league.run(RoundRobin())
    assert np.ptp(league.tally.played_by(league.field)) <= 6


def test_what_a_newcomer_is_owed_is_known_only_when_nothing_is_pending():
    league = SimulatedLeague([0] * 5, 2, 100)
    league.field.pop()
    league.ask(RoundRobin())
    league.field.append(5)
    league.matches = 200
    assert league.ask(RoundRobin()) is Pause.WAIT
