"""`croupier export`."""

import json
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.model.errors import BadInputError


class Form(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    SITE = "site"


def export(
    data: options.StoredData = None,
    form: Annotated[
        Form,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="jsonl: a record for each match. csv: a row for each seat of each match. "
            "site: a static copy of the league's pages, in the folder --out.",
        ),
    ] = Form.JSONL,
    void: Annotated[
        bool, typer.Option("--void", help="Write the void matches, with their causes, instead.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A new or empty folder, for a site.")
    ] = None,
    replays: Annotated[int, typer.Option(min=0, help="How many replays a site is to have.")] = 20,
) -> None:
    """Write a league's matches to stdout, or its pages to a folder."""
    if (form is Form.SITE) != (out is not None):
        raise BadInputError("--format site and --out FOLDER go together.")
    if out is not None:
        from referee.cli.leagues.site_export import export_site

        export_site(options.stored_data(data), out, replays)
        return

    from referee.cli.terminal import print_csv
    from referee.league.reports.records import VOID_COLUMNS, Records
    from referee.store.store import Store

    with Store.open(options.stored_data(data)) as store:
        records = Records.with_all_notes(store)
        if form is Form.CSV and void:
            print_csv(chain([VOID_COLUMNS], records.void_rows()))
        elif form is Form.CSV:
            print_csv(chain([records.seat_columns], records.seat_rows()))
        else:
            for record in records.voids() if void else records:
                print(json.dumps(record, separators=(",", ":")))
