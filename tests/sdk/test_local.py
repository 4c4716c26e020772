from typing import ClassVar

import pytest

from croupier import Bot
from croupier.local import play, with_params
from tests.games.auction import Auction


class Random(Bot):
    def act(self, view):
        return view.rng.choice(view.legal)


class Fixed(Bot):
    def act(self, view):
        return self.params["choice"]


def test_a_seed_settles_the_matches():
    def outcomes(seed):
        return play("commit", [Random] * 3, matches=5, seed=seed)

    assert outcomes(1) == outcomes(1) != outcomes(2)
    assert len(set(outcomes(1))) == 5


def test_hooks_run_in_order_with_an_instance_for_each_seat_of_each_match():
    calls, ends = [], []

    class Hooked(Random):
        @classmethod
        def setup(cls):
            calls.append("setup")

        def on_start(self, view):
            calls.append("start")
            self.view = view

        def on_end(self, view, outcome):
            ends.append((self.view is view, view.legal, view.scores == outcome.scores))

    for _ in range(2):
        play("schweller", [Hooked] * 5, matches=3, options={"deals": 1})
    assert calls == ["setup"] + ["start"] * 30
    assert ends == [(True, (), True)] * 30


def test_variants_of_one_bot_have_their_own_params_and_may_answer_by_name_or_number():
    bots = [with_params(Fixed, choice=choice) for choice in ("bid 0", 100, 0)]
    (outcome,) = play(Auction, bots, options={"rounds": 2})
    assert outcome.ranks == (2, 1, 2)
    assert Fixed.params == {}


def test_a_view_of_observations_remembers_its_own_decisions():
    class Remembering(Fixed):
        histories: ClassVar = []

        def on_end(self, view, outcome):
            self.histories.append([(seat, str(action)) for seat, action in view.history])

    play(Auction, [Random, with_params(Remembering, choice=0)], options={"rounds": 2})
    assert Remembering.histories == [[(1, "bid 0")] * 2]


@pytest.mark.parametrize(("limit", "largest"), [(None, 20), (8, 8)])
def test_act_many_gets_batches_within_max_tables_and_plays_as_act_would(limit, largest):
    sizes = []

    class Batched(Bot):
        max_tables = limit

        @classmethod
        def act_many(cls, bots, views):
            sizes.append(len(views))
            return [view.rng.choice(view.legal) for view in views]

    assert play(Auction, [Batched, Random], matches=20) == play(Auction, [Random] * 2, matches=20)
    assert max(sizes) == largest


@pytest.mark.parametrize("choice", ["bid 7", 7, None, False, 0.0])
def test_an_illegal_action_is_an_error(choice):
    with pytest.raises(ValueError, match=f"seat 0 must choose one of bid 0 .* chose {choice!r}"):
        play(Auction, [with_params(Fixed, choice=choice), Random])


def test_a_bots_exception_reaches_its_author():
    with pytest.raises(KeyError, match="choice"):
        play("commit", [Fixed, Fixed])


def test_an_instance_is_not_taken_for_a_bot():
    with pytest.raises(TypeError, match="a subclass of Bot for each seat"):
        play("commit", [Random(), Random])
