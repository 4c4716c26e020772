"""A process that dies is restarted, and its other matches go as if nothing had happened."""

import pytest

from referee.domain.result import FaultKind
from tests.harness import AUCTION
from tests.referee.sandbox.bots import eventually
from tests.referee.worker.arena import CLOCK, Arena

REMEMBERS = """
    total = 0
    def act(self, view):
        # Every choice rests on all that it has drawn and seen before.
        self.total += view.rng.randrange(1000) + len(view.history) + sum(view.legal)
        if view.rng.random() < {rarity}:
            {misdeed}
        return view.legal[self.total % len(view.legal)]
"""


@pytest.fixture
def arenas(tmp_path):
    made = []
    yield lambda *args, **settings: made.append(Arena(tmp_path, *args, **settings)) or made[-1]
    for arena in made:
        arena.worker.close()


@pytest.mark.parametrize(
    ("game", "settings", "tables", "rarity", "misdeed", "kind"),
    [
        ("commit", {"seats": 2}, 500, 0.0012, "os._exit(1)", "crash"),
        ("schweller", {"seats": 5, "options": {"deals": 1}}, 20, 0.0015, "os.abort()", "crash"),
        (AUCTION, {"seats": 2}, 40, 0.016, "time.sleep(600)", "timeout"),
    ],
    ids=["commit", "schweller", "auction"],
)
def test_a_bot_forfeits_only_the_matches_in_which_it_meets_its_rare_position(
    arenas, game, settings, tables, rarity, misdeed, kind
):
    arena = arenas(game, first_tables=tables, clock=CLOCK | {"bank": "1s"}, **settings)
    others = (0,) * (settings["seats"] - 1)
    # An error costs one match and no process, so this run is otherwise undisturbed.
    raising = arena.bot(REMEMBERS.format(rarity=rarity, misdeed="raise ValueError"))
    dying = arena.bot(REMEMBERS.format(rarity=rarity, misdeed=misdeed))
    sets = range(1, tables + 1)
    expected = arena.play((raising, *others), sets=sets)
    played = arena.play((dying, *others), sets=sets)

    def essence(result):
        faults = [(fault.seat, fault.move) for fault in result.faults]
        return result.id, result.scores, result.ranks, result.decisions, result.moves, faults

    assert played.tables_at_first_fault == tables
    assert 0 < len(played.faults) < tables / 4
    assert {fault.kind for fault in played.faults} == {kind}
    assert list(map(essence, played.results)) == list(map(essence, expected.results))
    assert {i.position for i in played.incidents} == {i.position for i in expected.incidents}


def test_a_late_answer_is_never_taken_for_another_turn(arenas):
    """Its late answer would be legal at any turn, and it never gives that answer in time."""
    arena = arenas(AUCTION, seats=2)
    bot = arena.bot("""
        def act(self, view):
            if view.rng.random() < 0.05:
                time.sleep(0.74)
                return 100
            return 0
    """)
    played = arena.play((bot, 0), matches=8)
    assert {fault.kind for fault in played.faults} == {FaultKind.TIMEOUT}
    assert {bid for r in played.results for seat, bid in arena.moves(r) if seat == 0} == {"bid 0"}


def test_a_new_process_has_a_full_bank(arenas):
    arena = arenas(clock={"per_move": "50ms", "bank": "1s", "startup": "60s"})
    bot = arena.bot("""
        def act(self, view):
            print(view.time_left)
            spin(0.4)
            os._exit(1)
    """)
    clocks = [float(arena.play((bot, 0)).lines(bot)[0]) for _ in range(4)]
    assert all(0.7 < clock <= 1 for clock in clocks)


def test_a_death_that_no_turn_repeats_costs_one_match(arenas):
    arena = arenas(first_tables=16)
    bot = arena.without_the_sdk("os._exit(1)", when="len(turns.tables) > 1 and not turns.replay")
    played = arena.play((bot, 0), matches=16)
    first = played.incidents[0]
    assert first.detail == "exited with status 1, though no one turn caused it"
    assert first.match is not None and not first.position
    assert len(played.faults) == len(played.incidents) == played.starts.count(bot) - 1


def test_a_bot_that_dies_in_every_replay_still_lets_its_matches_end(arenas):
    arena = arenas()
    bot = arena.without_the_sdk("os._exit(1)", when="turns.replay or number == 9")
    played = arena.play((bot, 0), matches=4)
    assert len(played.results) == 4
    assert any(fault.detail.endswith("as earlier turns were replayed") for fault in played.faults)


def test_a_death_between_matches_is_noted_and_forfeits_nothing(arenas):
    arena = arenas()
    bot = arena.bot("""
        def act(self, view): return view.legal[0]
        def on_end(self, view, outcome): threading.Timer(0.5, os._exit, [7]).start()
    """)
    incidents = arena.play((bot, 0)).incidents
    (incident,) = incidents or eventually(lambda: arena.play_matches([]).incidents)
    assert incident.match is None and incident.detail.startswith("exited with status 7")
    assert not arena.play((bot, 0)).faults


def test_a_bot_that_turns_slow_but_keeps_within_per_move_is_not_flagged(arenas):
    """Its messages have grown to hundreds of turns, which together take many banks."""
    arena = arenas(first_tables=300, clock={"per_move": "10ms", "bank": "200ms", "startup": "60s"})
    bot = arena.bot("""
        made = 0
        def act(self, view):
            Tested.made += 1
            if 3000 < Tested.made <= 3200:
                spin(0.006)
            return view.legal[0]
    """)
    played = arena.play((bot, 0), matches=900)
    assert sum(result.decisions for result in played.results) > 7000
    assert played.most_tables >= 300
    assert not played.incidents


def test_a_turn_that_raises_alone_accounts_for_the_death_of_its_batch(arenas):
    arena = arenas()
    bot = arena.bot("""
        @classmethod
        def act_many(cls, bots, views):
            if any(view.seat for view in views):
                os._exit(1) if len(views) > 1 else 1 / 0
            return [view.legal[0] for view in views]
    """)
    played = arena.play(*[(bot, 0)] * 15, (0, bot))
    assert played.starts.count(bot) == 2
    assert [(fault.seat, fault.kind) for fault in played.faults] == [(1, FaultKind.ERROR)]
