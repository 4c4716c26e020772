"""A match between a person and bots."""

from contextlib import closing

import pytest

from referee.league.entries import enter_all
from referee.league.file import league_of
from referee.worker.config import WorkerConfig
from referee.worker.local import SharedMatch, StartError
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


def match_with(bot, **settings):
    league = league_of([bot], game=AUCTION, seats=2, sandbox="off", **settings)
    match = SharedMatch(WorkerConfig(league.settings, b"secret"))
    (entry,) = enter_all(league.bots, match.worker.builds.code_store, league.settings)
    match.seat([None, entry.program])
    return closing(match)


def play_out(match):
    while seat := match.play_on():
        seat.choice = seat.legal[0]


def test_a_bots_clock_does_not_run_while_the_person_thinks(tmp_path):
    body = "def act(self, view):\n    return view.legal[0]"
    bot = write_bot(tmp_path, "ponders", body, PONDER.format(folder=str(tmp_path)))
    with match_with(bot, clock={"bank": "1s", "per_move": "10ms", "startup": "60s"}) as match:
        seat = match.play_on()
        (tmp_path / "begin").touch()
        until((tmp_path / "done").exists)
        seat.choice = seat.legal[0]
        play_out(match)
    assert match.table.ranks
    assert not match.table.faults


def test_the_person_plays_on_against_a_bot_that_crashes(tmp_path):
    with match_with(write_bot(tmp_path, "dies", "def act(self, view):\n    os._exit(3)")) as match:
        play_out(match)
    assert [(fault.seat, fault.kind) for fault in match.table.faults] == [(1, "crash")]
    assert match.table.ranks == (1, 2)


def test_a_bot_that_will_not_start_is_named_without_its_output(tmp_path):
    broken = write_bot(tmp_path, "broken", "pass", "raise SystemExit('private')")
    with match_with(broken) as match, pytest.raises(StartError, match="while starting") as raised:
        match.play_on()
    assert raised.value.incident.version == 1
    assert "private" not in str(raised.value)
