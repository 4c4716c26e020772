"""Leagues, records and hosting, in a game whose referee is a command."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from referee.bots.referee_files import referee_for
from referee.domain.errors import BadInputError
from referee.league.file import league_of
from referee.league.open_league import open_league
from tests.harness import croupier, records_in, run_without_ray
from tests.referee.server.hosts import hosting, until
from tests.referee.worker.command.arena import shell_bot, write_game
from tests.rigs.machines import stored, wait_for

EXAMPLE = Path(__file__).parents[4] / "examples" / "territory"


def two_bots(folder):
    return [shell_bot(folder, "one"), shell_bot(folder, "two", "echo 2")]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    league = league_of(two_bots(folder), game=write_game(folder), matches=4, duplicate=True)
    return folder, league, run_without_ray(league, folder / "data")


def test_the_matches_of_a_set_share_a_seed_and_swap_seats(played):
    first, second, third, _ = played[2]

    assert first["seed"] == second["seed"] != third["seed"]
    assert first["conversation"][0]["input"] == second["conversation"][0]["input"]
    assert first["seats"] == second["seats"][::-1]


def test_verify_runs_the_referee_on_the_recorded_answers(played, tmp_path):
    record, game, file = played[2][0], played[1].settings.game, tmp_path / "records.jsonl"
    file.write_text(json.dumps(record))
    assert "1 record follows" in croupier("verify", file, "--game", game).stdout
    assert "use --game" in croupier("verify", file, status=1).stderr

    file.write_text(json.dumps(record | {"scores": [50, 60]}))
    assert "the scores should be" in croupier("verify", file, "--game", game, status=1).stderr


def test_a_seat_is_replayed_into_a_bot(played, tmp_path):
    folder, data = played[0], ("--data", played[0] / "data")
    other = shell_bot(tmp_path, "one", '[ "$turn" = 2 ] && echo oh >&2 && exit 4; echo 7')

    same = croupier("replay", 1, "--into", folder / "one", *data)
    changed = croupier("replay", 1, "--into", other, *data, status=1)

    assert "played as recorded, in 3 turns" in same.stdout
    assert "it plays 7, where the record has 1" in changed.stdout
    assert "exited with status 4" in changed.stdout


def test_a_replay_names_the_seed_that_the_referee_was_given(played):
    told = croupier("replay", 1, "--data", played[0] / "data").stdout
    assert told.startswith(f"Match 1 of duel, with the seed {played[2][0]['seed']}\n")


def test_a_league_goes_on_only_if_its_changed_referee_gives_the_stored_results(played, tmp_path):
    folder, league, _ = played
    script = folder / "arena" / "referee.py"
    before, data = script.read_text(), shutil.copytree(folder / "data", tmp_path / "data")

    def reopen(text):
        script.write_text(text)
        referee_for.cache_clear()
        with open_league(league, data) as store:
            return store.results.last_arrival()

    try:
        with pytest.raises(BadInputError, match="py has changed, and match 1 no longer"):
            reopen(before.replace("+ int(answer)", "+ 2 * int(answer)"))
        assert reopen(f"{before}# A comment.\n") == 4
    finally:
        script.write_text(before)
        referee_for.cache_clear()


def test_a_referee_that_ignores_its_seed_cannot_play_duplicates(tmp_path):
    game = write_game(tmp_path, "ignores-seed")

    with pytest.raises(BadInputError, match="Given one seed twice, the referee told the bots diff"):
        run_without_ray(league_of(two_bots(tmp_path), game=game, duplicate=True), tmp_path / "data")
    assert (
        len(run_without_ray(league_of(two_bots(tmp_path), game=game, matches=2), tmp_path / "data"))
        == 2
    )


def test_bots_that_play_alone_get_each_input_of_a_folder_and_the_lowest_score_wins(tmp_path):
    run = 'echo "Score = $({bot1} <{input})"'
    keys = {"seats": 1, "inputs": "in", "better": "lower", "result": {"pattern": r"= (\d+)"}}
    game = write_game(tmp_path, run=run, **keys)
    (inputs := tmp_path / "arena" / "in").mkdir()
    for number in (1, 2, 3):
        (inputs / f"case {number}.txt").write_text(f"{number}\n")
    answers = {"low": 'echo "1$turn"', "high": 'echo "2$turn"', "invalid": "echo 0"}
    bots = [shell_bot(tmp_path, name, answer) for name, answer in answers.items()]

    records = run_without_ray(league_of(bots, game=game, matches=9), tmp_path / "data")

    assert {r["input"]: r["scores"] for r in records if r["seats"] == ["low"]} == {
        f"in/case {number}.txt": [10 + number] for number in (1, 2, 3)
    }
    rows = json.loads(croupier("standings", "--data", tmp_path / "data", "--json").stdout)
    assert [row["bot"] for row in rows["standings"]] == list(answers)


def test_killed_and_resumed_each_match_is_stored_once_and_no_process_is_left(tmp_path):
    bots = [shell_bot(tmp_path, "one"), shell_bot(tmp_path, "two", "sleep 0.1; echo 2")]
    keys, data = {"game": write_game(tmp_path), "matches": 12}, tmp_path / "data"
    code = "from tests.harness import *; from referee.league.file import league_of\n"
    code += f"run_without_ray(league_of({bots}, **{keys}), Path({str(data)!r}))"

    def playing():
        family = psutil.Process(league.pid).children(recursive=True)
        with suppress(psutil.Error):
            return family if any("referee.py" in each.cmdline() for each in family) else None

    with subprocess.Popen([sys.executable, "-c", code], cwd=EXAMPLE.parents[1]) as league:
        wait_for(lambda: stored(data), "a result")
        family = wait_for(playing, "a match")
        league.kill()

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_gone, family)), "the processes to end")
    before = records_in(data)
    after = run_without_ray(league_of(bots, **keys), data)
    assert 0 < len(before) < 12
    assert [record["id"] for record in after] == list(range(1, 13))
    assert all(record in after for record in before)


def test_a_hosted_contest_takes_an_upload_and_rates_it(tmp_path):
    league = f"game: {EXAMPLE / 'game.yaml'}\nseats: 2\nbots: [{EXAMPLE / 'walker.py'}]"
    with hosting(tmp_path, league, checks=True) as host:
        ann = host.entrant("ann")
        wrong = ann.verdict(ann.send("wrong", b"while input():\n    print('pass')\n"))
        right = ann.verdict(ann.send("mine", (EXAMPLE / "greedy.py").read_bytes()))
        with host.playing():
            until(lambda: host.played("mine") >= 4)

        assert (wrong["state"], right["state"]) == ("rejected", "accepted")
        assert "the referee refused its answer" in wrong["summary"]
        assert host.standings()["mine"]["rating"] is not None
        host.anybody.get("/game/code", status=404)
