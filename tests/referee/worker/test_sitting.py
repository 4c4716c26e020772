"""A match between a person and bots."""

import pytest

from referee.league.entries import enter_all
from referee.league.file import league_of
from referee.worker.sitting import Sitting, StartError
from referee.worker.worker import Brief
from tests.harness import AUCTION, write_bot
from tests.referee.server.hosts import until

# When told to, it uses more CPU time than its clock holds, out of turn.
PONDER = """
import pathlib, threading
def ponder(folder):
    while not (folder / "begin").exists():
        time.sleep(0.02)
    began = time.thread_time()
    while time.thread_time() - began < 1.5:
        pass
    (folder / "done").touch()
threading.Thread(target=ponder, args=[pathlib.Path({folder!r})], daemon=True).start()
"""


def sitting_with(bot, **settings):
    league = league_of([bot], game=AUCTION, seats=2, sandbox="off", **settings)
    shelf = Sitting(Brief(league.settings, b"secret"), [None, None]).builds.shelf
    (entry,) = enter_all(league.bots, shelf, league.settings)
    return Sitting(Brief(league.settings, b"secret"), [None, entry])


def play_out(sitting):
    while seat := sitting.play_on():
        seat.choice = seat.legal[0]


def test_a_bots_clock_does_not_run_while_the_person_thinks(tmp_path):
    body = "def act(self, view):\n    return view.legal[0]"
    bot = write_bot(tmp_path, "ponders", body, PONDER.format(folder=str(tmp_path)))
    sitting = sitting_with(bot, clock={"bank": "1s", "per_move": "10ms", "startup": "60s"})
    try:
        sitting.start()
        seat = sitting.play_on()
        (tmp_path / "begin").touch()
        until((tmp_path / "done").exists)
        seat.choice = seat.legal[0]
        play_out(sitting)
    finally:
        sitting.close()
    assert sitting.table.ranks
    assert not sitting.table.faults


def test_the_person_plays_on_against_a_bot_that_crashes(tmp_path):
    sitting = sitting_with(write_bot(tmp_path, "dies", "def act(self, view):\n    os._exit(3)"))
    try:
        play_out(sitting)
    finally:
        sitting.close()
    assert [(fault.seat, fault.kind) for fault in sitting.table.faults] == [(1, "crash")]
    assert sitting.table.ranks == (1, 2)


def test_a_bot_that_will_not_start_is_named_without_its_output(tmp_path):
    sitting = sitting_with(write_bot(tmp_path, "broken", "pass", "raise SystemExit('private')"))
    with pytest.raises(StartError, match="broken could not be started") as raised:
        sitting.start()
    assert "private" not in str(raised.value)
