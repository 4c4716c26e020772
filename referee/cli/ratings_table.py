"""Standings in the terminal."""

from collections.abc import Mapping
from typing import Any

from referee.cli.terminal import print_table, show_duration
from referee.model.text import printable


def print_standings(report: Mapping[str, Any]) -> None:
    print(
        f"{report['league']}: {report['game']}, {report['seats']} seats, "
        f"{report['matches']:,} matches, {report['decisions']:,} decisions\n"
    )
    rows = report["standings"]
    headings = ("#", "bot", "rating", "95% interval", "matches", "wins", "score", "faults", "move")
    print_table(headings, map(_cells, rows), left=(1,))
    for row in rows:
        if row["reason"]:
            print(printable(f"\n{row['bot']} ({row['status']}): {row['reason']}"))
    if report["groups"] > 1:
        print(f"\nThe bots fall into {report['groups']} groups that have never met.")


def _cells(row: Mapping[str, Any]) -> tuple[object, ...]:
    rated = row["rated"]
    return (
        row["place"] if rated else "-",
        row["bot"],
        f"{row['rating']:.0f}" if rated else "-",
        f"{row['low']:.0f} to {row['high']:.0f}" if rated else "-",
        f"{row['matches']:,}",
        f"{row['win_rate']:.0%}",
        f"{row['mean_score']:.1f}",
        f"{row['faults']:,}",
        show_duration(row["move_time"]),
    )
