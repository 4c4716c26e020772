"""`croupier export`."""

import json
from enum import StrEnum
from itertools import chain
from typing import Annotated

import typer

from referee.cli import options


class Form(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def export(
    data: options.StoredData = None,
    form: Annotated[
        Form,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="jsonl: a record for each match. csv: a row for each seat of each match.",
        ),
    ] = Form.JSONL,
    void: Annotated[
        bool, typer.Option("--void", help="Write the void matches, with their causes, instead.")
    ] = False,
) -> None:
    """Write a league's matches to stdout."""
    from referee.cli.terminal import print_csv
    from referee.league.reports.records import SEAT_COLUMNS, VOID_COLUMNS, Records
    from referee.store.store import Store

    with Store.open(options.stored_data(data)) as store:
        records = Records.with_all_notes(store)
        if form is Form.CSV and void:
            print_csv(chain([VOID_COLUMNS], records.void_rows()))
        elif form is Form.CSV:
            print_csv(chain([SEAT_COLUMNS], records.seat_rows()))
        else:
            for record in records.voids() if void else records:
                print(json.dumps(record, separators=(",", ":")))
