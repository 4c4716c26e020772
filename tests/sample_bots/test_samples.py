import itertools
import runpy
from functools import cache
from pathlib import Path
from time import monotonic

import pytest
import yaml

from croupier import Bot, Card
from croupier.games.registry import BUILT_IN
from croupier.local import play, with_params
from croupier.positions import commit_view, schweller_view
from tests.games.auction import Auction

SAMPLES = Path(__file__).parents[2] / "sample_bots"
LADDERS = {
    "schweller": ["random", "follow", "highest", "dump", "squeeze"],
    "commit": ["random", "lowest", "longest", "keeper"],
}


@cache
def sample(name):
    items = runpy.run_path(str(SAMPLES / name / "bot.py")).values()
    (bot,) = [item for item in items if isinstance(item, type) and Bot in item.__bases__]
    return bot


def share_won(outcomes, seat, others):
    pairs = [
        (outcome.ranks[seat], outcome.ranks[other]) for outcome in outcomes for other in others
    ]
    return sum((own < other) + (own == other) / 2 for own, other in pairs) / len(pairs)


def choice(bot, view):
    player = bot()
    player.on_start(view)
    return player.act(view)


@pytest.mark.parametrize("name", sorted({*itertools.chain(*LADDERS.values()), "montecarlo"}))
def test_a_sample_plays_its_games_at_any_table_and_alike_from_one_seed(name):
    manifest = yaml.safe_load((SAMPLES / name / "bot.yaml").read_text())
    assert manifest["about"]
    bot = with_params(sample(name), rollouts=8)
    for game in manifest.get("games", BUILT_IN):
        other = {"ace_points": 11, "max_moves": 60} if game == "schweller" else {"ace": "high"}
        seat_range = BUILT_IN[game].seat_range
        for seats, options in (seat_range[0], {}), (seat_range[-1], other):
            first, second = (
                play(game, [bot] * seats, options={"deals": 2} | options) for _ in range(2)
            )
            assert first == second


def test_random_plays_a_game_that_it_has_never_heard_of():
    assert len(set(play(Auction, [sample("random")] * 3, matches=10))) > 5


@pytest.mark.parametrize(
    ("game", "weaker", "stronger"),
    [(game, *pair) for game, ladder in LADDERS.items() for pair in itertools.pairwise(ladder)],
)
def test_each_strategy_beats_the_one_before(game, weaker, stronger):
    others = ["follow"] * 3 if game == "schweller" else ["random"] * 2
    bots = [sample(name) for name in (stronger, others[0], weaker, *others[1:])]
    outcomes = play(game, bots, matches=150 if game == "schweller" else 400)
    assert share_won(outcomes, 0, [2]) > 0.53


@pytest.mark.parametrize("name", LADDERS["schweller"][1:])
def test_five_copies_of_a_strategy_seldom_play_a_deal_to_the_cap(name):
    lengths = []

    class Watched(sample(name)):
        def on_end(self, view, outcome):
            lengths.append(len(view.history))

    play("schweller", [Watched] * 5, options={"deals": 1}, matches=40)
    assert sum(length >= 1000 for length in lengths) <= 0.05 * len(lengths)


def test_montecarlo_lets_the_next_seat_go_out_only_when_that_hurts_the_others_more():
    def lead(hand, others):
        sizes = [len(hand.split()), 1, others, others, others]
        view = schweller_view(hand, picked_up={1: "5S"}, hand_sizes=sizes)
        return choice(sample("montecarlo"), view)

    assert lead("2S 4H 3C", others=8) == Card("2S")
    assert lead("KS QH JH TH QC JC", others=3) != Card("KS")


def test_montecarlo_plays_its_stops_before_giving_up_the_lead():
    view = commit_view("2C KD KH", hand_sizes=[3, 15, 15, 15])
    assert choice(sample("montecarlo"), view) in (Card("KD"), Card("KH"))


@pytest.mark.parametrize(("bank", "per_move"), [(2, 0.1), (2, 0.01), (0.2, 0.02), (0.05, 1)])
def test_montecarlo_keeps_to_its_clock_however_many_rollouts_it_is_set(monkeypatch, bank, per_move):
    """The clock is simulated: each look at it costs a millisecond."""
    ticks = itertools.count()
    bot = with_params(sample("montecarlo"), rollouts=10**9)
    monkeypatch.setitem(bot.act.__globals__, "monotonic", lambda: next(ticks) / 1000)
    monkeypatch.setattr("croupier.view.monotonic", bot.act.__globals__["monotonic"])
    view = schweller_view("KS 4H")
    view._deadline.per_move, left = per_move, bank
    for _ in range(40):
        view._deadline.at = next(ticks) / 1000 + left
        choice(bot, view)
        assert 0.5 * left < view.time_left < left - 0.004
        left = min(bank, view.time_left + per_move)


def test_montecarlo_answers_when_it_has_no_time_at_all():
    view = schweller_view("KS 4H")
    view._deadline.at = monotonic() - 1
    assert choice(sample("montecarlo"), view) == Card("KS")
