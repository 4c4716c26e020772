"""Programs that play leagues, on the true defaults and a machine with nothing but loopback."""

import json
import sys
from pathlib import Path

import pytest

from referee import League
from referee.cluster import quiet
from tests.referee.cluster.conftest import namespaces  # noqa: F401
from tests.rigs.machines import Machine, scratch, stored, wait_for

pytestmark = [pytest.mark.needs("ip", "unshare", "nsenter"), pytest.mark.timeout(600)]

EXAMPLE = Path(__file__).parents[3] / "examples" / "training" / "train.py"
LEAGUE = """
import asyncio, json, os, signal, sys, time
from referee import League
KEYS = dict(game="commit", seats=2, bots=["sample:random", "sample:lowest"], workers=1)
"""


@pytest.fixture(scope="module")
def machine(namespaces):  # noqa: F811
    with scratch() as folder:
        machine = Machine(folder / "alone", "127.0.0.1", "", ())
        del machine.env["RAY_AUTH_TOKEN"]
        yield machine
        machine.switch_off()


def test_the_example_s_checkpoints_rise(machine):
    machine.run(sys.executable, EXAMPLE, "trained", "4")

    rows = {row.bot: row for row in League.open(machine.folder / "trained").standings()}
    assert rows["step4"].low > rows["step0"].high


def test_two_leagues_play_within_an_event_loop_and_leave_the_process_as_it_was(machine):
    script = """
def state():
    return [signal.getsignal(number) for number in signal.valid_signals()], dict(os.environ)

async def cell():
    before, seen, events = state(), [], []

    def enough(progress):
        if progress.matches >= 20:
            raise ZeroDivisionError

    with League("endless", format="ladder", on_progress=enough, **KEYS) as endless:
        endless.start()
        fixed = League("fixed", matches=40, on_progress=seen.append, on_event=events.append, **KEYS)
        rows = fixed.run()
        try:
            endless.wait()
        except ZeroDivisionError:
            assert endless.status().state == "stopped"
        else:
            raise AssertionError("the callback's error was lost")
    assert [row.matches for row in rows] == [40, 40]
    assert (seen[-1].state, seen[-1].matches) == ("finished", 40)
    assert "opened" in [event.kind for event in events]
    assert fixed.run() == rows
    assert state() == before and "ray" not in sys.modules

asyncio.run(cell())
"""
    assert machine.run(sys.executable, "-c", LEAGUE + script) == ""


def test_the_callers_ray_is_used_and_left_running_and_a_league_ends_with_its_caller(machine):
    script = """
import ray
ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=10**8,
         logging_level="ERROR")
with League("joined", format="ladder", **KEYS | {"workers": None}) as league:
    league.start()
    while not league.status().matches:
        league.wait(0.2)
    free = ray.available_resources().get("CPU")
    answer = ray.get(ray.remote(lambda: 42).remote())
print(json.dumps([free, answer, ray.is_initialized()]), flush=True)
ray.shutdown()

league = League("orphan", format="ladder", **KEYS)
league.start()
while not league.status().matches:
    league.wait(0.2)
os._exit(0)
"""
    (machine.folder / "ray_bootstrap_config.yaml").write_text("{}")
    said = machine.run(
        sys.executable, "-c", LEAGUE + script, env=quiet.ALWAYS | quiet.LOOPBACK_ONLY
    )

    assert json.loads(said.splitlines()[-1]) == [1, 42, True]
    orphan = League.open(machine.folder / "orphan")
    wait_for(lambda: not orphan.status().live, "the league to end")
    assert orphan.status().state == "stopped"
    assert stored(orphan.data) > 0
