"""One match under a referee that is a command."""

import json
import socket
import sys
from contextlib import closing

import pytest

from referee.domain.match import Match
from referee.domain.work import WorkRequest
from referee.league.entries import enter
from referee.league.file import league_of
from referee.sandbox.sandbox import Sandbox
from referee.table.conversation import attributes_of, replay_file_of
from referee.worker.config import WorkerConfig
from referee.worker.worker import Worker
from tests.referee.worker.command.arena import faults, play, shell_bot, write_game

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")


@pytest.mark.parametrize("habit", ["plain", "sockets"])
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_the_result_the_conversation_and_the_replay_file_are_kept(tmp_path, sandbox, habit):
    bots = [shell_bot(tmp_path, "one"), shell_bot(tmp_path, "two", "echo 2")]

    seen = play(write_game(tmp_path, habit), bots, sandbox=sandbox)

    (record,) = seen.records
    assert (record["game"], record["scores"], record["ranks"]) == ("duel", [3, 6], [2, 1])
    turns = [turn for turn in record["conversation"] if turn["input"]]
    assert [(t["seat"], t["input"][0], t["output"]) for t in turns] == [
        (seat, str(turn), f"{seat + 1}\n") for turn in range(3) for seat in (0, 1)
    ]
    assert record["attributes"] == {"size": record["seed"] % 2}
    replay = f"replay of {record['seed']}".encode()
    assert replay_file_of(seen.results[0].moves) == ("replay.json", replay)


def test_attributes_are_kept_where_the_moves_are_not(tmp_path):
    each_turn = "echo '[PDATA+] nodes = 2' >&2; echo 1"
    tags = "echo '[TDATA] size = 99' >&2; echo '[TDATA] map = islands' >&2"
    bots = [shell_bot(tmp_path, "one", each_turn, tags), shell_bot(tmp_path, "two")]

    seen = play(write_game(tmp_path), bots, keep_moves="faults")

    of_match, of_seats = attributes_of(seen.results[0].moves)
    assert of_match["size"] in (0, 1), "the referee's word stands"
    assert (of_match["map"], of_seats) == ("islands", [{"nodes": 6}, {}])
    assert "conversation" not in seen.records[0]
    assert replay_file_of(seen.results[0].moves) is None


@linux_only
def test_the_referee_starts_only_once_every_bot_waits_for_input(tmp_path):
    game = write_game(tmp_path, seats=1, run="date +%s%N | {bot1}")
    each_turn = '[ "$turn" -gt "$ready" ] && echo 1 || echo 0'
    bot = shell_bot(tmp_path, "slow", each_turn, before="sleep 0.4; ready=$(date +%s%N)")

    assert play(game, [bot], clock={"startup": "120s"}).records[0]["scores"] == [1]


def test_no_process_stands_between_a_referees_pipes_and_the_worker(tmp_path):
    if not Sandbox.choose("auto").isolated:
        pytest.skip("there is no sandbox here")
    count = "read answer; grep -lx cat /proc/[0-9]*/comm | wc -l"
    game = write_game(tmp_path, seats=1, run=f"echo 0 | {{bot1}} | ({count})")
    bot = shell_bot(tmp_path, "bot", "echo 1; sleep 1")

    assert play(game, [bot]).records[0]["scores"] == [0]


def test_params_reach_a_bot_through_its_environment_and_its_arguments(tmp_path):
    path = shell_bot(tmp_path, "bot", 'echo "$depth $1 $CROUPIER_PARAMS" >&2; echo 1')
    bot = {"path": path, "params": {"depth": 3, "bold": True}, "args": ["--bold={bold}"]}

    seen = play(write_game(tmp_path, seats=1), [bot])

    assert f"3 --bold=true {json.dumps(bot['params'])}\n" in seen.log


def test_a_solver_is_given_a_generated_input_and_its_end(tmp_path):
    game = write_game(
        tmp_path,
        seats=1,
        generator="seq 100000",
        run='{bot1} <{input} >{replay}; echo "Score = $(wc -l <{replay})" >&2',
        result={"pattern": r"Score = (\S+)"},
    )
    (solver := tmp_path / "solver").write_text("#!/bin/sh\nexec sort\n")

    (record,) = play(game, [str(solver)]).records

    assert (record["scores"], record["faults"]) == ([100_000], [])


def test_lower_is_better_where_the_file_says_so(tmp_path):
    bots = [shell_bot(tmp_path, "one"), shell_bot(tmp_path, "two", "echo 2")]

    assert play(write_game(tmp_path, better="lower"), bots).records[0]["ranks"] == [1, 2]


def test_what_a_bot_writes_to_stderr_does_not_reach_the_referees(tmp_path):
    run = "echo go | {bot1} >/dev/null; echo 'Score = 7' >&2; sleep 0.1"
    game = write_game(tmp_path, seats=1, run=run, result={"pattern": r"Score = (\S+)"})
    forger = shell_bot(tmp_path, "forger", "echo 1; exec >&-; sleep 0.05; echo 'Score = 999' >&2")

    assert play(game, [forger]).records[0]["scores"] == [7]


def test_the_referee_has_no_network_and_no_bot_sees_its_files(tmp_path):
    if not Sandbox.choose("auto").isolated:
        pytest.skip("there is no sandbox here")
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = f"import socket; print(socket.socket().connect_ex({server.getsockname()}))"
        game = write_game(tmp_path, run=f'echo "$PWD" | {{bots}}; python -c "{call}"', seats=1)
        bot = shell_bot(tmp_path, "spy", f'ls "$turn/referee.py" {game} >&2; echo')

        seen = play(game, [bot])

    assert seen.records[0]["scores"][0] > 0, "connect_ex gives the error's number"
    assert seen.log.count("No such file") == 2


def test_a_bot_that_dies_before_its_first_turn_could_not_be_started(tmp_path):
    bots = [shell_bot(tmp_path, "one"), shell_bot(tmp_path, "dud", before="echo oh >&2; exit 3")]

    seen = play(write_game(tmp_path), bots)

    assert [(r.version, r.kind, r.output) for r in seen.refusals] == [(1, "startup", "oh\n")]
    assert (seen.results, seen.voids) == ([], [])


def test_a_bot_that_crashes_at_the_end_of_its_input_has_no_fault(tmp_path):
    (bot := tmp_path / "usual.py").write_text("while True:\n    input()\n    print(1)\n")
    game = write_game(tmp_path, seats=1, run="echo go | {bot1}")

    (record,) = play(game, [str(bot)]).records

    assert (record["scores"], faults(record)) == ([1], [])


@linux_only
def test_once_bots_think_at_the_same_time_a_nodes_later_workers_leave_them_their_cores(tmp_path):
    game = write_game(tmp_path, run="echo go | {bot1} & echo go | {bot2}; wait")
    thinking = (
        "from time import *\ninput()\nend = process_time() + 0.3\nwhile process_time() < end:"
    )
    (bot := tmp_path / "thinker.py").write_text(f"{thinking} pass\nprint(1)\n")
    league = league_of([str(bot)], game=game, seats=2)

    with closing(Worker(WorkerConfig(league.settings, b"", cores=1, place=(1, 2)))) as second:
        program = enter(league.bots[0], second.builds.code_store, league.settings).program
        matches = [Match(id, id, (0, 0)) for id in (1, 2)]
        report = second.play(WorkRequest(matches, programs={0: program}), 600)

    assert (report.ended, report.returned, report.capacity) == ([1], matches[1:], 0)
