"""Who pays when a match under an outside referee goes wrong."""

import os
import signal
import time
from contextlib import closing, suppress
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest

from referee.domain.result import FAILED_ON_ANSWER
from referee.league.file import league_of
from referee.worker.command import match
from referee.worker.command.blame import LATE, Ruling, rule_on
from referee.worker.command.players import Cue, StandIn
from referee.worker.command.referee_process import Deal, Referee
from referee.worker.command.sitting import Sitting
from referee.worker.config import WorkerConfig
from tests.referee.worker.command.arena import faults, play, shell_bot, write_game
from tests.rigs.machines import wait_for


def against_a_sound_bot(tmp_path, at_second_turn, game=None, **settings):
    each_turn = f'if [ "$turn" = 1 ]; then {at_second_turn}; else echo 9; fi'
    bots = [shell_bot(tmp_path, "sound"), shell_bot(tmp_path, "other", each_turn)]
    return play(game or write_game(tmp_path), bots, **settings)


@pytest.mark.parametrize(
    ("at_second_turn", "limit", "kind"),
    [
        ("exit 3", 600, "crash"),
        ("exit 0", 600, "crash"),
        ("echo nonsense", 600, "illegal"),
        ("sleep 600", 0.3, "timeout"),
    ],
)
def test_a_bot_that_the_referee_fails_has_a_fault_of_its_kind(
    tmp_path, at_second_turn, limit, kind
):
    seen = against_a_sound_bot(tmp_path, at_second_turn, write_game(tmp_path, limit=limit))

    (record,), (incident,) = seen.records, seen.incidents
    assert (faults(record), record["ranks"]) == ([(1, kind)], [1, 2])
    assert record["conversation"][incident.move]["input"] == f"{incident.position}\n"
    assert incident.position.startswith("1 ")


def test_a_bot_that_answers_too_late_by_its_own_doing_has_a_timeout(tmp_path):
    seen = against_a_sound_bot(tmp_path, "sleep 1.2; echo 1", write_game(tmp_path, limit=0.3))

    assert faults(seen.records[0]) == [(1, "timeout")]


def test_a_crash_is_a_fault_even_if_the_referee_does_not_mind(tmp_path):
    (record,) = against_a_sound_bot(tmp_path, "exit 3", write_game(tmp_path, "lenient")).records

    assert (record["scores"], faults(record), record["ranks"]) == ([5, 5], [(1, "crash")], [1, 2])


def test_a_bot_whose_answer_crashes_the_referee_loses(tmp_path):
    seen = against_a_sound_bot(tmp_path, "echo poison")

    (record,) = seen.records
    assert (record["ranks"], record["faults"][0]["detail"]) == ([1, 2], FAILED_ON_ANSWER)
    assert "the referee choked" in seen.incidents[0].output


def test_a_bot_that_keeps_a_referee_with_no_clock_waiting_has_a_timeout(tmp_path):
    seen = against_a_sound_bot(tmp_path, ":", game_limits={"time": "1s"})

    assert faults(seen.records[0]) == [(1, "timeout")]


@pytest.mark.parametrize(
    ("habit", "cause", "output"),
    [
        ("dies", "the referee exited with status 1", "the referee's own bug"),
        ("hangs", "the referee was silent for 1.0 s", "about to hang"),
        ("silent", "the referee printed no result", ""),
    ],
)
def test_a_referee_that_fails_by_itself_voids_the_match(tmp_path, habit, cause, output):
    game, patience = write_game(tmp_path, habit), "1s" if habit == "hangs" else "600s"

    seen = against_a_sound_bot(tmp_path, "echo 2", game, game_limits={"time": patience})

    (void,) = seen.voids
    assert (seen.results, seen.incidents, void.faults) == ([], [], ())
    assert void.cause.startswith(cause)
    assert output in void.trace


def test_a_referee_that_never_starts_the_bots_gives_no_result(tmp_path):
    game = write_game(tmp_path, run="echo {bots} >/dev/null; echo 1; echo 2")

    (void,) = against_a_sound_bot(tmp_path, "echo 1", game).voids

    assert void.cause == "the referee never started {bot1}"


def test_a_bot_that_was_called_late_by_the_machines_doing_plays_again(tmp_path):
    """The command that joins the bot is held up once, as it is when it waits for a CPU."""
    game, held_up = write_game(tmp_path, "sockets", limit=0.5, seats=1), []
    bot = shell_bot(tmp_path, "sound", 'if [ "$turn" = 0 ]; then sleep 2.0625; fi; echo 1')

    def descendants(*command):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline() == list(command):
                    yield process

    def hold_up():
        wait_for(lambda: list(descendants("sleep", "2.0625")), "the first turn")
        joins = list(descendants("cat"))
        held_up.append(next(each for each in joins if each.parent() in joins))
        os.kill(held_up[0].pid, signal.SIGSTOP)

    thread = Thread(target=hold_up)
    thread.start()
    seen = play(game, [bot])
    thread.join()

    assert held_up
    assert (seen.records[0]["scores"], seen.incidents) == ([3], [])


def test_a_match_that_a_busy_machine_cut_short_is_noticed_though_no_seat_was_failed(tmp_path):
    """The bot is slow only by the wall clock, as if it had waited for a CPU."""

    class Starved(StandIn):
        def times(self):
            return 0.0, time.monotonic()

    game = write_game(tmp_path, "lenient", limit=1, seats=1)
    config = WorkerConfig(league_of([], game=game).settings, b"")
    cues = [Cue(b"\n", b"1\n"), Cue(b"\n", b"1\n", seconds=1.5), Cue(b"\n", b"1\n")]

    with (
        closing(Referee.of(config)) as referee,
        closing(Starved(cues)) as bot,
        Sitting(referee, Deal(1), [bot], Event()) as sitting,
    ):
        sitting.play()

        assert (sitting.outcome.scores, sitting.outcome.failed) == ([5], set())
        assert rule_on(sitting).was_cut_short


def test_an_answer_that_the_referee_cuts_off_is_late_and_not_illegal(tmp_path):
    """The rest comes after the bot's input is closed, and belongs to the same turn."""
    game = str(Path(__file__).parents[4] / "examples" / "territory" / "game.yaml")
    bots = [shell_bot(tmp_path, "halting", "printf 0; sleep 1.8; echo"), shell_bot(tmp_path, "two")]

    (record,) = play(game, bots).records

    assert (0, "timeout") in faults(record)


@pytest.mark.parametrize(("is_busy", "plays"), [(False, 1), (True, 3)])
def test_a_bot_that_sleeps_has_two_more_plays_on_a_busy_machine(
    tmp_path, monkeypatch, is_busy, plays
):
    """Its time looks like a wait for a CPU that the kernel has not booked."""
    sittings = []
    monkeypatch.setattr(match, "was_busy", lambda sitting: sittings.append(sitting) or is_busy)
    monkeypatch.setattr(match, "rule_on", lambda sitting: Ruling({0: LATE}, {}))
    bot = shell_bot(tmp_path, "sleeps", "sleep 0.2; echo 1")

    (record,) = play(write_game(tmp_path, seats=1), [bot]).records

    assert (faults(record), len(sittings)) == ([(0, "timeout")], plays)
