"""Leagues, comparisons and tunings that are ranked by score, between real processes."""

from collections import defaultdict
from pathlib import Path

import pytest

from referee.app.comparison_run import comparison_league
from referee.app.league_view import LeagueView
from referee.cli.leagues.standings_output import print_report
from referee.domain.errors import BadInputError
from referee.experiments.compare import Comparison
from referee.league.file import league_of
from referee.league.open_league import open_league
from referee.ratings.sequential import Bounds
from tests.games import guess
from tests.harness import WorkersWithoutRay, run_without_ray, worker_config, write_bot

GUESS = str(Path(guess.__file__))


def guessers(folder, *numbers):
    body = "max_tables = 500\ndef act(self, view):\n    return {}"
    return [write_bot(folder, f"says{number}", body.format(number)) for number in numbers]


def report_of(folder, *added, **keywords):
    with LeagueView.open(folder) as view:
        return view.report(None, False, *added, **keywords)


def order(report):
    return [row["bot"] for row in report["standings"]]


def test_at_one_seat_a_late_entrant_plays_the_same_seeds(tmp_path, capsys):
    bots, data = guessers(tmp_path, 45, 90, 60), tmp_path / "data"
    run_without_ray(league_of(bots[:2], game=GUESS, seats=1, matches=120, seed=1), data)
    records = run_without_ray(league_of(bots, game=GUESS, seats=1, matches=240, seed=1), data)
    luck = defaultdict(list)
    for record in records:
        luck[record["seats"][0]].append(record["moves"][:2])
    assert luck["says60"] == luck["says45"] == luck["says90"] and len(luck["says60"]) == 80

    report = report_of(data, "head_to_head", "by_position")
    assert report["rank_by"] == "score" and order(report) == ["says60", "says45", "says90"]
    assert [row["worst_rank"] for row in report["standings"]] == [1, 2, 3]
    best, middle, _ = report["standings"]
    assert best["score"] == pytest.approx(best["mean_score"]) and best["relative"] > 0.99
    assert report["head_to_head"]["says60"]["says45"]["lead"] == pytest.approx(
        best["score"] - middle["score"]
    )
    worst = report["worst_seeds"]["says90"][0]
    assert records[worst["match"] - 1]["scores"] == [worst["score"]]
    assert records[worst["match"] - 1]["set"] == worst["set"]
    print_report(report, "text")
    assert "worst seeds" in capsys.readouterr().out
    with pytest.raises(BadInputError, match="rival"):
        report_of(data, rank_by="place")


@pytest.mark.parametrize("format", ["round-robin", "knockout"])
def test_in_a_cooperative_game_each_bot_plays_with_itself(tmp_path, format):
    league = league_of(guessers(tmp_path, 30, 60, 80), game=GUESS, format=format, matches=60)
    records = run_without_ray(league, tmp_path / "data")
    assert all(len(set(record["seats"])) == 1 for record in records)
    assert order(report_of(tmp_path / "data"))[0] == "says60"


def test_mixed_partners_show_who_plays_well_with_whom(tmp_path):
    bots = guessers(tmp_path, 20, 100, 40)
    run_without_ray(
        league_of(bots, game=GUESS, partners="mixed", duplicate=True, matches=1800, seed=1),
        tmp_path / "data",
    )
    table = report_of(tmp_path / "data", "head_to_head")["head_to_head"]
    assert table["says20"]["says100"]["score"] > table["says20"]["says40"]["score"] + 40


def test_compare_needs_no_opponent_at_one_seat(tmp_path):
    bots = guessers(tmp_path, 60, 40)
    league = comparison_league(bots, None, {"game": GUESS, "seed": 1, "matches": 20_000})
    with open_league(league, tmp_path / "data") as store:
        pool = WorkersWithoutRay(worker_config(store, league), store.code_store)
        try:
            report = Comparison(store, Bounds()).run(pool)
        finally:
            pool.close()
    assert report["passed"] and report["low"] < 40 < report["high"] and report["elo"] is None
    assert report["gain1"] == pytest.approx(9, abs=2)
    with pytest.raises(BadInputError, match="alone"):
        comparison_league([*bots, bots[0]], None, {"game": GUESS, "seats": 1})


@pytest.mark.parametrize(
    ("game", "keys", "rank_by", "partners"),
    [
        ("commit", {}, "place", "mixed"),
        ("commit", {"rank_by": "Score"}, "score", "mixed"),
        ("openspiel:kuhn_poker", {}, "score", "mixed"),
        ("openspiel:tiny_hanabi", {}, "score", "self"),
        ("openspiel:catch", {}, "score", "mixed"),
    ],
)
def test_the_game_gives_the_default(game, keys, rank_by, partners):
    settings = league_of([], game=game, **keys).settings
    assert (settings.rank_by, settings.partners) == (rank_by, partners)


def test_what_cannot_be_ranked_is_refused():
    with pytest.raises(BadInputError, match="has a rival"):
        league_of([], game=GUESS, rank_by="place")
    with pytest.raises(BadInputError, match="none could win a round"):
        league_of([], game=GUESS, seats=2, partners="mixed", format="swiss")
