"""Schweller and Commit as PettingZoo AEC environments."""

import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from croupier.encoding import action_mask, encode
from croupier.game import Game, RulesError
from croupier.games.registry import BUILT_IN
from croupier.local import LocalMatch

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("croupier.pettingzoo needs: pip install pettingzoo") from error

__all__ = ["env"]

RENDER_MODES = ["ansi", "human"]


def env(
    game: str,
    seats: int | None = None,
    options: Mapping[str, Any] | None = None,
    render_mode: str | None = None,
) -> Any:
    """An environment whose episode is a match, with the fewest seats unless told otherwise."""
    if game not in BUILT_IN:
        raise RulesError(f"the environments are {' and '.join(BUILT_IN)}, got {game!r}")
    if render_mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode must be {' or '.join(RENDER_MODES)}, got {render_mode!r}")
    rules = BUILT_IN[game]
    seats = rules.seat_range[0] if seats is None else seats
    return OrderEnforcingWrapper(_Environment(rules(seats, options), render_mode))


class _Environment(AECEnv):  # type: ignore[misc]
    """As in a league, an agent is asked only when it has a choice. Each deal pays a reward."""

    def __init__(self, game: Game, render_mode: str | None) -> None:
        super().__init__()
        self.metadata = {
            "name": f"{game.name}_v{game.rules_version}",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(game.seats)]
        self._game = game
        self._rng = random.Random()
        self._table = LocalMatch(game, self._rng)
        shape = self.observe("seat_0")["observation"].shape
        count = len(game.actions)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, shape, np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def view(self, agent: str) -> Any:
        """What a bot would be shown in the agent's seat, so that bots can be the opponents."""
        return self._table.show(self.possible_agents.index(agent))

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self._table = LocalMatch(self._game, self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._table.asked[0]]

    def step(self, action: Any) -> None:
        agent, table = self.agent_selection, self._table
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        before = table.state.scores()
        table.choose(self.view(agent).seat, action)
        gains = zip(self.agents, before, table.state.scores(), strict=True)
        self.rewards = {name: float(new - old) for name, old, new in gains}
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        if table.asked:
            self.agent_selection = self.agents[table.asked[0]]
        else:
            self.terminations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        text = str(self.view(self.agent_selection))
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass
