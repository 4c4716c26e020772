"""Whole leagues of sandboxed bots that call the stand-in provider."""

import json
import logging
import random
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from referee.app import league_run
from referee.app.league_run import RunOptions, open_run
from referee.relay.relay import ProviderError
from tests.harness import WorkersWithoutRay, croupier, records_in, write_bot
from tests.referee.relay.conftest import league_with, write_league
from tests.rigs.stand_in_provider import KEY, TROUBLES, Failing, StandInProvider, first_legal_move

pytestmark = pytest.mark.needs("bwrap")

POST = """
import http.client, json, urllib.parse
PORT = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"]).port

def post(text="Hello", path="/v1/chat/completions", key=os.environ["OPENAI_API_KEY"], **fields):
    line = http.client.HTTPConnection("127.0.0.1", PORT)
    body = {"model": "small", "messages": [{"role": "user", "content": text}]} | fields
    line.request("POST", path, json.dumps(body), {"Authorization": f"Bearer {key}"})
    response = line.getresponse()
    return response.status, json.load(response)
"""


def play(league, folder, workers=1, watch=lambda progress: None):
    def open_workers(config, code_store, *_):
        return closing(WorkersWithoutRay(config, code_store, workers))

    with pytest.MonkeyPatch.context() as patch, open_run(league, folder, RunOptions()) as run:
        patch.setattr(league_run, "open_workers", open_workers)
        patch.setattr("referee.relay.retries._FIRST_BACKOFF", 0.005)
        finished = run.play(lambda: False, watch)
        report, metrics = run.standings(), run.metrics.render().decode()
    rows = {row["bot"]: row for row in report["standings"]}
    return SimpleNamespace(
        finished=finished, report=report, rows=rows, metrics=metrics, records=records_in(folder)
    )


def own_bot(folder, body, before=POST):
    return [{"path": write_bot(folder, "mine", body, before), "models": ["small"]}, "sample:lowest"]


def by_id(records):
    return {record["id"]: record for record in records}


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """Two workers, two models' players, and trouble on a fifth of calls."""
    folder, rng = tmp_path_factory.mktemp("troubled"), random.Random(1)

    def sometimes_rambles(request):
        is_first_try = len(request["messages"]) == 1
        return "Hmm." if is_first_try and rng.random() < 0.1 else first_legal_move(request)

    with StandInProvider(sometimes_rambles, latency=0.02, trouble=0.2) as provider:
        bots = ["model:small", {"model": "small", "name": "cold", "params": {"temperature": 0}}]
        league = league_with(folder, provider, {"concurrency": 4}, bots=bots, matches=16)
        played = play(league, folder / "data", workers=2)
    return SimpleNamespace(**vars(played), provider=provider, data=folder / "data")


def test_a_troubled_provider_causes_no_fault(troubled):
    assert set(troubled.provider.troubles) == set(TROUBLES)
    assert (troubled.finished, troubled.report["matches"], troubled.report["void"]) == (True, 16, 0)
    assert [row["faults"] for row in troubled.rows.values()] == [0, 0]


def test_concurrency_holds_across_workers(troubled):
    assert troubled.provider.most_in_flight == 4


def test_the_bill_is_the_providers_own_count(troubled):
    provider, rows = troubled.provider, troubled.rows.values()
    tokens = provider.input_tokens + provider.output_tokens
    greetings = 2 * (len(provider.billed[0]["messages"][0]["content"].split()) + 1)
    counters = [
        line for line in troubled.metrics.splitlines() if line.startswith("croupier_model_c")
    ]

    assert sum(row["tokens"] for row in rows) == tokens
    assert sum(row["cost"] for row in rows) == pytest.approx(provider.cost)
    assert sum(sum(record["tokens"]) for record in troubled.records) == tokens - greetings
    costs = [float(line.split()[-1]) for line in counters if "cost" in line]
    assert len(costs) == 2 and sum(costs) == pytest.approx(provider.cost)


def test_the_standings_give_the_rate_of_illegal_answers(troubled):
    second_tries = sum(len(request["messages"]) == 3 for request in troubled.provider.billed)
    counted = sum(row["illegal_rate"] * row["calls"] for row in troubled.rows.values())

    assert second_tries and counted == pytest.approx(second_tries)


def test_the_export_has_each_moves_reasoning_and_each_seats_cost(troubled):
    table = croupier("export", "--data", troubled.data, "--format", "csv").stdout.splitlines()
    records = croupier("export", "--data", troubled.data).stdout

    assert table[0].endswith(",tokens,cost") and float(table[1].split(",")[-1]) > 0
    assert records.count("The first looks as good as any") == troubled.report["decisions"]


def test_the_key_is_not_in_the_data_folder(troubled):
    assert KEY[:16].encode() not in everything_in(troubled.data)


def test_a_raised_budget_resumes_the_league_and_pays_for_nothing_twice(tmp_path, provider):
    """This one runs on the true defaults, with Ray."""
    whole = play(league_with(tmp_path, provider, matches=8), tmp_path / "whole")
    cost, calls = provider.cost, len(provider.billed)

    path = write_league(tmp_path, provider, matches=8, budget=cost / 2)
    stopped = croupier("run", path, "--data", tmp_path / "data", "--workers", 1, "--json")
    report, spent = json.loads(stopped.stdout), provider.cost - cost
    again = play(league_with(tmp_path, provider, matches=8, budget=cost / 2), tmp_path / "data")
    resumed = play(league_with(tmp_path, provider, matches=8, budget=2 * cost), tmp_path / "data")

    assert "The budget of" in stopped.stderr and "time is up" not in stopped.stderr
    assert not report["finished"] and report["cost"] == pytest.approx(spent)
    assert cost / 2 <= spent < cost
    assert not again.finished and again.report["cost"] == report["cost"]
    assert resumed.finished and resumed.report["matches"] == 8
    greeting = 1
    assert len(provider.billed) == 2 * calls + greeting
    assert by_id(resumed.records) == by_id(whole.records)


def test_the_official_client_works_unchanged_and_waits_off_the_clock(tmp_path, provider):
    body = """
    def act(self, view):
        asked = [{"role": "user", "content": f"Your legal moves are: {view.legal[0]}"}]
        if view.rng.random() < 0.5:
            reply = client.chat.completions.create(model="small", messages=asked)
            text = reply.choices[0].message.content
        else:
            chunks = client.chat.completions.create(model="small", messages=asked, stream=True)
            text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        return text.split()[-1]
    """
    before = """
    from openai import OpenAI
    client = OpenAI(timeout=2.5, max_retries=0)
    assert [model.id for model in client.models.list()] == ["small"]
    """

    def once_slow(request):
        provider.latency = 3.5 if len(provider.billed) == 2 else 0
        return first_legal_move(request)

    provider.answer = once_slow
    bots = own_bot(tmp_path, body, before)
    played = play(league_with(tmp_path, provider, bots=bots, matches=2), tmp_path / "data")

    assert max(left - came for came, left in provider.spans) > 3
    assert played.rows["mine"]["faults"] == 0 and played.rows["mine"]["calls"] > 5


def test_a_bot_reaches_its_model_and_nothing_else(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "a-token-of-my-own")
    body = f"""
    def act(self, view):
        import glob, socket
        readable = "".join(open(path).read() for path in glob.glob("/proc/self/environ"))
        print("the token is", os.environ["TOKEN"])
        view.note(json.dumps({{
            "token": os.environ["TOKEN"] == "Bearer " + "a-token-of" + "-my-own",
            "provider": socket.socket().connect_ex(("127.0.0.1", {provider.server_port})) == 0,
            "relay": glob.glob("/tmp/croupier-relay-*"),
            "seen": [readable, post("echo")[1], post("echo an error")[1]],
            "other model": post(model="large")[0],
            "fallback models": post(models=["large"])[0],
            "other path": post(path="/v1/embeddings")[0],
            "other key": post(key="guess")[0],
            "too large": post("x" * 5 * 2**20)[0],
            "past the cap": [post()[0], post()[0]],
        }}))
        return view.legal[0]
    """
    provider.answer = lambda r: Failing(400, KEY) if "error" in str(r) else f"Yours is {KEY}"
    bots = own_bot(tmp_path, body)
    bots[0]["env"] = {"TOKEN": "Bearer ${MY_TOKEN}"}
    models = {"small": provider.settings(), "large": provider.settings()}
    league = league_with(tmp_path, provider, bots=bots, models=models, matches=1, calls_per_move=3)

    play(league, tmp_path / "data")

    found = json.loads(
        json.loads(croupier("export", "--data", tmp_path / "data").stdout)["notes"][0]["text"]
    )
    assert str(found.pop("seen")).count("[key]") == 2
    assert found == {
        "token": True,
        "provider": False,
        "relay": [],
        "other model": 404,
        "fallback models": 400,
        "other path": 404,
        "other key": 401,
        "too large": 413,
        "past the cap": [200, 403],
    }
    stored = everything_in(tmp_path / "data")
    assert b"the token is Bearer ${MY_TOKEN}" in stored
    assert KEY.encode() not in stored and b"a-token-of-my-own" not in stored


def test_replay_after_a_crash_is_not_paid_for(tmp_path, provider):
    body = """
    max_tables = 8

    def on_start(self, view):
        self.turn = 0

    def act(self, view):
        self.turn += 1
        post(f"{view._seed} {self.turn}")
        if self.turn == 3 and view._seed % 3 == 0:
            os._exit(1)
        return view.legal[0]
    """
    league = league_with(tmp_path, provider, bots=own_bot(tmp_path, body), matches=8)

    played = play(league, tmp_path / "data")

    asked = [request["messages"][0]["content"] for request in provider.billed]
    assert 0 < played.rows["mine"]["faults"] < 8
    assert len(asked) == len(set(asked))


@pytest.mark.parametrize("crashes", [False, True])
def test_a_call_that_the_provider_cannot_answer_voids_its_match(tmp_path, provider, crashes):
    poisoned = []

    def fails_one_position(request):
        if len(provider.billed) == 5 and not poisoned:
            poisoned.append(request)
        return Failing(500, "No") if request in poisoned else first_legal_move(request)

    body = """
    def act(self, view):
        if post(str(view))[0] != 200:
            os._exit(1)
        return view.legal[0]
    """
    provider.answer = fails_one_position
    bots = {"bots": own_bot(tmp_path, body)} if crashes else {}
    league = league_with(tmp_path, provider, {"retry_for": "50ms"}, **bots)

    played = play(league, tmp_path / "data")

    void, matches = played.report["void"], played.report["matches"]
    # A bot that does not say which match a call is for loses all that it was then asked about.
    assert (void >= 1 if crashes else void == 1) and void + matches == 4
    voids = croupier("export", "--data", tmp_path / "data", "--void").stdout.splitlines()
    assert {json.loads(line)["void"] for line in voids} == {
        "the model 'small' failed: HTTP 500: No"
    }
    assert [row["faults"] for row in played.rows.values()] == [0, 0]


def test_an_outage_stops_the_league_and_loses_nothing(tmp_path, provider):
    provider.answer = lambda r: Failing(500, "Down") if provider.billed[5:] else first_legal_move(r)
    league = league_with(tmp_path, provider, {"retry_for": "50ms"})

    with pytest.raises(ProviderError, match="stopped answering: HTTP 500: Down"):
        play(league, tmp_path / "data")
    provider.answer = first_legal_move
    played = play(league, tmp_path / "data")

    assert (played.report["matches"], played.report["void"]) == (4, 0)
    assert played.rows["small"]["faults"] == 0


def test_one_slow_reply_holds_up_no_other_match(tmp_path, provider):
    others_ended, slow = threading.Event(), []

    def first_waits_for_the_rest(request):
        if "Your turn" in str(request) and not slow:
            slow.append(request)
            slow.append(others_ended.wait(120))
        return first_legal_move(request)

    def watch(progress):
        if progress.matches == 11:
            others_ended.set()

    quick = play(league_with(tmp_path, provider, matches=12), tmp_path / "quick")
    provider.answer = first_waits_for_the_rest
    played = play(league_with(tmp_path, provider, matches=12), tmp_path / "data", watch=watch)

    assert slow[1] and played.rows["small"]["faults"] == 0
    assert by_id(played.records) == by_id(quick.records)


def test_a_second_illegal_answer_forfeits_the_match_and_benches_nobody(tmp_path, provider):
    provider.answer = lambda request: "I would rather write a poem."

    played = play(league_with(tmp_path, provider, matches=24), tmp_path / "data")

    row = played.rows["small"]
    assert (row["matches"], row["faults"], row["calls"], row["illegal_rate"]) == (24, 24, 48, 1)


def test_the_cost_is_forecast_after_the_first_few_matches(tmp_path, provider, caplog, monkeypatch):
    monkeypatch.setattr("referee.coordinator.coordinator._TICK", 0.05)
    provider.latency = 0.01
    league = league_with(tmp_path, provider, {"concurrency": 2}, matches=40)

    with caplog.at_level(logging.INFO, "referee"):
        play(league, tmp_path / "data")

    forecast = next(r for r in caplog.records if getattr(r, "event", "") == "cost_forecast")
    assert forecast.cost == pytest.approx(provider.cost, rel=0.4)
