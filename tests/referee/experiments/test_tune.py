from pathlib import Path

import pytest

from referee.app.league_run import LeagueRun, RunOptions
from referee.app.tuning_run import play_tuning, tuning_request
from referee.bots.game_files import plugin_for
from referee.domain.errors import BadInputError
from referee.experiments.tune import CannotTuneError
from referee.league.reports.standings import find_stage, standings
from referee.league.stage import StageState
from referee.store.store import Store
from referee.worker.config import WorkerConfig
from tests.harness import WorkersWithoutRay, write_bot
from tests.rigs.machines import stored

DARTS = str(Path(__file__).parents[2] / "games" / "darts.py")
DUEL = str(Path(DARTS).with_name("duel.py"))
AIM = """
params_per_match = {shared}

def __init__(self):
    self.x = self.params{x}

def act(self, view):
    assert dict(self.params).get("grip") != "broken"
    return self.x
"""


@pytest.fixture(autouse=True)
def starts(monkeypatch):
    """Workers are called in this process. Gives the versions that they start."""
    started = []

    class Workers(WorkersWithoutRay):
        def __init__(self, run):
            config = WorkerConfig(run.store.settings, run.store.secret, run.hidden)
            super().__init__(config, run.store.code_store)

        def wait(self, seconds):
            events = super().wait(seconds)
            started.extend(
                s.version for e in events if hasattr(e, "report") for s in e.report.starts
            )
            return events

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.close()

    monkeypatch.setattr(LeagueRun, "workers", lambda run, should_stop: Workers(run))
    return started


def tuned(folder, params, x='.get("x", 2)', shared=True, stop_at=None, start=None, **keys):
    bot = write_bot(folder, "aim", AIM.format(shared=shared, x=x))
    keys = {"game": DARTS, "seed": 1, "matches": 1200, "sandbox": "off"} | keys
    request = tuning_request([bot], params, start or {}, None, keys, folder / "data")
    seen = []

    def should_stop():
        return bool(stop_at is not None and seen and stored(folder / "data") >= stop_at)

    return play_tuning(request, RunOptions(), should_stop, seen.append)


def test_it_finds_the_best_value_of_a_game_with_one_seat(tmp_path):
    game = str(Path(DARTS).with_name("guess.py"))
    report = tuned(tmp_path, {"x": "0..100"}, game=game, seats=1)
    assert abs(report["best"]["x"] - 60) <= 3 and report["rank_by"] == "score"
    true_gain = ((60 - 2) ** 2 - (60 - report["best"]["x"]) ** 2) / 10
    assert report["low"] < true_gain < report["high"]


@pytest.mark.parametrize("seats", [2, 3])
def test_it_finds_the_best_value_in_a_few_processes_and_rates_no_trial(tmp_path, starts, seats):
    report = tuned(tmp_path, {"x": "0..20", "grip": "firm,broken"}, seats=seats)
    assert abs(report["best"]["x"] - 13) <= 2 and report["best"]["grip"] == "firm"
    assert report["improved"] and 100 < report["low"] < report["gain"] < report["high"]
    assert report["matches"] <= 1200 and report["fresh_matches"] >= 290
    assert len(starts) <= 30
    with Store.open(tmp_path / "data") as store:
        shown = standings(store, StageState(store, find_stage(store, None)), retired=True)
    assert [row["bot"] for row in shown["standings"]] == ["aim-tuned", "aim"]
    assert shown["matches"] == report["fresh_matches"]


@pytest.mark.parametrize(
    ("x", "stops", "start"), [('["x"]', [0, 50], {"x": 10}), ('.get("x", 2)', [4], {})]
)
def test_a_tuning_that_was_stopped_ends_as_one_that_was_not(tmp_path, x, stops, start):
    """A bot with no default starts from the middle."""
    (whole := tmp_path / "whole").mkdir()
    for stop_at in stops:
        assert tuned(tmp_path, {"x": "0..20"}, x, matches=100, stop_at=stop_at)["gain"] is None
    resumed, at_once = (tuned(each, {"x": "0..20"}, x, matches=100) for each in (tmp_path, whole))
    assert resumed | {"data": None} == at_once | {"data": None}
    assert resumed["start"] == start
    assert tuned(tmp_path, {"x": "0..20"}, x, matches=100) == resumed
    with pytest.raises(BadInputError, match="holds a tuning of other"):
        tuned(tmp_path, {"x": "0..19"}, x, matches=100)


def test_a_parameter_that_does_nothing_finds_no_gain_in_processes_of_its_own(tmp_path):
    report = tuned(tmp_path, {"idle": "a,b"}, shared=False, matches=200)
    assert report["low"] < 0 < report["high"] and not report["improved"]
    assert report["best"] == {} != report["candidate"]


def test_with_no_gain_the_best_values_are_the_starting_ones(tmp_path):
    report = tuned(tmp_path, {"x": "0..7"}, start={"x": 13}, matches=400)
    assert report["gain"] < 0 and report["candidate"]["x"] <= 7
    assert report["best"] == {"x": 13}


def test_a_tuning_whose_game_was_edited_is_another_tuning(tmp_path):
    (game := tmp_path / "edited_darts.py").write_text(Path(DARTS).read_text())
    tuned(tmp_path, {"x": "0..20"}, game=str(game), stop_at=0)
    game.write_text(game.read_text().replace("(13, ", "(3, "))
    plugin_for.cache_clear()
    with pytest.raises(BadInputError, match="holds a tuning of other"):
        tuned(tmp_path, {"x": "0..20"}, game=str(game))


def test_a_match_that_is_only_repeated_counts_once(tmp_path):
    report = tuned(tmp_path, {"x": "0..8"}, game=DUEL, matches=300)
    assert (report["improved"], report["fresh_matches"]) == (False, 2)
    assert report["repeats"] > 50


def test_values_that_break_the_game_when_they_are_behind_gain_nothing(tmp_path):
    report = tuned(tmp_path, {"x": "0,9"}, game=DUEL, options={"luck": 1}, matches=300)
    assert not report["improved"]


def test_a_bot_that_cannot_play_its_starting_values_is_refused_with_the_cause(tmp_path):
    with pytest.raises(CannotTuneError, match="AssertionError"):
        tuned(tmp_path, {"grip": "firm,broken"}, start={"grip": "broken"})
