"""`croupier compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli import options
from referee.model.errors import BadInputError
from referee.model.text import printable

if TYPE_CHECKING:
    from referee.league.file import LeagueConfig

_EXIT_STATUS = {"better": 0, "not better": 3, "undecided": 4}


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", show_default=False)],
    old: Annotated[str, typer.Argument(metavar="OLD", show_default=False)],
    # An option takes one value, so in `--against a b` the second arrives as an argument.
    more: Annotated[list[str] | None, typer.Argument(metavar="", hidden=True)] = None,
    game: Annotated[str | None, typer.Option(help="The game to play.")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="The opponents. Default: OLD.")
    ] = None,
    league: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use this league's settings, and its bots by name."),
    ] = None,
    elo0: Annotated[float, typer.Option(help="A gain that should not pass.")] = 0.0,
    elo1: Annotated[float, typer.Option(help="A gain that should pass.")] = 10.0,
    alpha: Annotated[float, typer.Option(help="The chance that elo0 passes.")] = 0.05,
    beta: Annotated[float, typer.Option(help="The chance that elo1 does not.")] = 0.05,
    matches: Annotated[str, typer.Option(metavar="N", help="Give up after so many.")] = "1,000,000",
    seats: options.Seats = None,
    option: options.GameOptions = None,
    seed: options.Seed = None,
    sandbox: options.SandboxMode = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Tell whether NEW is better than OLD.

    Both play the same cards from the same seats against the same opponents, until a sequential
    test knows. The exit status is 0 for better, 3 for not better and 4 for undecided.
    """
    from referee.app.league_run import RunOptions
    from referee.cli.leagues.comparing import run_comparison, tell_comparison
    from referee.ratings.sequential import Hypotheses

    if more and not against:
        raise BadInputError(
            f"Expected two bots, but got {2 + len(more)}. Opponents go after --against."
        )
    if game is None and league is None:
        raise BadInputError("Name the game with --game, or a league file with --league.")
    hypotheses = Hypotheses(elo0, elo1, alpha, beta)
    flags = {
        "game": game,
        "seats": seats,
        "options": options.game_options(option),
        "matches": matches,
        "seed": seed,
        "sandbox": sandbox,
    }
    chosen = _league([new, old, *(against or ()), *(more or ())], league, flags)
    report = run_comparison(chosen, hypotheses, RunOptions(workers, ray))
    print(json.dumps(report) if as_json else printable("\n".join(tell_comparison(report))))
    raise typer.Exit(_EXIT_STATUS[report["verdict"]])


def _league(bots: list[str], path: Path | None, flags: dict[str, Any]) -> "LeagueConfig":
    from dataclasses import replace

    from referee.league.file import league_of, read_league

    # At a table of its own, NEW or OLD takes one seat.
    league = read_league(path, **flags) if path else league_of(bots[1:], **flags)
    listed = {bot.name: bot for bot in league.bots} if path else {}
    groups = [
        [listed[bot]] if bot in listed else league_of([bot], game=league.settings.game).bots
        for bot in bots
    ]
    for text, group in zip(bots[:2], groups, strict=False):
        if len(group) != 1:
            raise BadInputError(f"{text} should name one bot, but names {len(group)}.")
    roles = ["new", "old"] + [str(number) for number in range(1, sum(map(len, groups)) - 1)]
    chosen = [bot for group in groups for bot in group]
    names = [bot.name for bot in chosen]
    chosen = [
        replace(bot, name=f"{bot.name}-{role}") if names.count(bot.name) > 1 else bot
        for bot, role in zip(chosen, roles, strict=True)
    ]
    plain = {"format": "compare", "format_options": {}, "duplicate": False, "anchor": None}
    settings = league.settings.model_copy(update=plain | {"keep_moves": "faults"})
    return replace(league, settings=settings, bots=chosen)
