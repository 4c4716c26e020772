"""`croupier prompts`: what a league's models would be sent, and what that would cost."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.cli import options
from referee.domain.errors import BadInputError


def prompts(
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.yaml", show_default=False)],
    turns: Annotated[int, typer.Option(min=0, help="How many of each bot's turns to show.")] = 1,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Show the prompts that a league's models would get, and forecast the cost.

    It calls no model, and needs no key.
    """
    from referee.config.language_models import show_cost
    from referee.domain.text import printable
    from referee.experiments.preview import preview
    from referee.league.file import read_league
    from referee.league.suite.file import read_suite

    suite = read_suite(file, encoding)
    leagues = [game.league for game in suite.games] if suite else [read_league(file, encoding)]
    players = [player for league in leagues for player in preview(league, turns)]
    if not players:
        raise BadInputError(f"{file} lists no bot of the form model:NAME.")
    total = sum(player["cost"] or 0.0 for player in players)
    if as_json:
        print(json.dumps({"bots": players, "cost": total}))
        return
    seen = set()
    for player in players:
        for request in player["requests"]:
            text = "\n".join(f"[{m['role']}]\n{m['content']}" for m in request["messages"])
            if text not in seen:
                print(printable(f"===== {player['bot']}, in {player['game']}\n{text}\n"))
            seen.add(text)
    print("===== The forecast, from matches of random moves")
    print(printable("\n".join(map(_forecast, players))))
    if total:
        print(f"In all, about {show_cost(total)}. A model that reasons may write far more.")
    if (budget := (suite or leagues[0]).settings.budget) is not None and total > budget:
        print(f"The run would stop early, at its budget of {show_cost(budget)}.")


def _forecast(player: dict[str, Any]) -> str:
    from referee.config.language_models import show_cost

    words = (
        f"{player['bot']}, in {player['game']}: about {player['calls']:,} calls, with "
        f"{player['input_tokens']:,} tokens of input. The longest prompt has "
        f"{player['longest_prompt']:,}."
    )
    if cost := player["cost"]:
        words += (
            f" With replies of {player['reply_tokens']:,} tokens, that costs {show_cost(cost)}."
        )
        if (most := player["cost_at_cap"]) and most > cost:
            words += f" If every reply reaches the cap, it costs {show_cost(most)}."
    return words
