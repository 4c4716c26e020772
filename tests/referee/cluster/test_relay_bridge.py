"""A model that only the coordinator's machine can reach, played on another that has no key."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import write_bot
from tests.rigs.machines import CROUPIER, network, wait_for
from tests.rigs.stand_in_provider import KEY

pytestmark = [pytest.mark.needs("ip", "unshare", "nsenter"), pytest.mark.timeout(900)]

SERVE = """
import json, time
from tests.rigs.stand_in_provider import StandInProvider
with StandInProvider() as provider:
    print(json.dumps(provider.settings()), flush=True)
    time.sleep(900)
"""
SECRETIVE = (
    "def act(self, view): return view.legal[len(os.environ['TOKEN']) - len('from the head')]"
)


def test_calls_and_secrets_pass_between_machines(namespaces, tmp_path):
    with network() as net:
        head, other = net.add(), net.add(hidden=[tmp_path])
        head.start_node(cpus=0)
        root = Path(__file__).parents[3]
        provider = head.start(sys.executable, "-c", SERVE, cwd=root, stdout=subprocess.PIPE)
        with provider.stdout:
            models = {"small": json.loads(provider.stdout.readline())}
        mine = {"path": write_bot(tmp_path, "mine", SECRETIVE), "env": {"TOKEN": "${MY_TOKEN}"}}
        league = {"game": "commit", "matches": 4, "models": models, "bots": ["model:small", mine]}
        (tmp_path / "league.yaml").write_text(json.dumps(league | {"clock": {"startup": "120s"}}))
        wait_for(head.is_node, "the head")
        other.start_node(cpus=1, head=head)
        wait_for(other.is_node, "the second node", seconds=400)

        run = ("run", tmp_path / "league.yaml", "--data", tmp_path / "data", "--json")
        env = {"STAND_IN_KEY": KEY, "MY_TOKEN": "from the head"}
        said = head.run(*CROUPIER, *run, "--ray", head.address, env=env)

    report = json.loads(next(line for line in said.splitlines() if line.startswith("{")))
    assert (report["matches"], report["void"]) == (4, 0)
    assert [row["faults"] for row in report["standings"]] == [0, 0]
    assert report["tokens"] > 1000
