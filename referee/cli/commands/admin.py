"""`croupier admin`: what the organiser does while a league is served."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.cli.commands import admin_entrants as people
from referee.cli.commands.admin_entrants import Entrant
from referee.cli.option_groups import with_groups
from referee.cli.remote_options import organisers_remote, show_time
from referee.cli.sheet_output import Out, sheet_output
from referee.domain.errors import BadInputError
from referee.domain.text import printable, quote

if TYPE_CHECKING:
    from referee.cli.remote import Remote

Moment = Annotated[list[str] | None, typer.Argument(metavar="DATE TIME ZONE")]
_PAUSED = " Play is paused until `croupier admin resume`."
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def invite(
    uses: Annotated[int | None, typer.Option(min=1, help="How many may join with it.")] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="TIME", help="After how long it ends, such as 2h or 7d.")
    ] = None,
    remote: "Remote" = organisers_remote,
) -> None:
    """Print an open link, with which people join under new names."""
    terms = {"uses": uses, "expires": expires}
    print(remote.send("POST", "invitations", **terms)["link"])


def invitations(
    revoke: Annotated[
        str | None, typer.Option(metavar="LINK", help="End one, by its link or its number.")
    ] = None,
    remote: "Remote" = organisers_remote,
    as_json: options.Json = False,
) -> None:
    """List the invitations, or revoke one."""
    from referee.cli.terminal import print_table

    if revoke:
        wanted = revoke.strip().rpartition("/")[2]
        found = [i["id"] for i in remote.get("invitations") if wanted in (i["code"], str(i["id"]))]
        if not found:
            raise BadInputError(f"There is no invitation {quote(revoke)}.")
        remote.send("DELETE", "invitations", found[0])
    listed = remote.get("invitations")
    if as_json:
        print(json.dumps({"invitations": listed}))
        return
    rows = [
        (i["id"], i["state"], i["joined"], i["uses"] or "-", show_time(i["expires_at"]), i["link"])
        for i in listed
    ]
    print_table(("number", "state", "joined", "of", "expires", "link"), rows, left=(1, 4, 5))


def extend(
    entrant: Entrant, until: Moment = None, undo: Undo = False, remote: "Remote" = organisers_remote
) -> None:
    """Let one entrant send bots until a later time."""
    now = remote.send("PUT", "entrants", entrant, "extension", until=_moment(until, undo))
    print(
        printable(f"For {now['name']}, entries close at {show_time(now['closes'], 'no set time')}.")
    )


def closes(at: Moment = None, undo: Undo = False, remote: "Remote" = organisers_remote) -> None:
    """Set when entries close, or with --undo leave them open."""
    remote.send("PUT", "league", "closing", at=_moment(at, undo))
    print(
        f"Entries close at {show_time(remote.get('league')['hosting']['closes'], 'no set time')}."
    )


def pause(remote: "Remote" = organisers_remote) -> None:
    """Begin no more matches. Submissions are still taken."""
    remote.send("PUT", "league", "pause")
    print("Play is paused, once the matches under way have ended.")


def resume(remote: "Remote" = organisers_remote) -> None:
    """Play on after a pause."""
    remote.send("DELETE", "league", "pause")
    print("Play goes on.")


def bench(
    bot: Annotated[str, typer.Argument(metavar="BOT", show_default=False)],
    reason: Annotated[str, typer.Option(help="It is shown to all.")] = "",
    undo: Undo = False,
    remote: "Remote" = organisers_remote,
) -> None:
    """Bench a bot, whichever version its owner sends."""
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
    remote: "Remote" = organisers_remote,
) -> None:
    """Close entries, and play one bot from each entrant."""
    how = {"format": format, "format_options": options.game_options(option), "matches": matches}
    stage = remote.send("POST", "final", **how, duplicate=duplicate, now=now)
    paused = _PAUSED if remote.get("league")["paused"] else ""
    print(f"The stage {stage['name']} has begun: {stage['format']}.{paused}")
    print("For a row on every entrant: croupier admin results --wait --out results.xlsx")


def results(
    stage: Annotated[str | None, typer.Option(help="Which stage. Default: the latest.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the stage to end.")] = False,
    out: Out = None,
    remote: "Remote" = organisers_remote,
    as_json: options.Json = False,
) -> None:
    """Write a sheet with a row for every entrant."""
    from referee.cli.terminal import say
    from referee.domain.entrant_sheets import results_sheet

    if out and as_json:
        raise BadInputError("Give either --out or --json.")
    with sheet_output(out) as write:
        report = remote.get("results", stage=stage)
        if wait and not report["done"]:
            terms = remote.get("league")
            stages = {known["name"]: known for known in terms["stages"]}
            if stages[report["stage"]]["matches"] is None:
                raise BadInputError(f"The stage {report['stage']} has no end. Hold a final first.")
            say(f"Waiting for the stage {report['stage']} to end.{_PAUSED * terms['paused']}")
            *_, report = remote.follow("results", stage=report["stage"])
        if as_json:
            print(json.dumps(report))
        else:
            write(results_sheet(report["results"]))
    if not report["done"]:
        say(f"The stage {report['stage']} has not ended, so these may change.", "yellow")


def log(
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many.")] = 50,
    remote: "Remote" = organisers_remote,
    as_json: options.Json = False,
) -> None:
    """Show who did what, the latest last."""
    from referee.cli.terminal import print_table

    records = remote.get("audit-log", limit=limit)["items"][::-1]
    if as_json:
        print(json.dumps({"records": records}))
        return
    rows = [(show_time(r["at"]), r["who"], r["action"], r["subject"], r["detail"]) for r in records]
    print_table(("when", "who", "did", "to", ""), rows, left=range(5))


def _moment(words: list[str] | None, undo: bool) -> str | None:
    if undo == bool(words):
        raise BadInputError(
            "Give either a time, such as 2027-03-02 17:00 Europe/Berlin, or --undo."
        )
    if words == ["now"]:
        return datetime.now().astimezone().isoformat(timespec="seconds")
    return " ".join(words) if words else None


group = typer.Typer(
    help="Organise a hosted league: tokens, the final.", no_args_is_help=True, rich_markup_mode=None
)
group.command("token")(with_groups(people.issue))
for _command in (
    *(people.roster, people.links, invite, invitations, people.entrants, people.revoke),
    *(people.rename, people.remove, people.merge, people.restore, people.team, closes, extend),
    *(pause, resume, bench, final, results, log),
):
    group.command()(with_groups(_command))
