"""`croupier bot`: what an entrant does with bots that have been sent."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli import options
from referee.cli.option_groups import with_groups
from referee.cli.remote_options import entrants_remote
from referee.domain.errors import BadInputError
from referee.domain.text import printable
from referee.league.reports.measure import Measure

if TYPE_CHECKING:
    from referee.cli.remote import Remote

Bot = Annotated[str, typer.Argument(metavar="BOT", show_default=False)]
Version = Annotated[str, typer.Argument(metavar="BOT[@N]", show_default=False)]


def list_bots(remote: "Remote" = entrants_remote, as_json: options.Json = False) -> None:
    """Show your versions and your latest submissions."""
    from referee.cli.terminal import print_table
    from referee.config.datetimes import show_iso

    me, sent = remote.get("me"), remote.get("submissions", limit=5)["items"]
    standings = remote.get("standings")["standings"]
    if as_json:
        print(json.dumps(me | {"submissions": sent, "standings": standings}))
        return
    places = {
        row["bot"]: f"{row['place']} of {len(standings)}" for row in standings if row["placed"]
    }
    report = remote.get("standings", retired=True)
    figures, measure = {row["bot"]: row for row in report["standings"]}, Measure(report)
    rows = [
        (
            f"{bot['name']}@{version['number']}",
            version["status"],
            places.get(version["name"], "-"),
            *_figures(figures.get(version["name"]), measure),
            version["reason"] or ("for the final" if version["name"] == me["finalist"] else ""),
        )
        for bot in me["bots"]
        for version in bot["versions"]
    ]
    closes = f" Entries close at {show_iso(me['closes'])}." if me["closes"] else ""
    left = f"Submissions left in this hour: {me['submissions_left']}.{closes}"
    print(printable(f"You are {me['name']}. {me['closed'] or left}"))
    if rows:
        print()
        headings = ("version", "status", "place", measure.name, "matches", "faults", "")
        print_table(headings, rows, left=(0, 1, 6))
    if sent:
        print()
        rows = [
            (s["id"], s["bot"], show_iso(s["received_at"]), s["state"], s["news"]) for s in sent
        ]
        print_table(("submission", "bot", "received", "state", ""), rows, left=(1, 2, 3, 4))
        if sent[0]["state"] == "rejected":
            print(printable(f"\n{sent[0]['report']}"))


def logs(version: Version, remote: "Remote" = entrants_remote) -> None:
    """Show what a version wrote, and its latest faults. If none has passed, show why."""
    try:
        bot, number = _named(remote, version)
    except BadInputError:
        sent = remote.get("submissions", limit=100)["items"]
        if not (latest := next((s for s in sent if s["bot"] == version and s["report"]), None)):
            raise
        print(printable(f"Submission {latest['id']} was {latest['state']}.\n\n{latest['report']}"))
        return
    path = ("bots", bot["name"], "versions", number or bot["current"] or len(bot["versions"]))
    page, shown = {"more": True, "next": 0}, False
    while page["more"]:
        page = remote.get(*path, "output", cursor=page["next"])
        print(printable(str(page["text"])), end="")
        shown |= bool(page["text"])
    faults = remote.get(*path, "faults", limit=5)["items"]
    for fault in reversed(faults):
        where = "" if fault["match"] is None else f" in match {fault['match']}"
        parts = (f"\n{fault['kind']}{where}: {fault['detail']}", fault["position"], fault["output"])
        print(printable("\n".join(filter(None, parts))))
    if page["sealed"] or any(fault["sealed"] for fault in faults):
        print("\nSome is held back until its cards have been played from every seat.")
    elif not (shown or faults):
        print("It has written nothing, and has had no faults.")


def rollback(version: Version, remote: "Remote" = entrants_remote) -> None:
    """Let version N play, or else the one before this one.

    It also brings back a bot that was withdrawn.
    """
    bot, number = _named(remote, version)
    if number is None and bot["current"] == 1:
        raise BadInputError(f"{bot['name']} is at its first version. Name another as BOT@N.")
    if number is None:
        number = bot["current"] - 1 if bot["current"] else len(bot["versions"])
    now = remote.send("PUT", "bots", bot["name"], "current", version=number)["versions"][number - 1]
    print(printable(f"{bot['name']}@{number} is {now['status']}. {now['reason']}".strip()))


def withdraw(bot: Bot, remote: "Remote" = entrants_remote) -> None:
    """Take a bot out of the league. Its name stays yours."""
    remote.send("DELETE", "bots", bot, "current")
    print(printable(f"{bot} is withdrawn."))


def challenge(
    bot: Bot,
    against: Annotated[list[str], typer.Argument(metavar="RIVAL...", show_default=False)],
    matches: Annotated[int, typer.Option(min=1, help="How many.")] = 20,
    remote: "Remote" = entrants_remote,
    as_json: options.Json = False,
) -> None:
    """Play unrated matches against chosen bots."""
    from referee.cli.terminal import print_table, say

    first = remote.send("POST", "challenges", bot=bot, against=against, matches=matches)["id"]
    paused = " Play is paused, so they must wait." if remote.get("league")["paused"] else ""
    say(f"Matches {first} to {first + matches - 1} are scheduled.{paused}")
    say(f"To call them off: croupier bot cancel {first}")
    *_, last = remote.follow("challenges", first)
    if as_json:
        print(json.dumps(last))
        return
    rows = [
        (score["bot"], f"{score['mean_rank']:.2f}", f"{score['mean_score']:.1f}", score["faults"])
        for score in last["scores"]
    ]
    print_table(("bot", "mean rank", "score", "faults"), rows)
    if last["played"] < matches:
        print(f"\nOnly {last['played']} were played. The rest were called off, or a bot left.")


def cancel(
    challenge: Annotated[int, typer.Argument(metavar="CHALLENGE", show_default=False)],
    remote: "Remote" = entrants_remote,
) -> None:
    """Call off the rest of a challenge, named by its first match."""
    remote.send("DELETE", "challenges", challenge)
    print(f"Challenge {challenge} is cancelled.")


def nominate(bot: Bot, remote: "Remote" = entrants_remote) -> None:
    """Name the one of your bots that the final is to take."""
    remote.send("POST", "bots", bot, "nomination")
    print(printable(f"{bot} is named for the final."))


def _named(remote: "Remote", text: str) -> tuple[Any, int | None]:
    """The bot, and the number in `mine@2`."""
    from referee.domain.versions import split_version

    name, number = split_version(text)
    return remote.get("bots", name), number


def _figures(row: Any, measure: Measure) -> tuple[str, ...]:
    if row is None:
        return ("-",) * 3
    rating = measure.text(measure.of(row)[0]) if row["rated"] else "-"
    return rating, f"{row['matches']:,}", f"{row['faults']:,}"


group = typer.Typer(
    help="Look after your bots in a hosted league.", no_args_is_help=True, rich_markup_mode=None
)
group.command("list")(with_groups(list_bots))
for _command in (logs, rollback, withdraw, challenge, cancel, nominate):
    group.command()(with_groups(_command))
