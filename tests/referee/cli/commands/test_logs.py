"""A league of good and bad bots, run as an organiser would, and its logs read afterwards."""

import json

import pytest

from tests.harness import croupier, without_ray, write_bot
from tests.referee.worker.arena import marked

BAD = {
    "raises": "print('\\x1b]0;title\\x07\\x9b2Jhello'); {}['key']",
    "crashes": "os.abort()",
    "hangs": "time.sleep(600)",
    "cheats": "return 99",
}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    for name, misdeed in BAD.items():
        write_bot(folder, name, f"def act(self, view): {misdeed}")
    write_bot(folder, "typo", "def act(self view): pass")
    write_bot(folder, "good", "def act(self, view): return view.legal[0]")
    (folder / "league.yaml").write_text(
        "game: commit\nseats: 2\nmatches: 420\nseed: 1\nbench: {faults: 2, share: 10%}\n"
        "clock: {bank: 300ms, startup: 60s}\n"
        f"bots: [sample:random, {{path: '*.py', args: ['{folder}/mark']}}]\n"
    )
    done = croupier("run", "league.yaml", "--json", cwd=folder, prepare=without_ray)
    assert not marked(f"{folder}/mark")
    return folder, {row["bot"]: row for row in json.loads(done.stdout)["standings"]}


def logs(league, *args, status=0):
    done = croupier("logs", *args, cwd=league[0], status=status)
    return done.stdout + done.stderr


def test_the_league_finishes_with_every_fault_charged_to_the_right_bot(league):
    rows = league[1]
    kinds = {"raises": "error", "crashes": "crash", "hangs": "timeout", "cheats": "illegal"}
    for name, kind in kinds.items():
        assert rows[name]["status"] == "benched" and rows[name]["reason"].endswith(f" {kind})")
    assert rows["typo"]["status"] == "failed"
    assert {name for name, row in rows.items() if row["rated"]} == {"good", "random"}
    assert rows["good"]["faults"] == rows["random"]["faults"] == 0


def test_logs_give_the_position_traceback_and_output_with_no_escapes(league):
    told = logs(league, "raises")
    assert told.startswith("raises (benched): ")
    assert all(part in told for part in ("hand: ", "Traceback", "line 5 raised KeyError", "hello"))
    assert all(letter.isprintable() or letter == "\n" for letter in told)


def test_logs_give_the_signal_and_why_a_bot_did_not_start(league):
    assert json.loads(logs(league, "crashes", "--json"))["faults"][0]["detail"].endswith("SIGABRT")
    assert "Hint: Syntax error in typo.py, line 5" in logs(league, "typo")


def test_a_wrong_name_gets_the_nearest(league):
    assert "Did you mean 'hangs'?" in logs(league, "hang", status=2)
