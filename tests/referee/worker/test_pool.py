from contextlib import closing

from referee.domain.match import Match
from referee.domain.work import WorkRequest
from referee.league.entries import enter_all
from referee.league.file import league_of
from referee.worker import pool
from referee.worker.config import WorkerConfig
from referee.worker.local import play_out
from referee.worker.worker import Worker


def test_processes_are_kept_warm_only_while_they_fit_in_memory():
    league = league_of(["sample:random"] * 6, game="commit", seats=2)
    pairs = [(0, 1), (2, 3), (4, 5), (0, 1)]
    matches = [Match(id, id, pair) for id, pair in enumerate(pairs, 1)]

    def starts_and_most_live(memory):
        worker = Worker(WorkerConfig(league.settings, bytes(16), memory=memory))
        entries = enter_all(league.bots, worker.builds.code_store, league.settings)
        programs = {version: entry.program for version, entry in enumerate(entries)}
        reports = list(play_out(worker, programs, matches))
        assert sum(len(report.results) for report in reports) == 4
        return sum(len(r.starts) for r in reports), max(r.processes for r in reports)

    assert starts_and_most_live(2**32) == (6, 6)
    starts, live = starts_and_most_live(1)
    assert starts >= 6
    assert live == 2


def test_a_large_field_keeps_only_its_cohort_warm_unless_starts_are_dear(monkeypatch):
    league = league_of(["sample:random"] * 4, game="commit", seats=2, clock={"startup": "120s"})
    monkeypatch.setattr(pool, "COHORT", 2)
    monkeypatch.setattr(pool, "_KEPT_WARM", 0)
    monkeypatch.setattr(pool, "_STARTS_WAITED", 10**6)
    with closing(Worker(WorkerConfig(league.settings, bytes(16)))) as worker:
        entries = enter_all(league.bots, worker.builds.code_store, league.settings)
        programs = {version: entry.program for version, entry in enumerate(entries)}
        for id, pair in enumerate([(0, 1), (2, 3)], 1):
            report = worker.play(WorkRequest([Match(id, id, pair)], programs=programs), 1)
            while report.busy:
                report = worker.play(WorkRequest(), 1)
        assert report.processes == 4
        monkeypatch.setattr(pool, "_STARTS_WAITED", 0)
        assert worker.play(WorkRequest(), 0).seated.keys() == {2, 3}


def test_a_crowded_worker_starts_further_bots_as_soon_as_the_last_are_up(monkeypatch):
    keys = {"game": "commit", "seats": 2, "options": {"deals": 1000}, "clock": {"startup": "120s"}}
    league = league_of(["sample:random"] * 4, **keys)
    monkeypatch.setattr(pool, "_MOST_IN_PLAY", 2)
    monkeypatch.setattr(pool, "_ADMIT_EVERY", 10**6)
    with closing(Worker(WorkerConfig(league.settings, bytes(16)))) as worker:
        entries = enter_all(league.bots, worker.builds.code_store, league.settings)
        programs = {version: entry.program for version, entry in enumerate(entries)}
        report = worker.play(WorkRequest([Match(1, 1, (0, 1)), Match(2, 2, (2, 3))], programs), 0)
        assert report.seated.keys() == {0, 1}
        while report.tables < 2:
            assert not report.results
            report = worker.play(WorkRequest(), 0.02)
