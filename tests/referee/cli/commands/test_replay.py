import json
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from referee.cli.matches.narration import tell_match
from referee.league.file import league_of, read_league
from tests.harness import AUCTION, croupier, run_without_ray, write_bot
from tests.unrated import play_matches

# Whether and where it crashes depends on its seed, its params and all its earlier turns.
FRAGILE = """
    luck = 0

    def act(self, view):
        self.luck += view.rng.random()
        print("luck", self.luck)
        if self.luck > self.params.get("limit", 1e9):
            os.kill(os.getpid(), 11)
        return view.rng.choice(view.legal)
"""


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    bot = write_bot(folder, "fragile", FRAGILE)
    (folder / "league.yaml").write_text(
        "game: commit\nmatches: 2\nseed: 5\noptions: {deals: 4}\nclock: {startup: 120s}\n"
        "bots: [{path: fragile.py, params: {limit: 2}}, sample:random]"
    )
    records = run_without_ray(read_league(folder / "league.yaml"), folder / "data")
    record = next(record for record in records if record["faults"])
    (folder / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    return SimpleNamespace(
        bot=bot,
        record=record,
        fault=record["faults"][0],
        stored=(record["id"], "--data", folder / "data"),
        downloaded=(folder / "all.jsonl", "--id", record["id"]),
    )


@contextmanager
def running(*args):
    command = [sys.executable, "-m", "referee.cli", *map(str, args)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def await_invitation(process):
    assert any(line.startswith("Waiting for your bot") for line in process.stderr)


def test_a_match_is_shown_alike_from_a_store_and_from_a_file(league):
    shown = croupier("replay", *league.stored).stdout
    moves = [line for line in shown.splitlines() if not line.lstrip().startswith("#")]
    assert moves == croupier("replay", *league.downloaded).stdout.splitlines()
    assert "forfeits (crash): killed by SIGSEGV" in shown
    assert all(" ".join(hand) in shown for hand in league.record["deals"][0]["hands"])


def test_a_seat_is_shown_its_positions_and_not_the_other_hands(league):
    shown = croupier("replay", *league.downloaded, "--seat", 1).stdout
    other, own = map(" ".join, league.record["deals"][0]["hands"])
    assert own in shown
    assert other not in shown
    assert "| legal: " in shown


def test_into_reproduces_a_recorded_crash_at_the_same_move(league):
    told = croupier("replay", *league.stored, "--into", league.bot, status=1)
    assert f"After {league.fault['move']} moves, it fails as recorded." in told.stdout
    assert "killed by SIGSEGV" in told.stdout
    assert "where the record has" not in told.stdout
    assert "luck" in told.stderr


def test_into_says_when_the_crash_is_gone_and_where_a_bot_differs(league):
    mended = croupier("replay", *league.downloaded, "--into", league.bot, "--param", "limit=99")
    assert "The recorded crash fault is gone." in mended.stdout
    other = croupier("replay", *league.downloaded, "--into", "sample:lowest", status=1)
    assert "where the record has" in other.stdout


def test_a_game_of_simultaneous_moves_in_a_file_is_retraced(tmp_path):
    (record,) = play_matches(AUCTION, ["sample:random"] * 3).records
    (tmp_path / "match.json").write_text(json.dumps(record, indent=2))
    replay = ("replay", tmp_path / "match.json", "--seat", 2, "--into", "sample:random")
    assert "--game" in croupier(*replay, status=2).stderr
    assert "played as recorded" in croupier(*replay, "--game", AUCTION).stdout


def test_what_cannot_be_replayed_is_named(league):
    assert "not played a match 99" in croupier("replay", 99, *league.stored[1:], status=2).stderr
    assert "--id" in croupier("replay", league.downloaded[0], status=2).stderr
    assert "0 to 1" in croupier("replay", *league.downloaded, "--seat", 2, status=2).stderr


def test_play_waits_for_a_bot_off_the_clock_and_shows_moves_as_they_are_made(tmp_path):
    # Like a breakpoint, it stops for longer than the whole bank, until it is told to go on.
    body = """
        def act(self, view):
            if view.deal == 1 and sys.stdin.readline():
                time.sleep(2.5)
                assert view.time_left < 0
            return view.legal[0]
    """
    bot = write_bot(tmp_path, "stopped", body)
    with running("play", "commit", "--wait", "--seed", 1, "-o", "deals=3") as play:
        await_invitation(play)
        with subprocess.Popen([sys.executable, bot], stdin=subprocess.PIPE) as debugged:
            shown = next(line for line in play.stdout if line.startswith("Deal 1"))
            assert debugged.poll() is None
            debugged.communicate(b"continue\n")
        shown += play.stdout.read()
        assert (play.wait(), debugged.returncode) == (0, 0)
    assert "forfeits" not in shown
    assert shown.count("Scores for deal") == shown.count("dealt by") == 3
    assert "--wait" in subprocess.run([sys.executable, bot], capture_output=True).stderr.decode()


def test_a_waited_for_bot_keeps_its_exception_for_the_debugger(league, tmp_path):
    bot = write_bot(tmp_path, "raising", "def act(self, view):\n    return {}[view.hand[0]]")
    with running("replay", *league.stored, "--wait") as replay:
        await_invitation(replay)
        pdb = [sys.executable, "-m", "pdb", "-c", "continue", bot]
        session = subprocess.run(pdb, input="p 'seat', view.seat\n", capture_output=True, text=True)
        assert f"('seat', {league.fault['seat']})" in session.stdout
        assert replay.wait() == 1


@pytest.mark.parametrize("game", ["commit", AUCTION])
def test_a_match_told_as_it_goes_reads_as_its_record_does(game):
    record = json.loads(croupier("play", game, "--seed", 2, "--json").stdout)
    shown = croupier("play", game, "--seed", 2).stdout
    assert shown.startswith("\n".join(tell_match(record)) + "\nrank")


def test_a_lone_comparison_is_found_without_data(tmp_path):
    league = league_of(["sample:random", "sample:lowest"], game="commit", matches=2)
    run_without_ray(league, tmp_path / "croupier-data" / "comparisons" / "new-vs-old-1")

    assert croupier("replay", 2, cwd=tmp_path).stdout.startswith("Match 2 of commit\n")
