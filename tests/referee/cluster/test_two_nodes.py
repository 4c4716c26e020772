"""One league on a head and a node that joins late, sees none of its files, and lacks a runtime."""

import ipaddress
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from referee.store.store import Store
from tests.harness import records_in, write_bot
from tests.referee.cluster.watching import addresses, events, traced
from tests.referee.worker.command.arena import shell_bot, write_game
from tests.rigs.machines import CROUPIER, network, stored, wait_for

pytestmark = [pytest.mark.needs("ip", "unshare", "nsenter", "strace"), pytest.mark.timeout(900)]

BOT = "max_tables = 8\ndef act(self, view): time.sleep(0.005); return view.rng.choice(view.legal)"
SCRAPE = """
import sys, urllib.request as web
print(web.build_opener(web.ProxyHandler({})).open(sys.argv[1]).read().decode())
"""


def played_in(folder, data):
    return [r for r in records_in(data) if r["attributes"]["folder"].startswith(f"{folder}/")]


@pytest.fixture(scope="module")
def story(namespaces, tmp_path_factory):
    folder, traces = tmp_path_factory.mktemp("league"), tmp_path_factory.mktemp("traces")
    seen = SimpleNamespace(data=folder / "data", trace=traces / "node")
    for name in ("ann", "bob", "picky"):
        write_bot(folder, name, BOT, before=f"# {name}")
    venv = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "ours.pth").write_text("\n".join(sys.path[1:]))
    (folder / "league.yaml").write_text(
        "game: commit\nseats: 2\nmatches: 1000000\ntables: 8\nclock: {bank: 60s, startup: 120s}\n"
        "bots: [ann.py, bob.py, {path: picky.py, python: ./venv}]\n"
    )
    run = (*CROUPIER, "run", folder / "league.yaml", "--data", seen.data, "--ray")

    with network() as net:
        head, other = net.add(), net.add(hidden=[folder])
        seen.view_of_league = other.run("ls", "-A", folder)
        head.start_node(cpus=1)
        wait_for(head.is_node, "the head")
        seen.refusal = head.run(*run, head.address, env={"RAY_AUTH_TOKEN": "wrong"}, status=1)
        league = head.start(*run, head.address, "--metrics-host", head.address)
        wait_for(lambda: stored(seen.data), "the first result")

        other.start_node(cpus=2, head=head, under=traced(seen.trace))
        wait_for(other.is_node, "the second node", seconds=400)
        wait_for(lambda: len(other.playing_workers(bots=2)) == 2, "the second node's workers")
        wait_for(lambda: events(seen.data, "node_set_aside"), "the missing runtime")
        seen.metrics = other.run(sys.executable, "-c", SCRAPE, f"http://{head.address}:9750")
        seen.code_store = list(other.folder.glob("croupier/code/*.tar"))

        # Whatever is stored while the head's worker stands still was played on the other node.
        (frozen,) = wait_for(lambda: head.playing_workers(bots=2), "the head's worker")
        frozen.suspend()
        before = stored(seen.data)
        wait_for(lambda: stored(seen.data) > before + 50, "results from the second node")
        frozen.resume()
        psutil.Process(league.pid).children()[0].terminate()
        seen.status = league.wait()

        # A referee that is a command says where its file is.
        line = 'python referee.py {seed} 600 plain {bots}; echo "folder=$(realpath referee.py)"'
        game, data = write_game(folder, run=line), folder / "refereed"
        bots = [shell_bot(folder, name, before=f"# {name}") for name in ("cat", "dog")]
        (folder / "refereed.yaml").write_text(f"game: {game}\nbots: {bots}")
        command = (*CROUPIER, "run", folder / "refereed.yaml", "--data", data)
        league = head.start(*command, "--matches", 10**6, "--ray", head.address)
        wait_for(lambda: stored(data) and played_in(other.folder, data), "the second node's match")
        psutil.Process(league.pid).children()[0].terminate()
        league.wait()
        seen.refereed = played_in(other.folder, data)
    return seen


def test_both_nodes_play_though_the_second_sees_no_files(story):
    assert story.view_of_league == ""
    assert len(story.code_store) == 3
    assert len(records_in(story.data)) > 50
    assert events(story.data, "worker_lost") == []


def test_the_second_node_is_sent_the_folder_of_a_referee_that_is_a_command(story):
    assert {(*record["scores"], *record["faults"]) for record in story.refereed} == {(3, 3)}


def test_a_node_that_joins_gets_a_worker_for_each_cpu(story):
    nodes = [line["node"].split()[0] for line in events(story.data, "worker_joined")]
    assert nodes == ["192.0.2.1", "192.0.2.2", "192.0.2.2"]


def test_a_node_that_lacks_a_bots_runtime_is_set_aside_for_it_and_no_fault_is_charged(story):
    (line,) = events(story.data, "node_set_aside")
    assert (line["bot"], line["node"].split()[0]) == ("picky", "192.0.2.2")
    records = records_in(story.data)
    assert any("picky" in record["seats"] for record in records)
    assert not any(record["faults"] for record in records)
    with Store.open(story.data) as store:
        assert store.logs.failures_outside_matches() == {}
        assert {version.status for version in store.roster.versions().values()} == {"active"}


def test_a_wrong_token_is_named_as_the_cause(story):
    assert "refuses the token" in story.refusal
    assert "Traceback" not in story.refusal


def test_another_machine_can_scrape_the_metrics_host(story):
    assert "croupier_workers 3.0" in story.metrics


def test_a_node_addresses_nothing_outside_its_cluster(story):
    used = addresses(story.trace, "connect", "sendto")
    cluster = ipaddress.ip_network("192.0.2.0/24")
    assert cluster[1] in used
    assert [address for address in used if not (address.is_loopback or address in cluster)] == []


def test_sigterm_stops_the_run_in_good_order(story):
    assert story.status == 1
    assert events(story.data, "run_ended")[-1]["matches"] == stored(story.data)


def test_a_node_with_no_sandbox_plays_the_samples_and_stops_a_league_of_strangers(namespaces):
    with network() as net:
        head = net.add()
        (bwrap := head.folder / "bwrap").write_text("#!/bin/sh\nexit 1\n")
        bwrap.chmod(0o755)
        trace = head.folder / "ran"
        stranger = write_bot(head.folder, "stranger", BOT, f"open('{trace}', 'w')")
        unasked = ("env", f"PATH={head.folder}:{head.env['PATH']}", f"XDG_STATE_HOME={head.folder}")
        head.start_node(cpus=1, under=unasked)
        wait_for(head.is_node, "the node")
        run = (*CROUPIER, "run", "--game", "commit", "--matches", 2, "--ray", head.address)

        head.run(*run, "sample:random", "sample:lowest", "--data", head.folder / "ours")
        said = head.run(*run, "sample:random", stranger, "--data", head.folder / "data", status=2)

        assert f"Node {head.address}" in said
        assert "To get the sandbox" in said and "--sandbox off" in said
        assert not trace.exists()
