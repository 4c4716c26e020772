import json
from contextlib import closing

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from croupier import Bot, Card
from croupier.encoding import action_mask, encode
from croupier.local import play
from croupier.pettingzoo import env
from croupier.positions import commit_view, schweller_view
from referee import BadInputError, CroupierError, League
from tests.games.fleet import FLEET
from tests.harness import write_bot
from tests.referee.providers.test_pettingzoo import NIM

SETTINGS = [("schweller", 5), ("schweller", 13), ("commit", 2), ("commit", 5)]


# PettingZoo keeps a list of its own environments that may have masks, and warns of any other.
@pytest.mark.filterwarnings("ignore:Observation (space for each agent probably|is not a NumPy)")
@pytest.mark.parametrize(("game", "seats"), SETTINGS)
def test_pettingzoos_own_tests_pass(game, seats):
    api_test(env(game, seats, {"deals": 2}), num_cycles=300)
    seed_test(lambda: env(game, seats, {"deals": 2}), num_cycles=100)


def network(observation, mask):
    weights = np.sin(np.arange(len(observation) * len(mask))).reshape(len(observation), -1)
    return np.where(mask, observation @ weights, -np.inf).argmax()


class Network(Bot):
    def act(self, view):
        return network(encode(view), action_mask(view))


@pytest.mark.parametrize(
    ("game", "options"), [("schweller", {"deals": 2, "max_moves": 60}), ("commit", {})]
)
def test_a_network_plays_alike_in_the_environment_and_as_a_bot(game, options):
    environment = env(game, 5, options)
    environment.reset(seed=4)
    rewards = dict.fromkeys(environment.agents, 0)
    for agent in environment.agent_iter():
        seen, reward, over, _, _ = environment.last()
        rewards[agent] += reward
        environment.step(None if over else network(seen["observation"], seen["action_mask"]))
    (outcome,) = play(game, [Network] * 5, options=options, seed=4)
    assert tuple(rewards.values()) == outcome.scores


def test_the_layout_starts_from_the_views_own_seat():
    view = schweller_view(
        "2C 4H", trick="3H", discarded="5S", picked_up={4: "AS"}, seat=3, scores=[0, 0, 0, -100, 0]
    )
    array = encode(view)
    flags = [(at // 52, Card(at % 52).name) for at in np.flatnonzero(array[:-10]).tolist()]
    assert flags == [(0, "2C"), (0, "4H"), (1, "3H"), (2, "5S"), (4, "AS")]
    assert array[-10:] == pytest.approx([2 / 52] * 5 + [np.tanh(-1), 0, 0, 0, 0])
    assert np.flatnonzero(action_mask(view)).tolist() == [Card("4H"), 52]
    array = encode(commit_view("2C 3C", played="4C", aside="5C", seats=3))
    assert np.flatnonzero(array[:-6]).tolist() == [0, 1, 52 + 2, 104 + 3]


def test_an_illegal_action_is_an_error_and_the_episode_goes_on():
    environment = env("schweller", render_mode="ansi")
    environment.reset(seed=1)
    with pytest.raises(ValueError, match="must choose one of"):
        environment.step(52)
    lead = environment.unwrapped.view(environment.agent_selection).legal[0]
    environment.step(lead)
    assert "hand: " in environment.render()


def episode(environment, choose, **how):
    """Each agent's total reward."""
    environment.reset(**how)
    rewards = dict.fromkeys(environment.agents, 0)
    for agent in environment.agent_iter():
        seen, reward, over, _, _ = environment.last()
        rewards[agent] += reward
        environment.step(None if over else choose(seen))
    return list(rewards.values())


def first(seen):
    return seen["action_mask"].argmax()


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test.api_test")
@pytest.mark.parametrize(
    ("game", "more"),
    [
        ("openspiel:connect_four", {}),
        ("openspiel:goofspiel", {}),
        ("openspiel:leduc_poker", {"bots": ["sample:random", None]}),
        ("commit", {"bots": [None, "sample:keeper", None], "options": {"deals": 2}}),
        ("kaggle:connectx", {}),
        ("kaggle:hungry_geese", {"actions": ["NORTH", "EAST", "SOUTH", "WEST"]}),
        ("textarena:TicTacToe-v0", {}),
        (str(FLEET), {"options": {"rounds": 3}}),
        (f"pettingzoo:{NIM}", {}),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_any_game_passes_pettingzoos_own_test(game, more):
    with closing(env(game, **more)) as environment:
        api_test(environment, num_cycles=30)


def test_an_agent_is_shown_the_games_own_tensor_and_mask():
    state = pytest.importorskip("pyspiel").load_game("connect_four").new_initial_state()

    def choose(seen):
        assert seen["observation"].ravel().tolist() == state.observation_tensor()
        assert seen["action_mask"].tolist() == state.legal_actions_mask()
        state.apply_action(first(seen))
        return first(seen)

    assert episode(env("openspiel:connect_four"), choose) == state.returns() == [1, -1]


def test_a_leagues_bots_take_the_other_seats_and_can_change_between_episodes(tmp_path):
    wise = "tensors = True\ndef act(self, view): return str(view.tensor[0] % 4 or 1)"
    bots = [write_bot(tmp_path, "wise", wise), "sample:random"]
    League(tmp_path / "data", game=f"pettingzoo:{NIM}", options={"most": 40}, bots=bots)
    with closing(env(league=tmp_path / "data", bots=[None, "wise"])) as environment:
        assert environment.possible_agents == ["seat_0"]
        assert [episode(environment, first, seed=seed) for seed in range(10)] == [[-1]] * 10

        def against_random():
            how = {"options": {"bots": [None, "random"]}}
            return [episode(environment, first, seed=seed, **how)[0] for seed in range(20)]

        results = against_random()
        environment.reset()  # This one is given up.
        assert set(results) == {1, -1} and against_random() == results
        with pytest.raises(BadInputError, match="no bot 'wize'"):
            environment.reset(options={"bots": [None, "wize"]})


@pytest.mark.parametrize("bots", [[None, "random"], ["random", None]])
def test_a_leagues_episodes_begin_with_its_openings(tmp_path, bots):
    game, listed = "openspiel:connect_four", ["sample:random", "sample:mcts"]
    League(tmp_path, game=game, bots=listed, openings=4)
    with closing(env(league=tmp_path, bots=bots)) as environment:
        boards = set()
        for seed in range(8):
            environment.reset(seed=seed)
            seen = environment.last()[0]
            assert seen["action_mask"].sum() > 1
            assert seen["observation"][:2].sum() == 4 + bots.index(None)
            boards.add(seen["observation"].tobytes())
    assert len(boards) > 4


def test_a_kaggle_agent_can_be_the_opponent_and_an_invalid_move_loses():
    def board(view):
        return json.loads(view.observation)["board"]

    how = {"bots": [None, "kaggle:random"], "encode": board, "actions": [0, 99]}
    with closing(env("kaggle:connectx", **how)) as environment:
        environment.reset(seed=1)
        environment.step(0)
        assert sorted(environment.last()[0]["observation"]) == [0] * 40 + [1, 2]
        environment.step(1)
        assert environment.last()[1:3] == (-1, True)


def test_a_refused_text_is_tried_again_as_in_a_league_and_then_forfeits():
    environment = env("textarena:TicTacToe-v0")
    environment.reset(seed=1)
    environment.step("nonsense")
    assert environment.agent_selection == "seat_0" and environment.last()[4]["refusal"]
    environment.step("more nonsense")
    assert environment.rewards == {"seat_0": -1, "seat_1": 1}


def test_an_agent_is_not_trained_against_a_bot_that_has_failed(tmp_path):
    broken = write_bot(tmp_path, "broken", "def act(self, view): return 1 / 0")
    with closing(env(f"pettingzoo:{NIM}", bots=[None, broken])) as environment:
        with pytest.raises(CroupierError, match=r"(?s)broken forfeited.*ZeroDivisionError"):
            episode(environment, first)
        assert episode(environment, first, options={"bots": [None, "sample:random"]}) in ([1], [-1])
