"""`croupier serve` itself, on Ray and in the sandbox."""

import json
import os
import random
import socket
from contextlib import suppress

import psutil
import pytest

from tests.harness import croupier, records_in
from tests.referee.bots.packing import folder, zipped
from tests.referee.contest.test_uploads import begun, under_way
from tests.referee.server.hosts import Caller, served, source, until

pytestmark = pytest.mark.needs("bwrap")

DROWSY = "time.sleep(0.003); return view.legal[0]"
"""A league with no end would otherwise take a whole core from the other tests."""
WHEEL = {
    "tactics.py": "choice = -1",
    "tactics-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tactics\nVersion: 1.0\n",
    "tactics-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    "tactics-1.0.dist-info/RECORD": "",
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A league that starts with an empty field, and plays only while a test waits for it."""
    home = tmp_path_factory.mktemp("served")
    zipped(folder(home / "wheels", {}) / "tactics-1.0-py3-none-any.whl", WHEEL)
    (home / "league.yaml").write_text("game: commit\nbuild: {wheels: wheels}\n")
    with served(home / "league.yaml") as (process, host):
        assert host.standings() == {}
        (home / "first.py").write_bytes(source(act=DROWSY))
        host.entrant("first").run("submit", home / "first.py")
        yield host
    assert process.returncode == 0
    assert "Traceback" not in (home / "serve.log").read_text()


def sees_it_play(host, entrant, bot):
    """Then it is withdrawn, so that the league does not take the CPU from the next test."""
    until(lambda: host.played(bot))
    assert host.standings()[bot]["faults"] == 0
    entrant("DELETE", f"/bots/{bot}/current")


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("javascript", marks=pytest.mark.needs("node")),
        pytest.param("cpp", marks=pytest.mark.needs("g++")),
    ],
)
def test_an_entrant_submits_a_bot_and_finds_it_on_the_standings(host, tmp_path, name):
    entrant = Caller(host.url, host.admin("token", name).stdout.strip())
    croupier("new", name, "--lang", name, "--game", "commit", cwd=tmp_path)
    done = entrant.run("submit", tmp_path / name)
    assert f"{name} works" in done.stdout
    assert f"{name} is in the league" in done.stdout
    sees_it_play(host, entrant, name)


@pytest.mark.needs("g++")
def test_a_failed_build_gives_the_compilers_message_and_the_old_version_plays_on(host, tmp_path):
    ann = host.entrant("ann")
    ann.verdict(ann.send("mine"))
    (tmp_path / "mine.cpp").write_text("int main() { return oops; }")
    done = ann.run("submit", tmp_path / "mine.cpp", status=1)
    assert "mine.cpp:1:21: error:" in done.stdout
    partial_record = host.played("mine")
    until(lambda: host.played("mine") > partial_record)
    assert host.statuses("mine") == ["active"]
    sees_it_play(host, ann, "mine")


def test_a_bot_with_a_dependency_and_200_mb_of_weights_plays(host, tmp_path):
    act = "assert os.path.getsize('weights.bin') == 200 << 20; return view.legal[tactics.choice]"
    files = {"bot.py": b"import tactics\n" + source(act=act), "requirements.txt": "tactics"}
    bot = folder(tmp_path / "heavy", files)
    with (bot / "weights.bin").open("wb") as weights:
        weights.writelines([random.Random(1).randbytes(2**20)] * 200)
    entrant = host.entrant("heavy")
    assert json.loads(entrant.run("submit", bot, "--json").stdout)["state"] == "accepted"
    (bot / "weights.bin").unlink()
    sees_it_play(host, entrant, "heavy")


def test_sigkill_during_an_upload_a_build_and_play_loses_nothing_acknowledged(tmp_path):
    league = tmp_path / "league.yaml"
    league.write_text("game: commit\nbots: [house.py]\n")
    (tmp_path / "house.py").write_bytes(source(act=DROWSY))
    files = {"bot.py": source(), "bot.yaml": "build: sleep 4.125\nrun: python bot.py"}
    with served(league) as (process, host):
        ann, bob, cy = map(host.entrant, ("ann", "bob", "cy"))
        ann.verdict(ann.send("mine"))
        until(lambda: host.played("mine"))
        with begun(cy, 10**7) as line:
            line.sendall(bytes(3 * 2**20))
            until(lambda: under_way(host))
            slow = bob.send("slow", zipped(tmp_path / "slow.zip", files).read_bytes())
            family = until(lambda: descendants_once_one_runs(process, ["sleep", "4.125"]))
            seen = host.anybody.get("/records")["items"]
            queued = bob.send("queued")
            process.kill()
        until(lambda: not any(map(is_alive, family)))

    with served(league) as (_, host):
        assert not under_way(host)
        bob, cy = Caller(host.url, bob.token), Caller(host.url, cy.token)
        assert cy.get("/submissions")["items"] == []
        for sent in (slow, queued):
            verdict = bob.verdict(sent)
            assert (verdict["state"], verdict["received_at"]) == ("accepted", sent["received_at"])
        until(lambda: host.played("slow") and host.played("queued"))
    stored = json.loads(json.dumps(records_in(host.folder)))
    assert seen
    assert all(record in stored for record in seen)
    assert not any(record["faults"] for record in stored)


def descendants_once_one_runs(process, command):
    commands = {}
    for member in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            commands[member] = member.cmdline()
    return command in commands.values() and set(commands)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("line", "path", "status", "words"),
    [
        ("sandbox: off", None, 2, "turns the sandbox off"),
        ("seed: 7", None, 2, "knows every card"),
        ("", "", 1, "bubblewrap is not installed"),
    ],
)
def test_it_will_not_serve_strangers_unsafely(tmp_path, line, path, status, words):
    (tmp_path / "league.yaml").write_text(f"game: commit\n{line}")
    env = os.environ if path is None else os.environ | {"PATH": path}
    done = croupier(
        "serve", "league.yaml", "--port", 0, status=status, cwd=tmp_path, env=env, timeout=60
    )
    assert words in done.stderr
    assert "--trusted" in done.stderr
    assert not (tmp_path / "croupier-data").exists()


def test_a_port_that_is_taken_is_named(tmp_path):
    (tmp_path / "league.yaml").write_text("game: commit")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = croupier("serve", "league.yaml", "--port", port, status=1, cwd=tmp_path)
    assert f"port {port}: Address already in use" in done.stderr
