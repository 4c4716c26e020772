import subprocess
import sys

import pytest

from referee.bots.starter import starter_files, write_starter
from referee.table.verify import Record, verify
from tests.harness import AUCTION, croupier
from tests.unrated import play_matches

AWKWARD = """
from croupier.game import Game, State

NAMES = ['say "hi"', "back\\\\slash", "тест 🂡", "a,b]}", "tab\\there", "\\x01\\u2028\\x85!"]

class Once(State):
    acting = (0, 1)
    def legal(self, seat): return range(len(NAMES))
    def apply(self, seat, action): self.acting = ()
    def scores(self): return [0.5, -1e-9]
    def action_name(self, seat, action): return NAMES[action]
    def observation(self, seat): return b'{"legal":["x"]}\\n\\xff'

class Awkward(Game):
    name = "awkward"
    seat_range = range(2, 3)
    def start(self, chance): return Once()
"""


@pytest.mark.parametrize(
    ("name", "game"), [("mine", "schweller"), ("мой бот 2", "commit"), ("random", AUCTION)]
)
def test_a_python_starter_passes_its_own_tests_and_plays(tmp_path, name, game):
    assert "croupier run --game" in croupier("new", name, "--game", game, cwd=tmp_path).stdout
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / name)
    assert tested.returncode == 0
    played = play_matches(
        game, [tmp_path / name] + ["sample:random"] * (4 if name == "mine" else 1)
    )
    assert played.records[0]["faults"] == []


@pytest.mark.parametrize(
    "language",
    [
        pytest.param("javascript", marks=pytest.mark.needs("node")),
        pytest.param("cpp", marks=pytest.mark.needs("c++")),
        pytest.param("c", marks=pytest.mark.needs("cc")),
        pytest.param("go", marks=pytest.mark.needs("go")),
        pytest.param("typescript", marks=pytest.mark.needs("esbuild", "node")),
        pytest.param("rust", marks=pytest.mark.needs("rustc")),
        pytest.param("java", marks=pytest.mark.needs("javac")),
    ],
)
def test_a_starter_builds_and_plays_any_game(tmp_path, language):
    write_starter(tmp_path / "bot", starter_files("bot", language, "schweller", 5))
    (tmp_path / "awkward.py").write_text(AWKWARD)
    played = play_matches(str(tmp_path / "awkward.py"), [tmp_path / "bot", "sample:random"], 60)
    assert played.refusals == played.incidents == []
    assert len({record["moves"][0][1] for record in played.records}) == 6

    played = play_matches("commit", [tmp_path / "bot", "sample:random"], 3)
    assert len(played.records) == 3
    assert played.incidents == []


@pytest.mark.needs("node")
def test_the_node_sample_speaks_grpc_at_many_tables_and_alike_from_one_seed():
    many, one = (
        play_matches("commit", ["sample:node-grpc", "sample:random"], matches, tables=tables)
        for matches, tables in ((400, 4096), (5, 1))
    )
    assert len(many.records) == 400
    assert many.incidents == []
    assert many.records[:5] == one.records
    verify(Record.read(many.records[-1]))
    assert play_matches(AUCTION, ["sample:node-grpc", "sample:random"]).records[0]["faults"] == []


def test_it_overwrites_nothing_and_names_what_is_wrong(tmp_path):
    croupier("new", "mine", "--lang", "C++", cwd=tmp_path)
    assert "exists already" in croupier("new", "mine", cwd=tmp_path, status=2).stderr
    assert "'rust'" in croupier("new", "b", "--lang", "rusty", cwd=tmp_path, status=2).stderr
    assert "'commit'" in croupier("new", "b", "--game", "comit", cwd=tmp_path, status=2).stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["bot.cpp", "json.hpp", "mine"]
