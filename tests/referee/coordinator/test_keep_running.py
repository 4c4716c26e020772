"""The coordinator of a served league, whose field comes and goes."""

import time
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from referee.coordinator import coordinator
from referee.coordinator.backlog import Backlog
from referee.coordinator.dispatch import Capacity
from referee.coordinator.planner import Planner
from referee.coordinator.start_failures import StartFailures
from referee.domain.match import Plan
from referee.domain.result import FaultKind
from referee.domain.versions import Status
from referee.domain.work import Incident, Timing
from referee.league.field import add_bot
from referee.league.file import league_of
from referee.league.open_league import open_league
from referee.league.stage import format_of
from referee.store.store import Store
from tests.referee.cluster.watching import events
from tests.referee.league.made_up import BOTS, has, league, run
from tests.rigs.stand_in_workers import StandInPool, StandInWorker


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(coordinator, "_TICK", 0.01)


def ticked(times):
    return lambda store: len(store.history.snapshots()) >= times


def test_a_lone_bot_does_not_use_up_the_matches_on_itself(tmp_path):
    assert run(league(BOTS[:1]), tmp_path, until=ticked(5), keep_running=True) == []


def test_a_format_waits_for_a_bot_that_it_names(tmp_path):
    gauntlet = league(format="gauntlet", format_options={"challengers": "ann"})
    assert run(gauntlet, tmp_path, until=ticked(5), keep_running=True) == []
    assert "'ann'" in events(tmp_path, "format_waiting")[0]["message"]


def test_an_idle_worker_is_still_called_while_it_has_bots_to_watch(tmp_path):
    class Warm(StandInWorker):
        idle_calls = 0

        def play(self, order):
            self.idle_calls += not (self.held or order.matches)
            report = super().play(order)
            report.processes = 2
            return report

    worker = Warm("here", 10)
    run(
        league(),
        tmp_path,
        StandInPool(worker),
        lambda _: worker.idle_calls > 5,
        keep_running=True,
    )
    assert not worker.held


def test_faults_in_unrated_matches_bench_nobody(tmp_path):
    class Faulty(StandInWorker):
        def play(self, order):
            report = super().play(order)
            report.incidents = [
                Incident(1, FaultKind.ERROR, "raised", match=result.id, seat=0)
                for result in report.results
            ]
            return report

    run(league(matches=2), tmp_path)
    with Store.open(tmp_path) as store:
        stage = store.stages.put("unrated", None, {}, None, False)
        store.stages.enter(stage.id, [1, 2])
        store.schedule.add(stage.id, Plan(np.array([[1, 2]] * 50, np.int32)))
    pool = StandInPool(Faulty("here", 10))
    assert len(run(league(matches=2), tmp_path, pool)) == 52
    with Store.open(tmp_path) as store:
        assert store.roster.versions()[1].status is Status.ACTIVE


def test_a_pause_left_by_a_server_does_not_hold_up_a_plain_run(tmp_path):
    run(league(), tmp_path, until=has(10))
    with Store.open(tmp_path) as store:
        store.set_fact("paused", True)
    assert len(run(league(), tmp_path)) == 300


def test_an_abandoned_match_is_never_dealt_again(tmp_path):
    class Abandoning(StandInWorker):
        def play(self, order):
            report = super().play(order)
            report.abandoned = [result for result in report.results if result.id == 7]
            report.results = [result for result in report.results if result.id != 7]
            return report

    records = run(league(), tmp_path, StandInPool(Abandoning("here", 10)))
    assert [record["id"] for record in records] == [id for id in range(1, 302) if id != 7]


def test_a_node_that_starts_a_bot_after_refusing_it_is_used_for_it():
    nodes = StartFailures(has_played=lambda version: False)
    nodes.note_refusal("a", Incident(1, FaultKind.STARTUP, "too slow"))
    assert nodes.avoided_by("a") == {1}
    nodes.note_start("a", 1)
    assert nodes.avoided_by("a") == set()


def test_a_ladder_drops_its_plan_for_a_newcomer_but_not_for_each_of_a_rush(tmp_path):
    endless = league_of(BOTS, game="commit", seats=2, format="ladder")
    with open_league(endless, tmp_path) as store:
        backlog = Backlog()
        planner, waiting = Planner(store, backlog, format_of), []
        planner.refresh()
        for name in ("first", "second"):
            planner.plan(Capacity(100))
            (bot,) = league_of([{"path": "sample:keeper", "name": name}], game="commit").bots
            add_bot(store, bot)
            planner.refresh()
            waiting.append(len(backlog))
    assert waiting[0] == 0 < waiting[1]


def test_a_ladder_keeps_seconds_of_play_pending_however_much_a_worker_would_take(tmp_path):
    class Roomy(StandInWorker):
        def play(self, order):
            time.sleep(0.02)
            return replace(super().play(order), capacity=10_000)

    worker, held = Roomy("here", per_report=1), []
    run(league(format="ladder", matches=10**6), tmp_path, StandInPool(worker),
        lambda store: held.append(len(worker.held)) or has(30)(store))  # fmt: skip
    # At most 50 a second are played.
    assert 100 <= max(held) < 1000


def test_a_ladder_sends_more_to_quick_bots_before_any_match_of_theirs_has_ended(tmp_path):
    class Deciding(StandInWorker):
        def play(self, order):
            time.sleep(0.02)
            (timing := Timing()).note(10_000, 0.01)
            return replace(super().play(order), capacity=10_000, timings={1: timing})

    worker, looks = Deciding("here", per_report=0), count()
    run(league(format="ladder", matches=10**6), tmp_path, StandInPool(worker),
        lambda store: len(worker.held) > 1000 or next(looks) > 500)  # fmt: skip
    assert len(worker.held) > 1000


def test_challenges_are_sent_first_and_as_urgent_while_rated_matches_wait(tmp_path):
    class Watched(StandInWorker):
        def play(self, order):
            sent.append(([match.id for match in order.matches], order.urgent))
            return super().play(order)

    sent = []
    run(league(matches=2), tmp_path)
    with Store.open(tmp_path) as store:
        stage = store.stages.put("unrated", None, {}, None, False)
        store.stages.enter(stage.id, [1, 2])
        first = store.schedule.add(stage.id, Plan(np.array([[1, 2]] * 10, np.int32)))
    run(league(), tmp_path, StandInPool(Watched("here", 10)))
    assert set().union(*(urgent for _, urgent in sent)) == set(range(first, first + 10))
    assert all(set(ids[: len(urgent)]) == urgent for ids, urgent in sent)


def test_the_versions_are_read_again_only_when_one_has_changed(tmp_path):
    with open_league(league(), tmp_path) as store, Store.open(tmp_path) as other:
        planner = Planner(store, Backlog(), format_of)
        planner.refresh()
        before = planner.versions
        other.set_fact("paused", False)
        assert not planner.refresh()
        assert planner.versions is before
        other.roster.retire(2)
        assert planner.refresh()
        assert planner.versions == other.roster.versions() != before
        assert planner.versions[1] is before[1]


def test_a_bot_that_leaves_recalls_only_its_own_matches(tmp_path):
    """A bot's trial ends when no match waits for it, so in a rush of versions none would finish."""

    class Stuck(StandInWorker):
        def play(self, order):
            returned.extend((report := super().play(order)).returned)
            return replace(report, capacity=30)

    def retire_one(store):
        if len(worker.held) == 30 and not returned:
            store.roster.retire(1)
        return bool(returned)

    worker, returned = Stuck("here", per_report=0), []
    run(league(), tmp_path, StandInPool(worker), retire_one)
    assert {1 in match.lineup for match in returned} == {True}
    assert not any(1 in match.lineup for match in list(worker.held)[1:])
