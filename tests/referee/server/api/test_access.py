"""For every route: what no token, a revoked one, another entrant's and the owner's may do."""

import pytest

from referee.server.app import create_app
from referee.server.listening import listen, serving
from referee.server.site import Site
from referee.store.store import Store
from tests.referee.server.hosts import Caller, hosting, source, until

ANYBODY, HOLDER, OWNER, ORGANISER = range(4)
LEAGUE = """
game: commit
seed: 918273645546
hosting: {closes: 2999-01-01 12:00 UTC}
"""
# The least right that each takes, and what is sent. Those that change most come last.
ROUTES = {
    "GET /health": (ANYBODY, {}),
    "GET /metrics": (ANYBODY, {}),
    "GET /api/v1/league": (ANYBODY, {}),
    "GET /api/v1/standings": (ANYBODY, {}),
    "GET /api/v1/bots": (ANYBODY, {}),
    "GET /api/v1/bots/{bot}": (ANYBODY, {}),
    "GET /api/v1/matches": (ANYBODY, {}),
    "GET /api/v1/matches/{id}": (ANYBODY, {}),
    "GET /api/v1/records": (ANYBODY, {}),
    "GET /api/v1/records/{id}": (ANYBODY, {}),
    "GET /api/v1/me": (HOLDER, {}),
    "GET /api/v1/submissions": (HOLDER, {}),
    "GET /api/v1/challenges/{id}": (HOLDER, {}),
    "GET /api/v1/submissions/{id}": (OWNER, {}),
    "GET /api/v1/bots/{bot}/versions/{number}/code": (OWNER, {}),
    "GET /api/v1/bots/{bot}/versions/{number}/faults": (OWNER, {}),
    "GET /api/v1/bots/{bot}/versions/{number}/output": (OWNER, {}),
    "POST /api/v1/submissions": (
        OWNER,
        {"params": {"name": "MINE", "filename": "bot.py"}, "content": source("new")},
    ),
    "POST /api/v1/challenges": (OWNER, {"json": {"bot": "mine", "against": ["his"]}}),
    "POST /api/v1/bots/{bot}/nomination": (OWNER, {}),
    "DELETE /api/v1/bots/{bot}/current": (OWNER, {}),
    "PUT /api/v1/bots/{bot}/current": (OWNER, {"json": {"version": 1}}),
    "GET /api/v1/entrants": (ORGANISER, {}),
    "GET /api/v1/results": (ORGANISER, {}),
    "POST /api/v1/entrants": (ORGANISER, {"json": {"entrants": [{"name": "new"}]}}),
    "DELETE /api/v1/entrants/{entrant}/token": (ORGANISER, {}),
    "PUT /api/v1/entrants/{entrant}/extension": (
        ORGANISER,
        {"json": {"until": "2999-02-01 12:00 UTC"}},
    ),
    "PUT /api/v1/league/pause": (ORGANISER, {}),
    "DELETE /api/v1/league/pause": (ORGANISER, {}),
    "PUT /api/v1/bots/{bot}/bench": (ORGANISER, {}),
    "DELETE /api/v1/bots/{bot}/bench": (ORGANISER, {}),
    "POST /api/v1/final": (ORGANISER, {"json": {"now": True}}),
}


@pytest.fixture
def host(tmp_path):
    with hosting(tmp_path, LEAGUE) as host:
        yield host


def routes_of(caller):
    paths = caller.get("/openapi.json")["paths"]
    return {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}


def test_each_caller_may_do_just_what_is_theirs_to_do(host):
    assert routes_of(host.anybody) == set(ROUTES)
    revoked = host.entrant("ann")
    host.judge(revoked.send("mine"))
    host.organiser("DELETE", "/entrants/ann/token")
    assert "revoked" in revoked.get("/me", 401)
    ann, bob, _ = map(host.entrant, ("ann", "bob", "cy"))
    host.judge(bob.send("his"))
    assert ann("POST", "/challenges", json={"bot": "mine", "against": ["his"]})["id"] == 1
    with host.playing():
        until(lambda: ann.get("/challenges/1")["done"])
    with Store.open(host.folder) as store:
        private = [store.secret.hex(), "918273645546", str(host.folder), ann.token, bob.token]

    callers = {
        "no token": (host.anybody, ANYBODY, 401),
        "a revoked token": (revoked, ANYBODY, 401),
        "another entrant": (bob, HOLDER, 403),
        "the owner": (ann, OWNER, 403),
        "the organiser": (host.organiser, ORGANISER, None),
    }
    for route, (needed, sent) in ROUTES.items():
        method, path = route.format(bot="mine", id=1, number=1, entrant="cy").split()
        for who, (caller, right, refusal) in callers.items():
            answer = caller.http.request(method, host.url + path, **sent)
            said = f"{route} with {who}: {answer.status_code} {answer.text[:200]}"
            assert answer.is_success if right >= needed else answer.status_code == refusal, said
            assert not any(secret in answer.text for secret in private), said


def test_an_entrant_sees_only_their_own_submissions_and_the_organiser_all(host):
    ann, bob = host.entrant("ann"), host.entrant("bob")
    for caller, name in [(ann, "a"), (bob, "b"), (ann, "c")]:
        caller.send(name)
    first = ann.get("/submissions", limit=1)
    second = ann.get("/submissions", limit=1, cursor=first["next"])
    assert [sent["bot"] for sent in first["items"] + second["items"]] == ["c", "a"]
    assert second["next"] is None
    assert [sent["bot"] for sent in host.organiser.get("/submissions")["items"]] == ["c", "b", "a"]


def test_the_organiser_replaces_a_bot_without_taking_it(host):
    ann = host.entrant("ann")
    host.judge(ann.send("mine"))
    assert host.judge(host.organiser.send("mine", source("mended")))["owner"] == "ann"
    code = ann.http.get("/bots/mine/versions/2/code").content
    assert source("mended") in code


def test_no_entrants_token_is_on_the_disk_and_a_new_one_ends_the_old(host):
    old, new = host.entrant("Ann"), host.entrant("ann")
    assert new.get("/me")["name"] == "Ann"
    old.get("/me", 401)
    stored = b"".join(path.read_bytes() for path in host.folder.iterdir() if path.is_file())
    assert b"Ann" in stored
    assert new.token.encode() not in stored


def test_nobody_becomes_the_organiser_by_name(host):
    invited = {"entrants": [{"name": " Organiser"}], "renew": True}
    assert "not an entrant's name" in host.organiser("POST", "/entrants", 400, json=invited)
    host.organiser("DELETE", "/entrants/organiser/token", 400)


def test_the_organisers_token_lasts_until_its_file_is_deleted(tmp_path):
    tokens = []
    for deleted in (False, True, False):
        with hosting(tmp_path) as host:
            tokens.append(host.organiser.token)
            first_works = Caller(host.url, tokens[0]).http.get("/me").is_success
        assert (host.folder / "organiser.token").stat().st_mode & 0o077 == 0
        if deleted:
            (host.folder / "organiser.token").unlink()
    assert tokens[0] == tokens[1] != tokens[2]
    assert not first_works


def test_a_league_that_is_only_shown_has_only_the_public_routes(host):
    with serving(create_app(Site(host.folder)), listen("127.0.0.1", 0)) as url:
        organiser = Caller(url, host.organiser.token)
        assert routes_of(organiser) == {r for r, (right, _) in ROUTES.items() if right == ANYBODY}
        organiser.get("/me", 404)
        assert organiser.get("/league")["hosting"] is None


def test_the_reference_page_has_every_route_and_needs_nothing_else(host):
    page = host.anybody.http.get(f"{host.url}/api").text
    assert all(f"<code>{route}</code>" in page for route in ROUTES)
    assert "<script" not in page
    assert "://" not in page


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ("GET /matches?limit=0", 400, "'limit'"),
        ("GET /matches/99999999999999999999", 400, "'id'"),
        ("GET /matches/7", 404, "not been played"),
        ("GET /matches?version=1", 400, "Name the bot"),
        ("GET /matches?stage=mian", 404, "Did you mean 'main'"),
        ("GET /standings?stage=final", 404, "no rated stage"),
        ("GET /bots/%00", 404, "no bot"),
        ("GET /nowhere", 404, "/api"),
        ("POST /final", 400, "JSON body"),
        ("PUT /entrants/nobody/extension", 404, "no entrant"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(shared, request_, status, words):
    assert words in shared.organiser(*request_.split(), status)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("shared")) as host:
        yield host
