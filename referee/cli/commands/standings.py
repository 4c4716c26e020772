"""`croupier standings`."""

import json
from typing import Annotated, Any

import typer

from referee.cli import options
from referee.model.errors import BadInputError


def standings(
    data: options.StoredData = None,
    league: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask a hosted league, in place of --data.")
    ] = None,
    stage: Annotated[str | None, typer.Option(help="Which stage. Default: the latest.")] = None,
    retired: Annotated[bool, typer.Option("--all", help="Show retired versions too.")] = False,
    head_to_head: Annotated[
        bool, typer.Option("--head-to-head", help="Add how each bot did against each other one.")
    ] = False,
    by_position: Annotated[
        bool, typer.Option("--by-position", help="Add the results of each seat.")
    ] = False,
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print one table as CSV.")] = False,
) -> None:
    """Show a league's ratings, also while it runs."""
    from referee.cli.leagues.ratings_table import (
        print_by_position,
        print_head_to_head,
        print_standings,
    )
    from referee.league.reports.breakdown import breakdown
    from referee.league.reports.standings import find_stage, standings
    from referee.league.stage import StageState
    from referee.store.store import Store

    if as_csv and (as_json or (head_to_head and by_position)):
        raise BadInputError(
            "--csv prints one table, and cannot go with --json or with both others."
        )
    if league is None:
        with Store.open(options.stored_data(data)) as store:
            state = StageState(store, find_stage(store, stage))
            report = standings(store, state, retired)
    elif data or head_to_head or by_position:
        raise BadInputError("--league cannot go with --data, --head-to-head or --by-position.")
    else:
        from referee.cli.remote import Remote

        report = Remote(league).get("standings", stage=stage, retired=retired)
    if head_to_head or by_position:
        parts = breakdown(state, [row["bot"] for row in report["standings"]])
        wanted = {"head_to_head": head_to_head, "by_position": by_position}
        report |= {key: part for key, part in parts.items() if wanted[key]}
    if as_json:
        print(json.dumps(report))
    elif as_csv:
        _print_csv(report)
    else:
        print_standings(report)
        if head_to_head:
            print_head_to_head(report["head_to_head"])
        if by_position:
            print_by_position(report["by_position"], report["seat_advantage"])


def _print_csv(report: dict[str, Any]) -> None:
    from referee.cli.terminal import print_csv

    rows = report.get("by_position", report["standings"])
    if "head_to_head" in report:
        rows = [
            {"bot": bot, "opponent": opponent, **meetings}
            for bot, met in report["head_to_head"].items()
            for opponent, meetings in met.items()
        ]
    print_csv([*rows[:1], *(row.values() for row in rows)])
