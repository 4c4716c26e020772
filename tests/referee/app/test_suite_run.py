import json
from contextlib import closing

import pytest

from referee import League
from referee.app import league_run
from referee.app.league_run import RunOptions, open_run
from referee.app.suite_run import open_suite_run
from referee.app.suite_view import SuiteView
from referee.domain.errors import BadInputError
from tests.harness import AUCTION, WorkersWithoutRay, croupier
from tests.referee.league.made_up import league
from tests.referee.league.suite.made_up import BOTS, commit, play, suite
from tests.rigs.stand_in_provider import KEY, StandInProvider


@pytest.mark.parametrize("between_games", [False, True])
def test_a_stopped_suite_goes_on_to_the_same_records(tmp_path, monkeypatch, between_games):
    monkeypatch.setattr("referee.coordinator.coordinator._WAIT", 0)
    config, seen = suite([commit("a"), commit("b", matches=600), commit("c")]), []
    play(config, tmp_path / "whole")

    def is_far_enough():
        if between_games:
            return SuiteView(tmp_path / "parts").status().games["b"].state == "finished"
        return bool(seen) and seen[-1].matches > 60

    stopped = play(config, tmp_path / "parts", should_stop=is_far_enough, watch=seen.append)
    status = SuiteView(tmp_path / "parts").status()
    assert not stopped["finished"] and (status.state, status.expected) == ("stopped", 720)
    assert [status.games[name].matches for name in "ac"] == [60, 0]
    assert (status.games["b"].matches == 600) == between_games

    assert play(config, tmp_path / "parts", watch=seen.append)["finished"]
    assert [p.state for p in seen if p.is_last] == ["stopped", "finished"]
    assert {p.expected for p in seen} == {720}
    whole, parts = (list(SuiteView(tmp_path / name).records()) for name in ("whole", "parts"))
    assert len(whole) == 720 and whole == parts


def test_a_game_that_is_added_is_played_and_one_that_is_removed_no_longer_counts(tmp_path):
    play(suite([commit("a"), commit("b")]), tmp_path)

    report = play(suite([commit("b"), commit("c")]), tmp_path)

    assert (list(report["games"]), report["matches"]) == (["b", "c"], 120)
    assert report["about_games"]["b"]["stage"] == "main"


def test_a_folder_holds_either_one_game_or_several(tmp_path):
    play(suite([commit("a")]), tmp_path / "several")
    with open_run(league(), tmp_path / "one", RunOptions()):
        pass

    with pytest.raises(BadInputError, match="holds a league of one game"):
        play(suite([commit("a")]), tmp_path / "one")
    with (
        pytest.raises(BadInputError, match="holds a league of several games"),
        open_run(league(), tmp_path / "several", RunOptions()),
    ):
        pass


def test_a_bot_is_added_to_every_game_or_to_none(tmp_path):
    league = League(tmp_path, games=["commit", "schweller"], bots=BOTS)

    league.add("sample:random", name="four")
    with pytest.raises(BadInputError, match="not schweller"):
        league.add("sample:keeper")

    assert [len(rows) for rows in league.report().games.values()] == [4, 4]


@pytest.mark.needs("bwrap")
def test_one_budget_is_shared_so_that_no_game_is_left_out(tmp_path, monkeypatch, caplog):
    def open_workers(config, code_store, *_):
        return closing(WorkersWithoutRay(config, code_store))

    def run(budget):
        games = [commit(name, options={"deals": 1}, matches=n) for name, n in lengths.items()]
        models = {"small": provider.settings(concurrency=1)}
        config = suite(
            games, ["model:small", "sample:lowest"], models=models, budget=budget, tables=1
        )
        with open_suite_run(config, tmp_path, RunOptions(metrics_port=0)) as run:
            assert not run.play(lambda: False, seen.append)
            return run.standings()

    monkeypatch.setattr(league_run, "open_workers", open_workers)
    monkeypatch.setenv("STAND_IN_KEY", KEY)
    lengths = {"first": 1000, "second": 1000, "brief": 1}
    seen = []
    with StandInProvider() as provider:
        report = run(budget=0.1)
        spent = provider.cost
        run(budget=0.1)

    assert 0.1 <= spent < 0.105 and provider.cost == spent == pytest.approx(report["cost"])
    first, second, brief = report["about_games"].values()
    assert first["cost"] == pytest.approx(second["cost"], rel=0.2) and brief["matches"] == 1
    assert all(row["rated"] for row in report["standings"])
    assert [p.state for p in seen if p.is_last] == ["stopped"]
    assert caplog.text.count("is spent") == caplog.text.count("The budget of 0.10 is spent") == 2


def test_one_command_plays_every_game_on_one_ray(tmp_path):
    (tmp_path / "two.yaml").write_text(
        f"games: [commit, {{game: {AUCTION}, seats: 2}}]\nmatches: 4\nclock: {{bank: 30s, "
        "startup: 60s}\nbots: [sample:random, {name: other, path: 'sample:random'}]"
    )

    done = croupier("run", "two.yaml", "--json", "--workers=1", "--metrics-port=0", cwd=tmp_path)
    (tmp_path / "all.jsonl").write_text(croupier("export", cwd=tmp_path).stdout)

    report = json.loads(done.stdout)
    assert (report["finished"], report["matches"], len(report["games"])) == (True, 8, 2)
    verified = croupier("verify", "all.jsonl", "--game", AUCTION, cwd=tmp_path)
    assert "8 records follow the rules" in verified.stdout
    assert "Match 1 of commit" in croupier("replay", 1, "--game", "commit", cwd=tmp_path).stdout
