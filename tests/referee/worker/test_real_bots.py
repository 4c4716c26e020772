"""Bots that are large, slow or unlucky in their machine, in leagues on the default settings."""

import os
import shutil
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from referee.cluster.contract import Joined, Lost
from referee.coordinator.coordinator import Coordinator, StrandedError
from referee.domain.errors import CroupierError
from referee.experiments.fault_explanation import ADVICE, explain
from referee.league.file import league_of
from referee.league.open_league import open_league
from referee.league.reports.standings import find_stage, standings
from referee.league.stage import StageState
from referee.metrics.metrics import Metrics
from referee.store.store import Store
from referee.table.chance import bot_seed, league_secret
from tests.harness import WorkersWithoutRay, records_in, run_without_ray, worker_config, write_bot
from tests.rigs.machines import CROUPIER, stored, wait_for

FIRST = "def act(self, view): return view.legal[0]"
SHARES = "max_tables = 4096"


def commit(bots, **settings):
    return league_of(bots, **{"game": "commit", "seats": 2, "seed": 1} | settings)


def rows_in(folder):
    with Store.open(folder) as store:
        report = standings(store, StageState(store, find_stage(store, None)))
    return {row["bot"]: row for row in report["standings"]}


def faults_in(folder):
    return {name: row["faults"] for name, row in rows_in(folder).items() if row["faults"]}


def output_in(folder, version):
    with Store.open(folder) as store:
        return store.logs.output(version)


def test_a_bot_that_keeps_400_kb_for_each_match_gets_fewer_tables_and_no_fault(tmp_path):
    body = """
        held = most = 0
        def on_start(self, view):
            self.kept = b"x" * 400_000
            Tested.held += 1
            if Tested.held > Tested.most + 100:
                Tested.most = Tested.held
                print(Tested.most, flush=True)
        def act(self, view): return view.legal[0]
        def on_end(self, view, outcome): Tested.held -= 1
    """
    league = commit(["sample:random", write_bot(tmp_path, "keeps", body)], matches=6000)

    assert len(run_without_ray(league, tmp_path / "data")) == 6000

    assert faults_in(tmp_path / "data") == {}
    most = int(output_in(tmp_path / "data", version=2).split()[-1])
    assert 500 < most < league.settings.limits.memory / 400_000


def test_a_bot_whose_first_move_in_each_process_is_slow_pays_once_for_one_hang(tmp_path):
    (folder := tmp_path / "cold").mkdir()
    (folder / "bot.yaml").write_text("tables: 1\n")
    third_match = [bot_seed(league_secret(1), 3, seat) for seat in (0, 1)]
    body = f"""
        warm = False
        def on_start(self, view):
            if view._seed in {third_match}: time.sleep(600)
        def act(self, view):
            if not Tested.warm: time.sleep(0.5)
            Tested.warm = True
            return view.legal[0]
    """
    write_bot(folder, "bot", body)

    records = run_without_ray(commit(["sample:random", str(folder)], matches=20), tmp_path / "data")

    assert [record["id"] for record in records if record["faults"]] == [3]
    assert faults_in(tmp_path / "data") == {"cold": 1}


def test_five_bots_that_load_for_25_seconds_are_started_once_and_finish_their_league(tmp_path):
    body = f"@classmethod\ndef setup(cls): print('loading', flush=True); time.sleep(25)\n{FIRST}"
    body += f"\n{SHARES}"  # A trial would load it twice more.
    bots = [write_bot(tmp_path, name, body, before=f"# {name}") for name in "abcde"]
    league = commit(bots, seats=5, matches=20, clock={"startup": "60s"})

    assert len(run_without_ray(league, tmp_path / "data")) == 20

    assert faults_in(tmp_path / "data") == {}
    for version in range(1, 6):
        assert output_in(tmp_path / "data", version) == "loading\n"


def test_a_bot_that_asks_to_share_and_mixes_up_its_matches_is_told_of_tables_1(tmp_path):
    (folder := tmp_path / "mixes").mkdir()
    body = """
        max_tables = 16
        def on_start(self, view): Tested.view = view
        def act(self, view): return Tested.view.legal[0]
    """
    write_bot(folder, "bot", body)
    run_without_ray(league := commit(["sample:random", str(folder)], matches=8), tmp_path / "many")
    with Store.open(tmp_path / "many") as store:
        incidents = store.logs.incidents(2)
    hints = [explain(each, league.settings, ADVICE["grpc"]).hint for each in incidents]
    assert any("tables: 1" in hint for hint in hints)

    (folder / "bot.yaml").write_text("tables: 1\n")
    run_without_ray(commit(["sample:random", str(folder)], matches=8), tmp_path / "one")

    assert faults_in(tmp_path / "one") == {}


def test_a_bot_that_passed_its_trial_is_not_told_that_it_mixed_up_its_matches(tmp_path):
    bot = write_bot(tmp_path, "raises", "def act(self, view): return view.legal[100]")
    run_without_ray(commit(["sample:random", bot], matches=8), tmp_path / "data")

    with Store.open(tmp_path / "data") as store:
        assert max(incident.tables for incident in store.logs.incidents(2)) <= 1


def test_quick_bots_play_on_in_a_ladder_beside_one_that_sleeps(tmp_path):
    sleeps = write_bot(
        tmp_path, "sleeps", f"{SHARES}\ndef act(self, view): time.sleep(0.08); return view.legal[0]"
    )
    league = commit(["sample:random", "sample:lowest", sleeps], format="ladder", matches=10**9)
    seen = Counter()

    def the_sleeper_has_played():
        rows = rows_in(tmp_path / "data") if stored(tmp_path / "data") else {}
        seen.update({name: row["matches"] - seen[name] for name, row in rows.items()})
        return seen["sleeps"] >= 1 and seen["random"] >= 1500

    run_without_ray(league, tmp_path / "data", should_stop=the_sleeper_has_played)

    # At an equal share of the matches, the quick bots would have had to wait for 750 of its own.
    assert seen["sleeps"] < 100
    assert rows_in(tmp_path / "data")["sleeps"]["time_share"] > 0.5
    assert faults_in(tmp_path / "data") == {}


@pytest.mark.needs("node")
def test_a_bot_whose_runtime_is_missing_keeps_its_rating_and_plays_when_it_is_back(tmp_path):
    bots, data = ["sample:random", "sample:lowest", "sample:javascript"], tmp_path / "data"
    run_without_ray(commit(bots, matches=60), data)
    before = rows_in(data)["javascript"]
    (path := tmp_path / "bin").mkdir()
    for folder in map(Path, os.environ["PATH"].split(os.pathsep)):
        for program in folder.glob("*"):
            if program.name != "node" and not (path / program.name).is_symlink():
                (path / program.name).symlink_to(program)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(path))
        with pytest.raises(StrandedError, match=r"Install Node\.js"):
            run_without_ray(commit(bots, matches=120), data)

    during = rows_in(data)["javascript"]
    assert (during["status"], during["rated"]) == ("active", True)
    assert during["matches"] == before["matches"]
    assert len(records_in(data)) == 80
    assert len(run_without_ray(commit(bots, matches=120), data)) == 120
    assert faults_in(data) == {}


class ReplacedWorkers(WorkersWithoutRay):
    """A worker that raises is lost and replaced, as on Ray."""

    def __init__(self, *args):
        super().__init__(*args)
        self._args = args

    def wait(self, seconds):
        try:
            return super().wait(seconds)
        except CroupierError as error:
            self.close()
            (lost,), new = self.workers, WorkersWithoutRay(*self._args)
            self.workers, self.requests = {lost + 1: new.workers[1]}, {lost + 1: new.requests[1]}
            return [Lost(lost, str(error), raised=True), Joined(lost + 1, "here")]


def test_deleting_the_build_cache_in_mid_run_blames_no_bot(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path / "cache"))
    (folder := tmp_path / "reads").mkdir()
    (folder / "book.txt").write_text("0")
    write_bot(folder, "bot", "def act(self, view): return view.legal[int(open('book.txt').read())]")
    league, data = commit(["sample:random", str(folder)], matches=400, tables=8), tmp_path / "data"
    deleted = []

    def delete_once():
        if not deleted and stored(data):
            deleted.append(stored(data))
            shutil.rmtree(cache)
        return False

    with open_league(league, data) as store:
        pool = ReplacedWorkers(worker_config(store, league), store.code_store)
        try:
            Coordinator(store, pool, Metrics()).run(delete_once)
        finally:
            pool.close()

    assert deleted[0] < len(records_in(data)) == 400
    assert faults_in(data) == {}


def test_a_machine_that_freezes_during_a_build_does_not_fail_the_bot(tmp_path):
    (folder := tmp_path / "built").mkdir()
    write_bot(folder, "bot", FIRST, before=f"# {tmp_path}")
    (folder / "bot.yaml").write_text(
        "build: sleep 2; sleep 0.5\nrun: python bot.py\nprotocol: grpc"
    )
    (league := tmp_path / "league.yaml").write_text(
        "{game: commit, build: {time: 6s}, bots: [built]}"
    )
    check = psutil.Popen([*CROUPIER, "check", folder, "--league", league], stdout=subprocess.PIPE)

    def building():
        with suppress(psutil.NoSuchProcess):
            family = check.children(recursive=True)
            return any(process.name() == "sleep" for process in family) and [check, *family]

    frozen = wait_for(building, "the build")
    for process in frozen:
        process.suspend()
    time.sleep(7)
    for process in frozen:
        process.resume()

    assert b"built works" in check.communicate()[0]
