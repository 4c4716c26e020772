import json

import pytest

from referee.league.file import read_league
from tests.rigs.stand_in_provider import KEY, StandInProvider


@pytest.fixture(scope="package", autouse=True)
def key_in_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STAND_IN_KEY", KEY)
        yield


@pytest.fixture
def provider():
    with StandInProvider() as provider:
        yield provider


def write_league(folder, provider, model=None, **settings):
    """A league of short matches, in which the provider's model is called `small`."""
    usual = {
        "game": "commit",
        "seats": 2,
        "options": {"deals": 1},
        "matches": 4,
        "seed": 1,
        "models": {"small": provider.settings(**model or {})},
        "bots": ["model:small", "sample:lowest"],
    }
    path = folder / "league.yaml"
    path.write_text(json.dumps(usual | settings))
    return path


def league_with(folder, provider, model=None, **settings):
    return read_league(write_league(folder, provider, model, **settings))
