from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from referee.cluster.contract import Joined, Lost, Requested
from referee.coordinator import coordinator
from referee.coordinator.worker_supply import demand
from referee.domain.errors import CroupierError
from referee.domain.match import Plan
from referee.domain.program import Entry, Program
from referee.domain.progress import Progress
from referee.domain.result import FaultKind
from referee.domain.versions import Status
from referee.domain.work import Incident
from referee.store.store import Store
from tests.referee.cluster.watching import events
from tests.referee.league.made_up import has, league, run
from tests.rigs.repeating_workers import RepeatingPool
from tests.rigs.stand_in_workers import StandInPool, StandInWorker


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(coordinator, "_TICK", 0.01)


class Cluster(StandInPool):
    """A worker on each node, replaced when it is lost. `fails(node, worker)` gives a cause."""

    def __init__(self, nodes, fails, raised=False):
        super().__init__(*(StandInWorker(node, 10) for node in nodes))
        self.nodes, self.fails, self.raised = set(nodes), fails, raised

    def scale(self, demand):
        for node in sorted(self.nodes - {worker.node for worker in self.workers.values()}):
            self.hire(StandInWorker(node, 10))

    def set_aside(self, node):
        self.nodes.remove(node)
        return bool(self.nodes)

    def wait(self, seconds):
        events = super().wait(seconds)
        if len(events) == 1 and (cause := self.fails(self.workers[events[0].worker], events[0][1])):
            del self.workers[events[0].worker]
            return [Lost(events[0].worker, cause, self.raised)]
        return events


class Lacking(StandInWorker):
    """It cannot start version 1."""

    def play(self, order):
        refused = [match for match in order.matches if 1 in match.lineup]
        order.matches = [match for match in order.matches if 1 not in match.lineup]
        order.programs.pop(1, None)
        report = super().play(order)
        report.returned += refused
        report.refusals = [Incident(1, FaultKind.STARTUP, "no Java here")] if refused else []
        return report


def ids(records):
    return [record["id"] for record in records]


def test_lost_workers_and_repeated_results_change_no_record(tmp_path):
    rng = np.random.default_rng(1)
    pool = Cluster("ab", lambda worker, report: rng.random() < 0.1 and "killed")

    records = run(league(), tmp_path / "rough", RepeatingPool(pool, seed=1))

    assert events(tmp_path / "rough", "worker_lost") and events(tmp_path / "rough", "repeated")
    assert records == run(league(), tmp_path / "calm")


def test_a_node_whose_workers_keep_failing_is_set_aside(tmp_path):
    pool = Cluster("ab", lambda worker, _: worker.node == "b" and "its disk is full", raised=True)

    records = run(league(matches=10**9), tmp_path, pool, until=lambda _: pool.nodes == {"a"})

    (line,) = events(tmp_path, "node_set_aside")
    assert (line["node"], line["cause"]) == ("b", "its disk is full")
    assert not any(record["faults"] for record in records)


def test_the_only_node_may_die_worker_by_worker_and_be_replaced(tmp_path):
    pool = StandInPool(*(StandInWorker("old", 2) for _ in range(8)))

    def kill_one(store):
        old = [id for id, worker in pool.workers.items() if worker.node == "old"]
        if old and has(20)(store):
            del pool.workers[old[0]]
            pool.events.append(Lost(old[0], "cut off"))
        elif not pool.workers:
            pool.hire(StandInWorker("new", 10))

    assert ids(run(league(), tmp_path, pool, until=kill_one)) == list(range(1, 301))
    assert len(events(tmp_path, "worker_lost")) == 8


def test_a_node_without_the_sandbox_is_set_aside_at_once(tmp_path):
    pool = Cluster("a", lambda *_: None)
    pool.nodes.add("b")
    pool.events += [Requested(99, "b"), Lost(99, "The sandbox is required", raised=True)]
    pool.scale = lambda demand: None

    assert ids(run(league(), tmp_path, pool)) == list(range(1, 301))
    assert pool.nodes == {"a"}


def test_the_run_stops_with_the_cause_when_every_node_keeps_failing(tmp_path):
    with pytest.raises(CroupierError, match=r"(?s)no fault of the bots.*ZeroDivisionError"):
        run(league(), tmp_path, Cluster("ab", lambda *_: "ZeroDivisionError", raised=True))

    assert "ZeroDivisionError" in events(tmp_path, "run_failed")[0]["message"]
    with Store.open(tmp_path) as store:
        assert store.history.snapshots()[-1].state == "failed"


def test_one_match_that_kills_its_worker_stops_even_an_endless_league(tmp_path):
    def fails(worker, report):
        return any(result.id == 50 for result in report.results) and "segmentation fault"

    with pytest.raises(CroupierError, match="segmentation fault"):
        run(league(matches=10**9), tmp_path, Cluster("abcdef", fails))


def test_a_bot_is_not_blamed_before_a_node_that_is_still_starting_has_tried_it(tmp_path):
    pool = StandInPool(Lacking("bare", 10))
    pool.events.append(Requested(9, "slow"))

    def the_slow_node_joins(store):
        if store.results.last_arrival() >= 50 and 9 not in pool.workers:
            pool.workers[9] = StandInWorker("slow", 10)
            pool.events.append(Joined(9, "slow"))

    records = run(league(), tmp_path, pool, until=the_slow_node_joins)

    assert ids(records) == list(range(1, 301))
    assert [line["node"] for line in events(tmp_path, "node_set_aside")] == ["bare"]
    with Store.open(tmp_path) as store:
        assert store.logs.incidents(1) == []


def test_a_bot_that_starts_nowhere_is_put_out_and_the_others_play_on(tmp_path):
    records = run(league(), tmp_path, StandInPool(Lacking("a", 10), Lacking("b", 10)))

    assert len(records) == 300
    with Store.open(tmp_path) as store:
        assert store.roster.versions()[1].status is Status.FAILED


def test_what_waits_at_a_stuck_worker_goes_to_an_idle_one(tmp_path):
    stuck = StandInWorker("slow", per_report=0)

    records = run(league(), tmp_path, StandInPool(stuck, StandInWorker("quick", 10)), has(299))

    assert len(stuck.held) == 1
    assert len(records) == 299


def test_the_worker_that_is_ready_first_leaves_the_other_its_half(tmp_path):
    class Eager(StandInWorker):
        def play(self, request):
            return replace(super().play(request), capacity=4096)

    workers, held = [Eager("first", per_report=1), Eager("second", per_report=1)], []

    run(league(matches=300), tmp_path, StandInPool(*workers),
        lambda store: held.extend(len(worker.held) for worker in workers))  # fmt: skip

    assert 140 <= max(held) <= 150


def test_work_in_flight_is_bounded_by_what_workers_ask_for(tmp_path):
    worker, held = StandInWorker("here", per_report=10), []

    run(league(matches=10**9), tmp_path, StandInPool(worker),
        lambda store: held.append(len(worker.held)) or has(1000)(store))  # fmt: skip

    assert 0 < max(held) <= 40


def test_a_pause_from_another_connection_holds_the_league_until_it_is_lifted(tmp_path):
    counts = []

    def meddle(store):
        last = store.history.snapshots(1)
        with Store.open(tmp_path) as other:
            if other.fact("paused") is None and has(50)(store):
                other.set_fact("paused", True)
            elif last and last[0].state == "paused" and not last[0].busy:
                counts.append(store.results.last_arrival())
                other.set_fact("paused", len(counts) < 20)
        return counts and has(counts[0] + 50)(store)

    run(league(matches=10**9), tmp_path, until=meddle, keep_running=True)

    assert len(counts) >= 20 and len(set(counts[:20])) == 1


def test_a_plan_from_another_connection_may_seat_a_version_that_is_new(tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "_TICK", 0.3)
    asked = []

    def ask_for_friendlies(store):
        if len(asked) < 5 and has(10 + 40 * len(asked))(store):
            with Store.open(tmp_path) as other, other.database.writing():
                stage = other.stages.put("friendly", None, {}, None, False)
                version = other.roster.add(Entry(f"new{len(asked)}", Program(code="0" * 64)))
                other.roster.activate(version)
                other.stages.enter(stage.id, [1, version])
                asked.append(other.schedule.add(stage.id, Plan(np.array([[1, version]] * 200))))
        return has(1300)(store)

    records = run(league(), tmp_path, until=ask_for_friendlies, keep_running=True)

    assert Counter(record["rated"] for record in records) == {True: 300, False: 1000}


@pytest.mark.parametrize(
    ("progress", "rate", "wanted"),
    [
        (Progress(state="waiting", expected=10**6, queued=20_000), 0, 1),
        (Progress(expected=1000, queued=900, workers=2, busy=2), 500, 1),
        (Progress(expected=3_000_000, queued=20_000, workers=2, busy=2), 1000, 20),
        (Progress(expected=3000, queued=6, tables=2, workers=2, busy=2), 0.01, 8),
        (Progress(expected=None, queued=500, workers=3, busy=3), 10, 6),
        (Progress(state="paused", expected=10**6, queued=20_000, workers=2), 0, 0),
        (Progress(state="waiting", workers=2), 0, 0),
    ],
)
def test_the_autoscaler_is_asked_only_for_workers_that_would_have_work(progress, rate, wanted):
    assert demand(progress, rate) == wanted
