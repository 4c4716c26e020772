"""`croupier run` on its own Ray, on a machine that has nothing but loopback."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.harness import croupier, records_in, write_bot
from tests.referee.cluster.watching import addresses, events, traced
from tests.rigs.machines import CROUPIER, Machine, scratch, stored, wait_for

pytestmark = [pytest.mark.needs("ip", "unshare", "nsenter", "strace"), pytest.mark.timeout(900)]

LEAGUE = """
{game: commit, seed: 5, tables: 8, clock: {bank: 60s, startup: 120s}, game_limits: {time: 1s},
 bots: [sample:random, drowsy.py]}
"""
DROWSY = "max_tables = 8\ndef act(self, view): time.sleep(0.005); return view.legal[0]"
"""A league with no end would otherwise take both cores from the other tests."""
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(scope="module")
def machine(namespaces):
    with scratch() as folder:
        machine = Machine(folder / "alone", "127.0.0.1", "another cluster's token", ())
        (machine.folder / "league.yaml").write_text(LEAGUE)
        write_bot(machine.folder, "drowsy", DROWSY)
        # A bot in the current folder may have any name.
        (machine.folder / "filelock.py").write_text("raise SystemExit")
        yield machine
        machine.switch_off()


def run(data, *flags):
    return (*CROUPIER, "run", "league.yaml", "--data", data, *flags)


def status(data):
    return json.loads(croupier("status", "--data", data, "--json").stdout)


def start(machine, *command):
    """In a group of its own, which Ctrl-C reaches whole. It heeds SIGHUP, even under nohup."""
    entered = machine.start("setsid", "env", "--default-signal=HUP", *command, **PIPES)
    return entered, wait_for(psutil.Process(entered.pid).children, "the command")[0]


def leftovers(machine):
    """Processes and folders."""
    space = f"/proc/{machine.pid}/ns/pid"
    listed = subprocess.check_output(["ps", "-e", "-o", "pidns=,pid=,args="], text=True)
    ours = str(os.stat(space).st_ino)  # noqa: PTH116
    rows = [line.split(None, 2) for line in listed.splitlines()]
    processes = [row for row in rows if row[0] == ours and int(row[1]) != machine.pid]
    return processes + list(machine.folder.glob("croupier-*"))


@pytest.fixture(scope="module")
def one_worker(machine):
    seen = SimpleNamespace(data=machine.folder / "one", trace=machine.folder / "trace")
    command = run(seen.data, "--workers", 1, "--matches", 60, "--json", "--json-log")
    seen.stdout, seen.stderr = machine.start(*traced(seen.trace), *command, **PIPES).communicate()
    return seen


@pytest.fixture(scope="module")
def two_workers(machine):
    seen = SimpleNamespace(data=machine.folder / "two")
    entered, league = start(machine, *run(seen.data, "--workers", 2, "--matches", 10**6))
    wait_for(lambda: stored(seen.data) > 200 and status(seen.data)["busy"] == 2, "both workers")
    seen.live = status(seen.data)
    os.killpg(league.pid, signal.SIGINT)
    seen.stderr, seen.status = entered.communicate(timeout=120)[1], entered.returncode
    return seen


@pytest.fixture(scope="module")
def hung_worker(machine):
    """Its only worker is frozen, and in the end its terminal is closed."""
    seen = SimpleNamespace(data=machine.folder / "hung")
    entered, league = start(machine, *run(seen.data, "--workers", 1, "--matches", 10**6))
    wait_for(lambda: stored(seen.data), "the first result")
    family = league.children(recursive=True)
    (worker,) = [process for process in family if process.name().startswith("ray::Worker")]
    frozen = [worker, *worker.children(recursive=True)]
    worker.suspend()
    seen.lost = wait_for(lambda: events(seen.data, "worker_lost"), "the watchdog")
    before = stored(seen.data)
    wait_for(lambda: stored(seen.data) > before + 60, "a new worker's results")
    seen.survivors = [process for process in frozen if process.is_running()]
    os.killpg(league.pid, signal.SIGHUP)
    seen.stderr, seen.status = entered.communicate(timeout=120)[1], entered.returncode
    return seen


def test_ray_uses_no_address_beyond_loopback(one_worker):
    assert stored(one_worker.data) == 60, one_worker.stderr
    for calls in (("bind",), ("connect", "sendto")):
        used = addresses(one_worker.trace, *calls)
        assert used
        assert [address for address in used if not address.is_loopback] == []


def test_nothing_dials_the_agents_that_were_left_out(one_worker):
    ports = set(re.findall(r"htons\((\d+)\)", one_worker.trace.read_text()))
    assert ports and "1" not in ports


def test_that_check_sees_a_child_that_goes_beyond_loopback(machine, tmp_path):
    ours = "192.0.2.1"
    code = f"from socket import *; a = create_server(('', 9)); create_connection(('{ours}', 9))"
    machine.run("ip", "address", "add", ours, "dev", "lo")
    machine.run(*traced(tmp_path / "trace"), "sh", "-c", '"$0" -c "$1"; true', sys.executable, code)
    machine.run("ip", "address", "delete", f"{ours}/32", "dev", "lo")

    assert addresses(tmp_path / "trace", "bind") == {ip_address("0.0.0.0")}
    assert addresses(tmp_path / "trace", "connect") == {ip_address(ours)}


def test_with_json_both_streams_are_json(one_worker):
    report = json.loads(one_worker.stdout)
    logged = [json.loads(line)["event"] for line in one_worker.stderr.splitlines()]

    assert (report["matches"], report["finished"]) == (60, True)
    assert {"opened", "run_began", "worker_joined", "run_ended"} <= set(logged)


def test_one_worker_and_two_give_the_same_records(one_worker, two_workers):
    assert records_in(two_workers.data)[:60] == records_in(one_worker.data)


def test_status_shows_a_live_run(two_workers):
    live = two_workers.live
    assert (live["state"], live["live"], live["expected"]) == ("running", True, 10**6)
    assert live["matches_per_second"] > 0 and live["seconds_left"] > 0


def test_ctrl_c_keeps_what_is_finished_and_leaves_nothing_running(machine, two_workers):
    assert two_workers.status == 1
    assert two_workers.stderr.endswith("run the same command to go on.\n")
    assert status(two_workers.data)["state"] == "stopped"
    assert stored(two_workers.data) >= two_workers.live["matches"]
    wait_for(lambda: not leftovers(machine), "Ray and the bots to go")


def test_a_worker_that_hangs_is_replaced_and_no_record_changes(hung_worker, one_worker):
    (lost,) = hung_worker.lost
    assert "it hung" in lost["cause"]
    assert hung_worker.survivors == []
    assert records_in(hung_worker.data)[:60] == records_in(one_worker.data)


def test_sighup_stops_a_run_in_good_order_and_leaves_no_folder(machine, hung_worker):
    assert hung_worker.status == 1
    assert events(hung_worker.data, "run_ended")[-1]["matches"] == stored(hung_worker.data)
    wait_for(lambda: not leftovers(machine), "Ray, the bots and their folders to go", seconds=30)


def descendants(pid):
    """psutil would read every process on the machine, which takes as long as a raylet's start."""
    with suppress(OSError):
        for listed in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listed.read_text().split()):
                yield child
                yield from descendants(child)


def process_of(league, name):
    """As soon as there is one, since Ray's start is over in a second or two."""
    while league.is_running():
        for pid in descendants(league.pid):
            with suppress(psutil.Error):
                child = psutil.Process(pid)
                if any(Path(word).stem.endswith(name) for word in child.cmdline()[:2]):
                    return child
        time.sleep(0.005)
    raise AssertionError(f"it ended before it had a {name}")


@pytest.mark.parametrize(
    ("stalled", "number"),
    [("gcs_server", signal.SIGINT), ("raylet", signal.SIGTERM), ("worker", signal.SIGINT)],
)
def test_a_run_can_be_stopped_while_its_start_is_stalled(machine, stalled, number):
    entered, league = start(machine, *run(machine.folder / "early", "--workers", 1))
    process_of(league, stalled).suspend()

    os.killpg(league.pid, number)

    said = entered.communicate(timeout=60)[1].splitlines()
    assert said[-1] == "Stopped. What was finished is kept: run the same command to go on."
    assert (entered.returncode, len(said) <= 3) == (1, True), said
    wait_for(lambda: not leftovers(machine), "Ray to go", seconds=30)


def test_a_run_whose_first_worker_dies_as_it_starts_gets_another(machine):
    data = machine.folder / "second-try"
    entered, league = start(machine, *run(data, "--workers", 1, "--matches", 2))

    process_of(league, "worker").kill()

    said = entered.communicate(timeout=240)[1]
    assert (entered.returncode, stored(data)) == (0, 2), said


def test_for_ends_a_run_whose_start_is_stalled(machine):
    entered, league = start(machine, *run(machine.folder / "timed", "--for", "8s"))
    with suppress(AssertionError):  # On a loaded machine, the time may be up before Ray starts.
        process_of(league, "raylet").suspend()

    assert "The time is up" in entered.communicate(timeout=60)[1]
    assert entered.returncode == 0
