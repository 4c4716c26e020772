import json

from tests.harness import croupier, write_bot


def test_a_bot_is_tried_under_the_leagues_clock_with_its_listed_params(tmp_path):
    write_bot(tmp_path, "mine", "def act(self, view): time.sleep(self.params['nap'])")
    (tmp_path / "league.yaml").write_text(
        "game: commit\nclock: {bank: 300ms, startup: 60s}\n"
        "bots: [{path: mine.py, params: {nap: 600}}]\n"
    )
    done = croupier("check", "mine.py", "--league", "league.yaml", "--json", cwd=tmp_path, status=1)
    fault = json.loads(done.stdout)["fault"]
    assert fault["kind"] == "timeout" and "holds 0.3 s" in fault["hint"]
    assert fault["hint"].startswith("It was at mine.py, line 5, in act.")


def test_a_bot_that_works_is_told_so_with_its_figures():
    told = croupier("check", "sample:random", "--game", "commit").stdout
    assert told.startswith("random works")
    assert all(figure in told for figure in ("start-up", "a move", "memory"))


def test_a_game_must_be_named():
    assert "--game schweller" in croupier("check", "sample:random", status=2).stderr
