"""A game with JSON orders is hosted, fetched by an entrant, and entered."""

import os
import pty

import pytest

from tests.games.fleet import EXAMPLE, FLEET
from tests.harness import croupier
from tests.referee.server.hosts import hosting, until

NEAREST, DRIFTER = EXAMPLE / "nearest.py", EXAMPLE / "drifter.py"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    league = f"game: {FLEET}\nseats: 2\noptions: {{rounds: 3}}"
    with hosting(tmp_path_factory.mktemp("fleet"), league, checks=True) as host:
        yield host


def test_the_servers_code_runs_only_with_the_entrants_consent(host):
    check = ("check", NEAREST, "--league", host.url)
    refused = croupier(*check, input="y\n", status=2).stderr
    assert f"code from {host.url}" in refused and "--trust-game" in refused
    assert croupier(*check, "--trust-game").stdout.startswith("nearest works")

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    assert "not fetched" in croupier(*check, stdin=terminal, status=1, new_python=True).stderr
    os.close(keyboard)
    os.close(terminal)


def test_bots_in_python_and_on_stdio_enter_and_their_notes_are_not_public(host):
    host.entrant("ada").run("submit", NEAREST)
    host.entrant("bob").run("submit", DRIFTER)
    with host.playing():
        until(lambda: host.played("nearest") > 20)
    assert [row["faults"] for row in host.standings().values()] == [0, 0]
    records = host.anybody.get("/records")["items"]
    assert records and not any("notes" in record for record in records)
    assert "heads for" in croupier("logs", "nearest", "--data", host.folder).stdout
    assert "wherever the wind blows" in croupier("export", "--data", host.folder).stdout
