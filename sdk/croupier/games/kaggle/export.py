"""A finished match as Kaggle's tools read it, and in their visualiser."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from croupier.games.kaggle import package
from croupier.games.kaggle.environment import Environment
from croupier.games.kaggle.episode import Episode

_PLACEHOLDER = "the episode goes here"


def episode_json(
    environment: Environment,
    episode: Episode,
    steps: Sequence[list[Any]],
    id: int | str,
    names: Sequence[str],
) -> dict[str, Any]:
    """What their `Environment.toJSON` gives. `steps` has a snapshot of each."""
    spec = environment.specification
    schemas = ("action", "agents", "configuration", "info", "observation", "reward")
    return {
        "id": str(id),
        **{key: spec[key] for key in ("name", "title", "description", "version")},
        "module_version": version("kaggle-environments"),
        "configuration": episode.configuration,
        "specification": {key: spec[key] for key in schemas},
        "steps": list(steps),
        "rewards": [seat["reward"] for seat in steps[-1]],
        "statuses": [seat["status"] for seat in steps[-1]],
        "schema_version": 1,
        "info": {**episode.info, "EpisodeId": id, "TeamNames": list(names)},
    }


def visualiser_page(environment: Environment, episode: Mapping[str, Any]) -> str | None:
    """A whole page, with Kaggle's scripts and the bots' text. Serve it only in a sandbox."""
    utils = package.part("utils")
    stand_in = utils.structify({"configuration": episode["configuration"], "info": episode["info"]})
    if not (renderer := package.call(environment.module.html_renderer, stand_in, "html")):
        return None
    shown = {"playing": True, "step": 0, "controls": True, "logs": [], "environment": _PLACEHOLDER}
    # Their own code would let a bot's text close the script that holds it.
    text = json.dumps(episode).replace("<", "\\u003c")
    return str(utils.get_player(shown, renderer)).replace(json.dumps(_PLACEHOLDER), text)
