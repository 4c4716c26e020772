"""The bots that ship with Croupier."""

from pathlib import Path
from typing import NamedTuple

from croupier.games.names import KAGGLE
from referee.bots.code_store import read_manifest
from referee.bots.ignored_files import is_ignored
from referee.bots.kaggle_agents import BUILT_IN_AGENT, built_in_agents
from referee.bundled import bundled


class Sample(NamedTuple):
    name: str
    about: str
    games: tuple[str, ...] | None
    """Those that it can play. None means any."""
    path: Path
    prefix: str = "sample:"

    @property
    def listed(self) -> str:
        """As a league's `bots` names it."""
        return self.prefix + self.name


def sample_folders() -> dict[str, Path]:
    folders = sorted(bundled("sample_bots").iterdir())
    return {path.name: path for path in folders if path.is_dir() and not is_ignored(path.name)}


def samples(game: str | None = None) -> list[Sample]:
    """Every sample, or those that play `game`, by name."""
    manifests = {path: read_manifest(path) for path in sample_folders().values()}
    return [
        Sample(path.name, manifest.about, manifest.games, path)
        for path, manifest in manifests.items()
        if game is None or manifest.plays(game)
    ]


def fillers(game: str) -> list[Sample]:
    """Samples for empty seats. Those written for this game alone are the quick ones."""
    if game.startswith(KAGGLE):
        agents = built_in_agents(game)
        name = "random" if "random" in agents else agents[0]
        return [Sample(name, "", (game,), BUILT_IN_AGENT, KAGGLE)]
    able = samples(game)
    return [s for s in able if s.games == (game,)] or [s for s in able if s.name == "random"]
