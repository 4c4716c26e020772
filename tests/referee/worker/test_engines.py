"""UCI engines, as real processes in the sandbox."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from referee.domain.errors import BadInputError
from referee.domain.match import Match
from referee.domain.work import WorkRequest
from referee.experiments.unrated_matches import UnratedMatches
from referee.league.file import league_of
from referee.table.verify import Record, verify
from tests.harness import croupier, write_bot
from tests.rigs import toy_engine
from tests.unrated import play_matches

TOY = f"uci:{toy_engine.__file__}"


def toy(tc=None, **params):
    return {"path": TOY, "params": params, "tc": tc}


def play(*bots, matches=1, **settings):
    played = play_matches("chess", bots, matches, **settings)
    for record in played.records:
        verify(Record.read(record))
    return played


def test_an_engine_hears_its_options_once_and_each_game_from_its_start():
    played = play(toy(hash=32, Score=-7), toy("depth=5"), matches=2, tc="nodes=1000")
    heard = [line for line in played.logs[0].splitlines() if not line.startswith("id ")]
    assert heard[:10] == [
        "uci",
        "setoption name Threads value 1",
        "setoption name Hash value 32",
        "setoption name Score value -7",
        "isready",
        "ucinewgame",
        "isready",
        "position startpos",
        "go nodes 1000",
        "position startpos moves g1f3 g8f6",
    ]
    assert (heard.count("uci"), heard.count("ucinewgame")) == (1, 2)
    assert "go depth 5" in played.logs[1]
    record = played.records[0]
    assert (record["ending"], record["tc"]) == ("repetition", ["nodes=1000", "depth=5"])
    first = record["searches"][0]
    assert first.pop("seconds") >= 0
    assert first == {"move": 0, "seat": 0, "score": -7, "depth": 3, "nodes": 77}


def test_each_side_has_its_own_clock_and_is_told_both():
    played = play(toy("2/100+5"), toy(), tc="60")
    white, black = ([ln for ln in log.splitlines() if ln.startswith("go")] for log in played.logs)
    assert white[0] == "go wtime 105000 btime 60000 winc 5000 binc 0 movestogo 2"
    assert white[1].endswith("movestogo 1") and black[0].endswith("btime 60000 winc 5000 binc 0")
    own = [each for each in played.records[0]["searches"] if each["seat"] == 0]
    assert [each["clock"] for each in own] == pytest.approx([110, 215, 220, 325], abs=4)


@pytest.mark.parametrize(
    ("mode", "tc", "kind", "detail"),
    [
        ("illegal", "60", "illegal", "e1e5 was not a legal move"),
        ("none", "nodes=9", "illegal", "its bestmove was no move"),
        ("crash", "60", "crash", "killed by SIGABRT"),
        ("crash", "nodes=9", "crash", "killed by SIGABRT"),
        ("flood", "nodes=9", "protocol", "it wrote more than 64 MB, and no answer to go"),
        ("late", "0.5", "timeout", "ran out of time"),
    ],
)
def test_a_failure_costs_one_game_and_the_next_is_unharmed(mode, tc, kind, detail):
    bots = [toy(tc, Mode=mode), toy("nodes=9")]
    matches = UnratedMatches(league_of(bots, game="chess", clock={"startup": "120s"}))
    reports = list(matches.play([(0, 1), (1, 0)]))
    lost, clean = map(matches.record, sorted(r for report in reports for r in report.results))
    assert lost["faults"] == [{"seat": 0, "kind": kind, "move": 2, "detail": detail}]
    assert (lost["ending"], len(lost["moves"]), lost["ranks"]) == ("forfeit", 2, [2, 1])
    assert (clean["faults"], clean["ending"]) == ([], "repetition")
    (incident,) = (each for report in reports for each in report.incidents)
    assert "startpos moves g1f3 g8f6" in incident.position
    assert ("the network is damaged" in incident.output) == (mode == "crash")
    verify(Record.read(lost))


def test_many_info_lines_before_a_move_are_no_fault_and_are_not_logged():
    played = play(toy(Mode="chatter"), toy(), tc="nodes=9")
    assert not played.incidents and "currmove" not in played.logs[0]
    assert played.logs[0].count("go nodes 9") == 4
    assert [each["move"] for each in played.records[0]["searches"]] == list(range(8))


def test_an_engine_that_never_says_readyok_does_not_start():
    (refusal,) = play(toy(Mode="deaf"), toy(), clock={"startup": "1.5s"}).refusals
    assert (refusal.kind, refusal.detail) == ("startup", "it did not answer isready in time")


@pytest.mark.parametrize(
    ("rule", "score", "plies", "ending", "scores"),
    [
        ("resign", -400, 5, "adjudicated win", [-1, 1]),
        ({"draw": {"after": 3, "moves": 2}}, 10, 6, "adjudicated draw", [0, 0]),
        ({"resign": {}, "draw": {"after": 0, "moves": 1}}, -399, 8, "repetition", [0, 0]),
    ],
)
def test_scores_end_a_game_when_the_league_asks(rule, score, plies, ending, scores):
    (record,) = play(toy(Score=score), toy(), tc="60", adjudicate=rule).records
    assert (len(record["moves"]), record["ending"], record["scores"]) == (plies, ending, scores)


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"Scor": 1}, "no option 'Scor'. Did you mean 'Score'?"),
        ({"Score": 1001}, "'Score' takes a whole number from -1000 to 1000, got 1001"),
        ({"EvalFile": "a\nquit"}, "takes one line of text"),
        ({"EvalFile": "./no/net.nnue"}, "there is no file or folder"),
        ({"Hash": 1024}, "Raise limits.memory"),
    ],
)
def test_options_that_cannot_be_given_are_refused_before_play(params, error):
    with pytest.raises(BadInputError, match=error):
        play(toy(**params), toy())


@pytest.mark.needs("bwrap")
def test_a_network_is_shown_read_only_and_another_makes_another_version(tmp_path):
    versions = []
    for weights in "12", "34":
        (net := tmp_path / "net.nnue").write_text(weights)
        (record,) = play(toy(EvalFile=str(net)), toy(), tc="60").records
        assert record["searches"][0]["score"] == int(weights)
        versions.append(record["versions"][0])
    assert len(set(versions)) == 2


def test_our_own_bot_plays_an_engine_that_is_on_the_path_and_hears_the_opening(
    tmp_path, monkeypatch
):
    engine = tmp_path / "toy-1.5"
    engine.write_text(f"#!/usr/bin/env python\n{Path(toy_engine.__file__).read_text()}")
    engine.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    (book := tmp_path / "book.txt").write_text("Nf3 Nf6\n")
    body = "def act(self, view): return view.find('Nf6') or view.find('Ng8')"
    played = play("uci:toy-1.5", write_bot(tmp_path, "knight", body), openings=str(book), tc="60+9")
    (record,) = played.records
    assert (record["seats"][0], record["ending"]) == ("toy-1.5", "repetition")
    assert [each["move"] for each in record["searches"]] == [2, 3, 4, 5, 6, 7]
    assert 75 < record["searches"][1]["clock"] <= 78


def test_an_engine_plays_only_chess_and_only_an_engine_counts_nodes():
    with pytest.raises(BadInputError, match="plays 'chess', not commit"):
        league_of([TOY], game="commit")
    with pytest.raises(BadInputError, match="only an engine can be held to nodes=5"):
        league_of([{"path": "sample:random", "tc": "nodes=5"}], game="chess")
    with pytest.raises(BadInputError, match="no program 'no-such-engine' on PATH"):
        league_of(["uci:no-such-engine"], game="chess")


def test_any_bot_of_any_game_gets_a_full_clock_for_each_match_and_no_more(tmp_path):
    body = """
        max_tables = 100
        def act(self, view):
            time.sleep(0.7)
            return view.legal[0]
    """
    slow = write_bot(tmp_path, "slow", body)
    bots = [{"path": slow, "tc": "1.2"}, "sample:random"]
    for record in play_matches("openspiel:tic_tac_toe", bots, 2, tc="100").records:
        assert record["tc"] == ["1.2", "100"]
        assert [(f["seat"], f["kind"]) for f in record["faults"]] == [(0, "timeout")]
        assert record["faults"][0]["move"] >= 2


def test_check_tries_an_engine_that_its_manifest_names(tmp_path):
    shutil.copy(toy_engine.__file__, tmp_path / "engine.py")
    (tmp_path / "bot.yaml").write_text("protocol: UCI\n")
    told = croupier("check", tmp_path, "--game", "chess", "--tc", "60", status=1).stdout
    assert "failed (illegal)" in told and "startpos moves" in told and "as in e2e4" in told


def test_tune_refuses_a_range_that_the_engine_does_not_take(tmp_path):
    command = ("tune", TOY, "--game", "chess", "--param", "Score=0..2000")
    assert "from -1000 to 1000, got 2000" in croupier(*command, status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("key", [{"tc": "depth=3"}, {"adjudicate": "draw"}])
def test_what_only_engines_obey_is_refused_in_another_game(key):
    with pytest.raises(BadInputError, match="only engines, in chess"):
        league_of([], game="commit", **key)


def test_a_tuning_sets_each_trials_options_in_one_process():
    matches = UnratedMatches(league_of([toy(Score=5), toy(Hash=8), toy()], game="chess", tc="60"))
    for at in 0, 1:
        program = matches.entries[at].program.model_copy(update={"trial_of": 9})
        matches.entries[at] = matches.entries[at]._replace(program=program)
    programs = dict(enumerate(entry.program for entry in matches.entries))
    heard = b""
    with closing(matches.worker) as worker:
        for id in 1, 2:
            request = WorkRequest([Match(id, id, (id - 1, 2))], programs)
            while not (report := worker.play(request, 0.1)).results:
                request, heard = WorkRequest(), heard + report.output.get(0, b"")
            heard += report.output.get(0, b"")
        heard += worker.play(WorkRequest(closing=True), 0).output.get(0, b"")
    assert heard.count(b"uci\n") == 1
    assert b"name Hash value 8\nsetoption name Score value 0\nucinewgame" in heard
