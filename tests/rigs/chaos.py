"""Kills workers, nodes and the coordinator of a two-node league, and delivers results twice."""

import hashlib
import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from referee.league.file import read_league
from referee.store.store import Store
from tests.harness import croupier, run_without_ray
from tests.rigs.machines import Machine, Network, network, stored, wait_for

_LEAGUE = """
game: commit
seats: 3
seed: {seed}
matches: {matches}
tables: {tables}
clock: {{bank: 60s, startup: 120s}}
bots: [sample:keeper, sample:random, drowsy.py]
"""
_DROWSY = """
import time
from croupier import Bot, run

class Drowsy(Bot):
    max_tables = 4096

    def act(self, view):
        time.sleep(0.01)
        return view.rng.choice(view.legal)

run(Drowsy)
"""
"""It makes play slow, so that the league need not be long."""
_KINDS = ("worker", "node", "coordinator", "worker")
_MATCHES_PER_KILL = 60


@dataclass(frozen=True)
class Outcome:
    kills: Counter[str]
    repeated: int
    """Results that were delivered again."""
    retried: int
    matches: int
    ids: list[int]
    faults: int
    export: str
    undisturbed_export: str
    """The hash of each."""

    @property
    def holds(self) -> bool:
        once_each = self.ids == list(range(1, self.matches + 1))
        return once_each and not self.faults and self.export == self.undisturbed_export


class Victim:
    """A league on a head and a second node. It is extended if it ends before the kills do."""

    def __init__(self, net: Network, folder: Path, seed: int, matches: int) -> None:
        self._net, self._folder, self._seed = net, folder, seed
        self.data = folder / "disturbed"
        self.matches = self._step = matches
        self.head = net.add()
        self.head.start_node(cpus=1)
        wait_for(self.head.is_node, "the head")
        self._add_node()
        self._coordinate()

    def kill(self, kind: str, rng: random.Random) -> None:
        """Waits until the league is moving again and the target is at work."""
        machine = self._node if kind == "node" else rng.choice([self.head, self._node])

        def targets(after: int) -> list[psutil.Process]:
            if self._has_finished():
                self.matches += self._step
                self._coordinate()
            if not after < stored(self.data) < self.matches:
                return []
            if kind == "coordinator":
                return psutil.Process(self._coordinator.pid).children()
            return machine.playing_workers(bots=3)

        # A node whose workers are always killed before their first result would be set aside.
        wait_for(partial(targets, stored(self.data)), f"a {kind} at work")
        ripe = partial(targets, stored(self.data) + rng.randint(10, 40))
        target = wait_for(ripe, f"a {kind} to kill")[0]
        if kind == "node":
            self._node.switch_off()
            self._add_node()
        else:
            target.kill()
        if kind == "coordinator":
            self._coordinator.wait()
            self._coordinate()

    def finish(self) -> None:
        wait_for(self._has_finished, "the end of the league", seconds=1200)

    def league_file(self, tables: int) -> Path:
        (self._folder / "drowsy.py").write_text(_DROWSY)
        path = self._folder / "chaos.yaml"
        path.write_text(_LEAGUE.format(seed=self._seed, matches=self.matches, tables=tables))
        return path

    def _add_node(self) -> None:
        self._node: Machine = self._net.add(hidden=[self._folder])
        self._node.start_node(cpus=1, head=self.head)

    def _coordinate(self) -> None:
        run = ("run", self.league_file(tables=4), "--data", self.data, "--ray", self.head.address)
        with (self._folder / "said").open("a") as said:
            self._coordinator = self.head.start(
                *(sys.executable, "-m", "tests.rigs.repeating_workers", self._seed, *run),
                cwd=Path(__file__).parents[2],
                stdout=said,
                stderr=said,
            )

    def _has_finished(self) -> bool:
        if self._coordinator.poll():
            raise RuntimeError((self._folder / "said").read_text()[-3000:])
        return self._coordinator.returncode == 0


def chaos(folder: Path, kills: int, seed: int) -> Outcome:
    rng = random.Random(seed)
    kinds = [_KINDS[at % len(_KINDS)] for at in range(kills)]
    rng.shuffle(kinds)
    with network() as net:
        victim = Victim(net, folder, seed, kills * _MATCHES_PER_KILL)
        for number, kind in enumerate(kinds, 1):
            victim.kill(kind, rng)
            print(f"kill {number}: {kind}", file=sys.stderr)
        victim.finish()
    run_without_ray(read_league(victim.league_file(tables=4096)), folder / "calm")
    export = _export(victim.data)
    log = [json.loads(line) for line in (victim.data / "log.jsonl").read_text().splitlines()]
    with Store.open(victim.data) as store:
        incidents = sum(len(store.logs.incidents(version)) for version in store.roster.versions())
    records = [json.loads(line) for line in export.splitlines()]
    return Outcome(
        kills=Counter(kinds),
        repeated=sum(line["results"] for line in log if line["event"] == "repeated"),
        retried=sum(line["matches"] for line in log if line["event"] == "worker_lost"),
        matches=victim.matches,
        ids=[record["id"] for record in records],
        faults=incidents + sum(len(record["faults"]) for record in records),
        export=hashlib.sha256(export).hexdigest(),
        undisturbed_export=hashlib.sha256(_export(folder / "calm")).hexdigest(),
    )


def _export(data: Path) -> bytes:
    return croupier("export", "--data", data).stdout.encode()
