"""`croupier web`."""

import re
import signal
import subprocess
import sys

import pytest

from tests.referee.server.hosts import until
from tests.referee.server.pages.conftest import as_browser, played


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    return played(tmp_path, "game: commit\nmatches: 2\nbots: [sample:lowest, sample:random]")[0]


def test_it_shows_a_league_without_changing_it_and_stops_with_a_table_open(folder):
    before = contents(folder)
    command = [sys.executable, "-m", "referee.cli", "web", "--data", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as web:
        try:
            http = as_browser(re.search(r"http://127.0.0.1:\d+", web.stderr.readline())[0])
            for path in ("/", "/bots/lowest", "/matches/1", "/throughput"):
                assert http.get(path).status_code == 200
            assert http.get("/sign-in").status_code == 404
            assert http.get("/", headers={"Host": "rebound.example"}).status_code == 400
            table = http.post("/play", data={"bot": "lowest"}).headers["location"]
            until(lambda: http.get(f"{table}/sight").json()["scenes"])
            web.send_signal(signal.SIGINT)
            assert web.wait(120) == 0
        finally:
            web.kill()
        assert web.stderr.read() == ""
    assert contents(folder) == before
