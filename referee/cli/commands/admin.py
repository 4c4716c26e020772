"""`croupier admin`: what the organiser does while a league is served."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli import options
from referee.cli.options import StoredData as Data
from referee.cli.remote_options import LeagueUrl as Url
from referee.cli.remote_options import Token
from referee.model.errors import BadInputError
from referee.model.text import printable

if TYPE_CHECKING:
    from referee.cli.remote import Remote

Entrant = Annotated[str, typer.Argument(metavar="ENTRANT", show_default=False)]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]

_RESULT_COLUMNS = (
    *("place", "bot", "rating", "low", "high", "matches", "mean_score", "faults"),
    *("version", "received_at", "note"),
)


def issue(entrant: Entrant, data: Data = None, league: Url = None, token: Token = None) -> None:
    """Print a new token for an entrant, in place of any old one."""
    remote = _remote(league, token, data)
    print(remote.send("POST", "entrants", entrants=[{"name": entrant}], renew=True)[0]["token"])


def roster(
    file: Annotated[Path, typer.Argument(metavar="ROSTER.csv", show_default=False)],
    column: Annotated[str | None, typer.Option(help="The title of the names' column.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1250, if not UTF-8.")] = None,
    renew: Annotated[bool, typer.Option("--renew", help="Replace known entrants' too.")] = False,
    data: Data = None,
    league: Url = None,
    token: Token = None,
) -> None:
    """Issue tokens to those in a CSV file, and print CSV."""
    from referee.cli.terminal import say
    from referee.server.contest.roster_file import MAX_BYTES, read_roster

    try:
        with file.open("rb") as opened:
            listed, notes = read_roster(opened.read(MAX_BYTES + 1), str(file), column, encoding)
    except OSError as error:
        raise BadInputError(f"Cannot read the roster {file}: {error.strerror}.") from None
    invited = [entrant._asdict() for entrant in listed]
    issued = _remote(league, token, data).send("POST", "entrants", entrants=invited, renew=renew)
    _print_csv(issued, "name", ["token"])
    known = sum(entrant["token"] is None for entrant in issued)
    notes.append(f"Tokens issued: {len(issued) - known}. They cannot be shown again.")
    if known:
        notes.append(f"Known entrants, whose tokens stay as they are without --renew: {known}.")
    say("\n".join(notes))


def entrants(
    data: Data = None, league: Url = None, token: Token = None, as_json: options.Json = False
) -> None:
    """List the entrants, with the bot that a final would take."""
    from referee.cli.terminal import print_table

    listed = _remote(league, token, data).get("entrants")
    if as_json:
        print(json.dumps({"entrants": listed}))
        return
    rows = [
        (e["name"], "valid" if e["has_token"] else "revoked", e["finalist"], e["closes"])
        for e in listed
    ]
    cells = [[cell or "-" for cell in row] for row in rows]
    print_table(("entrant", "token", "finalist", "entries close"), cells, left=range(4))


def revoke(entrant: Entrant, data: Data = None, league: Url = None, token: Token = None) -> None:
    """Revoke an entrant's token. Their bots play on."""
    _remote(league, token, data).send("DELETE", "entrants", entrant, "token")
    print(printable(f"The token of {entrant} is revoked."))


def extend(
    entrant: Entrant,
    until: Annotated[list[str] | None, typer.Argument(metavar="DATE TIME ZONE")] = None,
    undo: Undo = False,
    data: Data = None,
    league: Url = None,
    token: Token = None,
) -> None:
    """Let one entrant send bots until a later time."""
    if undo == bool(until):
        raise BadInputError(
            "Give either a time, such as 2027-03-02 17:00 Europe/Berlin, or --undo."
        )
    remote, moment = _remote(league, token, data), " ".join(until) if until else None
    now = remote.send("PUT", "entrants", entrant, "extension", until=moment)
    print(printable(f"For {now['name']}, entries close at {now['closes'] or 'no set time'}."))


def pause(data: Data = None, league: Url = None, token: Token = None) -> None:
    """Begin no more matches. Submissions are still taken."""
    _remote(league, token, data).send("PUT", "league", "pause")
    print("Play is paused, once the matches under way have ended.")


def resume(data: Data = None, league: Url = None, token: Token = None) -> None:
    """Play on after a pause."""
    _remote(league, token, data).send("DELETE", "league", "pause")
    print("Play goes on.")


def bench(
    bot: Annotated[str, typer.Argument(metavar="BOT", show_default=False)],
    reason: Annotated[str, typer.Option(help="It is shown to all.")] = "",
    undo: Undo = False,
    data: Data = None,
    league: Url = None,
    token: Token = None,
) -> None:
    """Bench a bot, whichever version its owner sends."""
    remote = _remote(league, token, data)
    remote.send("DELETE" if undo else "PUT", "bots", bot, "bench", reason=reason)
    print(printable(f"{bot} is {'off the bench' if undo else 'benched'}."))


def final(
    format: Annotated[str, typer.Option(help="Any that a league can have.")] = "round-robin",
    option: Annotated[
        list[str] | None,
        typer.Option("--option", "-o", metavar="NAME=VALUE", help="An option of the format."),
    ] = None,
    matches: Annotated[
        str | None, typer.Option(metavar="N", help="In all. Default: 1,000 for each bot.")
    ] = None,
    duplicate: Annotated[
        bool, typer.Option("--duplicate", help="Play the same cards from every seat.")
    ] = False,
    now: Annotated[
        bool, typer.Option("--now", help="Though entries are open, or there has been a final.")
    ] = False,
    data: Data = None,
    league: Url = None,
    token: Token = None,
) -> None:
    """Close entries, and play one bot from each entrant."""
    how = {"format": format, "format_options": options.game_options(option), "matches": matches}
    remote = _remote(league, token, data)
    stage = remote.send("POST", "final", **how, duplicate=duplicate, now=now)
    paused = " Play is paused, so it must wait." if remote.get("league")["paused"] else ""
    print(f"The stage {stage['name']} has begun: {stage['format']}.{paused}")
    print("For a row on every entrant: croupier admin results --wait")


def results(
    stage: Annotated[str | None, typer.Option(help="Which stage. Default: the latest.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the stage to end.")] = False,
    data: Data = None,
    league: Url = None,
    token: Token = None,
    as_json: options.Json = False,
) -> None:
    """Print CSV with a row for every entrant."""
    from referee.cli.terminal import say

    remote = _remote(league, token, data)
    report = remote.get("results", stage=stage)
    if wait and not report["done"]:
        stages = {known["name"]: known for known in remote.get("league")["stages"]}
        if stages[report["stage"]]["matches"] is None:
            raise BadInputError(f"The stage {report['stage']} has no end. Hold a final first.")
        say(f"Waiting for the stage {report['stage']} to end.")
        *_, report = remote.follow("results", stage=report["stage"])
    if as_json:
        print(json.dumps(report))
    else:
        _print_csv(report["results"], "entrant", _RESULT_COLUMNS)
    if not report["done"]:
        say(f"The stage {report['stage']} has not ended, so these may change.", "yellow")


def _remote(league: str | None, token: str | None, data: Path | None) -> "Remote":
    from referee.cli.remote import as_organiser

    return as_organiser(league, token, data)


def _print_csv(rows: Sequence[Mapping[str, Any]], first: str, last: Sequence[str]) -> None:
    """The roster's own columns stand between the `first` and the `last`."""
    from referee.cli.terminal import print_csv

    details = list(dict.fromkeys(title for row in rows for title in row["details"]))
    titles = [f"roster {title}" if title.lower() in (first, *last) else title for title in details]
    table = [[first, *titles, *last]]
    for row in rows:
        figures = [round(row[key], 2) if isinstance(row[key], float) else row[key] for key in last]
        table.append([row[first], *map(row["details"].get, details), *figures])
    print_csv(table)


group = typer.Typer(
    help="Organise a hosted league: tokens, the final.", no_args_is_help=True, rich_markup_mode=None
)
group.command("token")(issue)
for _command in (roster, entrants, revoke, extend, pause, resume, bench, final, results):
    group.command()(_command)
