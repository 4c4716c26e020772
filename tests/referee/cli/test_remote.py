"""The entrant's and the organiser's commands, against a server."""

import io
import json
import tarfile

import pytest

from referee.cli.remote import Remote, as_organiser
from referee.domain.errors import BadInputError, CroupierError
from referee.server.listening import listen
from tests.harness import croupier
from tests.referee.bots.packing import folder
from tests.referee.server.hosts import hosting, source, until

LEAGUE = """
game: commit
seats: 3
clock: {per_move: 1ms, bank: 200ms}
archive: {size: 100KB}
bots: [sample:random]
hosting: {closes: 2999-01-01 12:00 UTC}
"""


@pytest.fixture
def host(tmp_path):
    with hosting(tmp_path, LEAGUE) as host:
        yield host


def test_submit_leaves_clutter_behind_and_refuses_too_much_before_sending(host, tmp_path):
    ann = host.entrant("ann")
    clutter = {".git/big": bytes(10**6), "env/pyvenv.cfg": "", "env/big": bytes(10**6)}
    bot = folder(tmp_path / "Мой бот", {"bot.py": source()} | clutter)
    host.judge(json.loads(ann.run("submit", ".", "--no-wait", "--json", cwd=bot).stdout))
    code = ann.http.get("/bots/Мой бот/versions/1/code").content
    with tarfile.open(fileobj=io.BytesIO(code)) as stored:
        assert stored.getnames() == ["bot.py"]
    (bot / "weights").write_bytes(bytes(10**6))
    refused = ann.run("submit", bot, status=2).stderr
    assert "limit of 100 KB" in refused
    assert "Sending" not in refused


def test_an_entrant_looks_after_their_bots(host):
    ann = host.entrant("ann")
    host.judge(ann.send("mine", source(act="print('\\x1b[2Jhello'); return view.legal[0]")))
    host.judge(ann.send("mine", source("2")))
    assert ann.run("bot", "rollback", "mine").stdout == "mine@1 is active.\n"
    with host.playing():
        scores = json.loads(ann.run("bot", "challenge", "mine", "random", "--json").stdout)
        until(lambda: ann.get("/bots/mine/versions/1/output")["text"])
    assert (scores["played"], len(scores["scores"])) == (20, 2)
    assert ann.run("bot", "logs", "mine").stdout.startswith("[2Jhello\n")
    assert "mine@2   retired" in ann.run("bot", "list").stdout
    ann.run("bot", "withdraw", "mine")
    assert "withdrawn" in ann.run("bot", "nominate", "mine", status=1).stderr
    shown = json.loads(croupier("standings", "--league", host.url, "--json").stdout)
    assert [row["bot"] for row in shown["standings"]] == ["random"]


def test_the_organiser_reads_why_a_bot_never_passed_and_closes_entries_at_once(tmp_path):
    with hosting(tmp_path, checks=True) as host:
        ann = host.entrant("ann")
        ann.verdict(ann.send("broken", b"def (:"))
        assert "SyntaxError" in host.organiser.run("bot", "logs", "broken").stdout
        assert "no bot" in host.entrant("bob").run("bot", "logs", "broken", status=2).stderr
        host.admin("closes", "now")
        ann.send("late", status=403)


def test_the_organiser_looks_after_the_league(host):
    ann = host.entrant("ann")
    assert "token is ann's" in ann.run("admin", "pause", status=1).stderr
    host.organiser.run("admin", "pause")
    assert host.anybody.get("/league")["paused"]
    host.admin("resume")
    assert not host.anybody.get("/league")["paused"]
    host.admin("bench", "random", "--reason", "too lucky")
    assert "too lucky" in host.standings()["random"]["reason"]
    host.admin("extend", "ann", "2999-01-02", "13:00", "Europe/Berlin")
    host.admin("revoke", "ANN")
    listed = host.admin("entrants").stdout.split()
    assert listed[-6:] == ["ann", "revoked", "-", "2999-01-02", "12:00", "UTC"]
    host.admin("closes", "2999-01-01", "9:30", "Europe/Berlin")
    assert host.admin("log").stdout.split()[-4:] == [
        *("set_closing_time", "2999-01-01", "09:30", "UTC+01:00")
    ]


def test_check_holds_a_bot_to_a_hosted_leagues_clock(host, tmp_path):
    (tmp_path / "slow.py").write_bytes(source(act="time.sleep(0.5); return view.legal[0]"))
    done = croupier("check", tmp_path / "slow.py", "--league", host.url, "--json", status=1)
    assert json.loads(done.stdout)["fault"]["kind"] == "timeout"


@pytest.mark.parametrize(
    ("given", "address", "warned"),
    [
        ("localhost:8750/", "http://localhost:8750", False),
        ("http://[::1]:8750/api/v1", "http://[::1]:8750", False),
        ("league.example", "https://league.example", False),
        ("http://league.example/cup", "http://league.example/cup", True),
    ],
)
def test_a_token_does_not_go_in_clear_to_another_machine_unremarked(given, address, warned, capsys):
    assert Remote(given, "crp_1").address == address
    assert ("unencrypted" in capsys.readouterr().err) == warned


def test_the_folders_token_goes_to_no_other_address(host, monkeypatch):
    (host.folder.parent / "croupier-data").mkdir()
    (host.folder.parent / "croupier-data" / "league").symlink_to(host.folder)
    monkeypatch.chdir(host.folder.parent)
    assert as_organiser(host.url, None, None).get("me")["organiser"]
    with pytest.raises(BadInputError, match="Give the organiser's token"):
        as_organiser("https://league.example", None, None)


def test_an_entrants_variables_do_not_keep_the_organiser_from_the_league_here(host, tmp_path):
    def paused_by(caller):
        caller.run("admin", "pause", cwd=tmp_path)
        paused = [one for one in (host, other) if one.anybody.get("/league")["paused"]]
        paused[0].organiser("DELETE", "/league/pause")
        return paused

    (tmp_path / "croupier-data").mkdir()
    (tmp_path / "croupier-data" / "league").symlink_to(host.folder)
    with hosting(tmp_path / "other") as other:
        assert paused_by(host.entrant("ann")) == paused_by(other.entrant("ann")) == [host]
        assert paused_by(other.organiser) == [other]


def test_a_server_that_is_not_there_is_named():
    with listen("127.0.0.1", 0) as closed:
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
    with pytest.raises(CroupierError, match=f"Cannot reach a league at {address}: Connection ref"):
        Remote(address).get("league")
