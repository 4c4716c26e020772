"""`croupier standings`."""

import json
from typing import Annotated

import typer

from referee.cli import options


def register(app: typer.Typer) -> None:
    app.command()(standings)


def standings(
    data: options.StoredData = None,
    stage: Annotated[str | None, typer.Option(help="Which stage. Default: the latest.")] = None,
    retired: Annotated[bool, typer.Option("--all", help="Show retired versions too.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a league's ratings, also while it runs."""
    from referee.cli.ratings_table import print_standings
    from referee.league.stage import StageState
    from referee.league.standings import find_stage, standings
    from referee.store.store import Store

    with Store.open(options.stored_data(data)) as store:
        report = standings(store, StageState(store, find_stage(store, stage)), retired)
    if as_json:
        print(json.dumps(report))
    else:
        print_standings(report)
