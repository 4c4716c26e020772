"""Reading the prompts, and trying a model in one match."""

import json

import pytest

from referee.domain.errors import BadInputError
from referee.experiments.preview import preview
from tests.harness import croupier
from tests.referee.relay.conftest import league_with, write_league
from tests.referee.relay.test_leagues import play

needs_sandbox = pytest.mark.needs("bwrap")


def test_the_prompts_are_shown_with_the_leagues_options_and_no_call(tmp_path, provider):
    path = write_league(
        tmp_path, provider, {"key_env": "UNSET"}, options={"ace": "high"}, budget=1e-6
    )

    shown = " ".join(croupier("prompts", path).stdout.split())

    assert "An ace leaves a hand only as a lead, and is a stop" in shown
    assert "Your hand: " in shown and "In all, about " in shown and not provider.spans
    assert "would stop early, at its budget" in shown


@needs_sandbox
def test_a_model_gets_the_leagues_rules_in_one_conversation_as_forecast(tmp_path, provider):
    (tmp_path / "our rules.md").write_text("Всё просто: lead low.\r\n", encoding="utf-16")
    params = {"system": "You sit at seat $seat.", "conversation": True}
    bots = [{"model": "small", "params": params}, "sample:random"]
    league = league_with(tmp_path, provider, rules="our rules.md", bots=bots, matches=8)

    (forecast,) = preview(league, turns=2)
    played = play(league, tmp_path / "data")

    for request in forecast["requests"][1], next(r for r in provider.billed if r["messages"][3:]):
        system, first, _, second = (message["content"] for message in request["messages"])
        assert system.startswith("You sit at seat ") and "Всё просто" in first
        assert "Your hand" in second and "Всё просто" not in second
    assert forecast["calls"] == pytest.approx(played.rows["small"]["calls"], rel=0.4)


def test_a_model_is_not_sent_into_a_game_without_rules(tmp_path, provider):
    keys = {"game": "openspiel:mancala", "options": {}, "bots": ["model:small"]}

    with pytest.raises(BadInputError, match=r"small would be told no rules.*rules: ./rules.md"):
        league_with(tmp_path, provider, **keys)
    with pytest.raises(BadInputError, match=r"cannot read 'rules.md'"):
        league_with(tmp_path, provider, **keys, rules="rules.md")
    assert league_with(tmp_path, provider, **keys, rules="Sow the seeds.").settings.rules


@needs_sandbox
def test_textarenas_own_prompt_sends_the_whole_reply_but_for_its_thinking(tmp_path, provider):
    cells = iter(range(9))
    provider.answer = lambda r: (
        f"<think>Hm</think>I go [{next(cells)}]" if r["messages"][1:] else "OK"
    )
    bots = [{"model": "small", "params": {"prompt": "textarena"}}] * 2
    path = write_league(tmp_path, provider, game="textarena:TicTacToe-v0", options={}, bots=bots)

    record = json.loads(croupier("play", path, "--json").stdout)

    system, shown = provider.billed[1]["messages"]
    assert "competitive game player" in system["content"] and "Move:" not in shown["content"]
    assert [0, "I go [0]"] in record["moves"] and record["ranks"] == [1, 2]


@needs_sandbox
def test_check_plays_one_match_with_a_model_and_says_what_it_cost(tmp_path, provider):
    path = write_league(tmp_path, provider)

    checked = croupier("check", "model:small", "--league", path)

    assert "small works" in checked.stdout and "1 match" in checked.stdout
    assert f"took {len(provider.billed) - 1} calls" in checked.stderr
