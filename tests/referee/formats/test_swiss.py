from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from referee.formats.registry import make_format
from referee.formats.rounds import rounds
from referee.formats.swiss import scores
from tests.rigs.simulated_league import SimulatedLeague
from tests.rigs.studies import field


def play(elos, seats, matches=3000, seed=0, **options):
    swiss = make_format("swiss", options)
    league = SimulatedLeague(elos, seats, matches, seed=seed).run(swiss)
    return rounds(league.situation), swiss.places(league.situation)


def meetings(played):
    groups = [sorted(group.versions) for one in played for group in one.groups]
    return Counter(pair for group in groups for pair in combinations(group, 2))


@pytest.mark.parametrize("bots", [4, 12, 17, 32])
def test_pairs_are_not_rematched(bots):
    played, _ = play(field(bots, 0), 2)
    assert set(meetings(played).values()) == {1}


@pytest.mark.parametrize(("bots", "count"), [(5, 5), (6, 5), (7, 7), (8, 6), (12, 11)])
def test_no_round_forces_a_rematch_on_a_later_one(bots, count):
    for seed in range(12):
        played, _ = play(field(bots, seed), 2, seed=seed, rounds=count, matches_per_group=2)
        assert len(played) == count
        assert set(meetings(played).values()) == {1}


def test_a_round_stored_by_an_earlier_release_is_played_on():
    swiss, league = make_format("swiss", {"rounds": 7}), SimulatedLeague(field(7, 0), 2, 100)
    league.step(swiss)
    del league.schedule[0].note["ahead"]
    assert list(meetings(rounds(league.run(swiss).situation)).values()) == [1] * 21


def test_large_tables_have_few_rematches_and_go_by_standing():
    played, _ = play(field(60, 0), 5, 6000)
    met = meetings(played)
    assert max(met.values()) <= 3
    assert len(met) > 0.8 * met.total()
    points = {version: score.points for version, score in scores(played[:-1]).items()}
    within = [np.std([points[version] for version in g.versions]) for g in played[-1].groups]
    assert np.mean(within) < 0.6 * np.std(list(points.values()))


@pytest.mark.parametrize(("bots", "seats"), [(7, 2), (14, 5), (25, 13)])
def test_nobody_has_a_second_bye_before_all_have_had_one(bots, seats):
    played, _ = play(field(bots, 0), seats, rounds=9)
    had = dict.fromkeys(range(1, bots + 1), 0)
    assert len(played) == 9
    for one in played:
        assert len(one.byes) == bots % seats
        for version in one.byes:
            had[version] += 1
        assert max(had.values()) - min(had.values()) <= 1


def test_a_bye_neither_helps_nor_harms():
    played, places = play([-3000, 0, 3000], 2, rounds=3)
    assert [scores(played)[version].points for version in (1, 2, 3)] == [0, 1.5, 3]
    assert places == {3: 1, 2: 2, 1: 3}


def test_places_follow_strength():
    elos = field(40, 1)
    _, places = play(elos, 5, 10_000)
    assert np.corrcoef(elos, [places[version] for version in range(1, 41)])[0, 1] < -0.85


def test_a_bot_whose_opponent_leaves_wins_the_round():
    league = SimulatedLeague([3000, 0], 2, 100)
    league.ask(make_format("swiss", {}))
    league.play(0.5)
    league.withdraw(1)
    assert scores(rounds(league.situation))[2].points == 1


def test_matches_per_group_overrides_the_total():
    played, _ = play(field(10, 0), 5, rounds=2, matches_per_group=15)
    assert [group.played for one in played for group in one.groups] == [15] * 4


def test_only_the_latest_round_is_read_from_the_matches():
    league = SimulatedLeague(range(0, 400, 20), 4, 2000).run(make_format("swiss", {}))
    read = []

    def outcomes(plan):
        read.append(plan.note["round"])
        return league.outcomes(plan)

    past = rounds(replace(league.situation, outcomes=outcomes))
    assert read == [len(past)] == [7]
    assert sum(group.played for one in past for group in one.groups) == 2000
