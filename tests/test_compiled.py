"""The compiled modules against the Python that they stand in for."""

import copy
import json
import os
import pickle
import random
import runpy
import subprocess
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

import hatch_build
from croupier import SchwellerView
from croupier.compiled import PURE_PYTHON
from croupier.games import schweller_cards
from croupier.games.dealt import DealtView
from croupier.games.schweller import ACTIONS, Schweller
from croupier.games.schweller_live import start_cards
from referee.league.file import league_of
from referee.table.chance import KeyedChance
from tests.harness import records_in, run_without_ray, write_bot

pytestmark = pytest.mark.needs("cc")

TABLES = [
    (5, {}),
    (5, {"deals": 2, "max_moves": 1}),
    (6, {"target": 300, "ace_points": 11}),
    (7, {"deals": 1, "max_moves": 10_000}),
    (13, {"deals": 3, "max_moves": 200, "ace_points": 10}),
]
SEEN = "hand hand_sizes scores dealer deal history trick discarded picked_up".split()  # noqa: SIM905


def turns(seed, *states):
    """Plays the same random moves in each state, and gives each acting seat first."""
    rng = random.Random(seed)
    while states[0].acting:
        yield (seat := states[0].acting[0])
        action = min(rng.choices(states[0].legal(seat), k=1 + seed % 3))
        for state in states:
            state.apply(seat, action)


@pytest.mark.parametrize("name", hatch_build.sources())
def test_each_compiled_module_is_built_and_is_used_unless_turned_off(name):
    plain, built = import_module(name.replace("._", ".")), import_module(name)
    swapped = [item for item in vars(plain).values() if getattr(item, "__module__", "") == name]
    assert built.__file__.endswith(".so")
    assert bool(swapped) != bool(os.environ.get(PURE_PYTHON))


@pytest.mark.parametrize(("seats", "options"), TABLES)
def test_a_live_match_follows_the_python_rules(seats, options):
    game = Schweller(seats, options)
    for seed in range(30):
        plain, live = game.start(KeyedChance(b"", seed)), start_cards(game, KeyedChance(b"", seed))
        for seat in turns(seed, plain, live):
            assert (live.acting, live.legal(seat)) == (plain.acting, plain.legal(seat))
            assert (live.dealer, live.pack, live.log) == (plain.dealer, plain.pack, plain.log)
            if len(plain.legal(seat)) > 1:
                assert live.events(seat) == plain.events(seat)
        assert (live.acting, live.scores(), live.moves()) == ((), plain.scores(), plain.moves())
        assert tuple(live.deals) == plain.deals
        assert all(live.events(seat) == plain.events(seat) for seat in range(seats))


def test_the_compiled_rules_refuse_what_would_reach_outside_their_arrays():
    state = import_module("croupier.games._schweller_live").start_cards(
        Schweller(5), KeyedChance(b"", 1)
    )
    (seat,) = state.acting
    missing = next(card for card in range(52) if card not in state.legal(seat))
    for move in (seat, 52), (seat, 64), (seat, missing), (99, 0), ((seat + 1) % 5, 52):
        with pytest.raises(ValueError, match="seat"):
            state.apply(*move)
    with pytest.raises(IndexError):
        state.events(5)


@pytest.mark.parametrize(("seats", "options"), TABLES)
def test_a_view_and_its_copies_show_what_the_python_one_does(seats, options, monkeypatch):
    monkeypatch.setenv(PURE_PYTHON, "1")
    cards = runpy.run_path(schweller_cards.__file__)["SchwellerCards"]

    class Plain(cards, DealtView, actions=ACTIONS):
        pass

    game = Schweller(seats, options)
    copiers = copy.deepcopy, lambda view: pickle.loads(pickle.dumps(view))
    for seed in range(6):
        state, rng = game.start(KeyedChance(b"", seed)), random.Random(seed)
        plain, view = (kind(seed % seats, seats, game.options) for kind in (Plain, SchwellerView))
        for seat in turns(seed, state):
            if seat == view.seat:
                plain.unread += (events := state.events(seat))
                view.unread += events
                view = rng.choice(copiers)(view) if rng.random() < 0.1 else view
                for fact in rng.sample(SEEN, 4):
                    assert getattr(view, fact) == getattr(plain, fact)


@pytest.mark.parametrize(
    ("game", "seats", "options"), [("schweller", 5, {"deals": 2}), ("openspiel:hearts", 4, {})]
)
def test_a_league_has_the_same_records_as_plain_python(game, seats, options, tmp_path):
    body = """
        max_tables = 4096
        def act(self, view):
            return view.legal[zlib.crc32(repr(view.to_json()).encode()) % len(view.legal)]
    """
    bot = write_bot(tmp_path, "hasher", body, before="import zlib")
    bots = [bot] * 2 + ["sample:random"] * (seats - 2)
    keys = {"game": game, "seats": seats, "options": options, "seed": 1, "matches": 12}
    records = run_without_ray(league_of(bots, **keys), tmp_path / "here")

    # A process chooses between the two as it starts, and its bots follow it.
    other_way = os.environ | {PURE_PYTHON: "" if os.environ.get(PURE_PYTHON) else "1"}
    code = "from tests.harness import *; from referee.league.file import league_of\n"
    code += f"run_without_ray(league_of({bots}, **{keys}), Path({str(tmp_path / 'there')!r}))"
    subprocess.run([sys.executable, "-c", code], env=other_way, check=True)

    assert len(records) == 12
    assert all("hasher" in str(record) and not record["faults"] for record in records)
    assert records == records_in(tmp_path / "there")


@pytest.mark.parametrize("pure", ["", "1"])
def test_doctor_says_whether_they_are_in_use(pure):
    command = [sys.executable, "-m", "referee.cli", "doctor", "--json"]
    said = subprocess.run(command, env=os.environ | {PURE_PYTHON: pure}, capture_output=True)
    assert json.loads(said.stdout)["compiled"] is not bool(pure)


def test_a_failed_build_leaves_no_old_one_to_hide_the_source(tmp_path, monkeypatch, capsys):
    (tmp_path / "referee").mkdir()
    (tmp_path / "referee/_loop.pyx").write_text("def (")
    (old := tmp_path / f"referee/_loop{EXTENSION_SUFFIXES[0]}").touch()
    monkeypatch.chdir(tmp_path)
    hook = hatch_build.CompileHotLoops(str(tmp_path), {}, None, None, "", "wheel")
    hook.initialize("editable", {})
    hook.finalize("editable", {}, "")
    assert not old.exists()
    assert "will run as Python" in capsys.readouterr().err
