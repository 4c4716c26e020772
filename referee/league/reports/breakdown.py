"""A stage's results by opponent and by seat, as plain data."""

from dataclasses import asdict
from typing import Any

from referee.league.stage import StageState
from referee.ratings.standings import by_position, head_to_head


def breakdown(state: StageState, names: list[str]) -> dict[str, Any]:
    """For the versions with these names, in their order."""
    ids = {version.name: id for id, version in state.versions.items()}
    versions = [ids[name] for name in names]
    return {
        "head_to_head": {
            state.versions[id].name: {
                state.versions[other].name: asdict(met[other]) for other in versions if other in met
            }
            for id, met in head_to_head(state.tally, versions).items()
        },
        "by_position": [
            {"seat": seat, **asdict(figures)}
            for seat, figures in enumerate(by_position(state.tally, list(state.versions)))
        ],
    }
