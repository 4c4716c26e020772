"""Bots that work on many turns at once, as real processes."""

import pytest

from croupier import Bot
from croupier.local import play
from tests.harness import write_bot
from tests.unrated import play_matches

COUNTING = """
import asyncio, threading
now = most = 0
lock = threading.Lock()

def count(change):
    global now, most
    with lock:
        now += change
        if now > most:
            print(most := now)
"""
ASYNC = """
concurrency = 6

async def on_start(self, view):
    self.seed = view._seed

async def act(self, view):
    count(1)
    await asyncio.sleep(view.rng.uniform(0.02, 0.04))
    count(-1)
    assert self.seed == view._seed
    view.note(view.legal[-1])
    return view.legal[-1]
"""
THREADS = ASYNC.replace("async ", "").replace("await asyncio", "time")
SHORT = {"options": {"deals": 1}, "clock": {"startup": "120s", "per_move": "1s", "bank": "20s"}}


@pytest.mark.parametrize("body", [ASYNC, THREADS], ids=["async", "threads"])
def test_so_many_turns_are_in_flight_and_each_gets_its_own_answer(tmp_path, body):
    bot = write_bot(tmp_path, "waits", body, COUNTING)
    plain = write_bot(tmp_path, "plain", "def act(self, view): return view.legal[-1]")

    played = play_matches("commit", [bot, "sample:lowest"], 16, **SHORT)
    expected = play_matches("commit", [plain, "sample:lowest"], 16, **SHORT)

    assert played.incidents == []
    assert played.logs[0].split()[-1] == "6"
    for record, same in zip(played.records, expected.records, strict=True):
        assert record["deals"] == same["deals"]
        moves = record["deals"][0]["moves"]
        assert all([0, note["text"]] in map(list, moves) for note in record["notes"])
    assert sum(len(record["notes"]) for record in played.records) > 16


def test_an_error_at_one_table_forfeits_only_that_match(tmp_path):
    body = """
    async def act(self, view):
        await asyncio.sleep(0.001)
        return view.legal[0] if view._seed % 4 else 1 / 0
    """
    played = play_matches(
        "commit", [write_bot(tmp_path, "bot", body, COUNTING), "sample:lowest"], 16, **SHORT
    )

    assert 0 < len(played.incidents) == sum(bool(r["faults"]) for r in played.records) < 16
    assert all("ZeroDivisionError" in incident.output for incident in played.incidents)


def test_an_async_bot_that_computes_sends_its_answers_before_its_clock_runs_out(tmp_path):
    body = """
    async def act(self, view):
        if not self.__dict__.setdefault("turns", 0):
            until = time.process_time() + 0.05
            while time.process_time() < until:
                pass
        self.turns += 1
        return view.legal[0]
    """
    clock = {"startup": "120s", "per_move": "100ms", "bank": "600ms"}
    bots = [write_bot(tmp_path, "bot", body), "sample:lowest"]

    assert play_matches("commit", bots, 32, options={"deals": 1}, clock=clock).incidents == []


def test_an_async_bot_plays_in_this_process():
    ended = []

    class Waits(Bot):
        async def act(self, view):
            return view.legal[0]

        async def on_end(self, view, outcome):
            ended.append(outcome)

    assert play("commit", [Waits, Waits], matches=2)[0] == ended[0]
    assert len(ended) == 4
