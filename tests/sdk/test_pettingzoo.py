import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from croupier import Bot, Card
from croupier.encoding import action_mask, encode
from croupier.local import play
from croupier.pettingzoo import env
from croupier.positions import commit_view, schweller_view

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
