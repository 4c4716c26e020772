"""Standings in the terminal."""

from collections.abc import Mapping
from typing import Any

from referee.cli.terminal import out, print_table
from referee.config.language_models import show_cost
from referee.config.quantities import show_duration
from referee.domain.text import printable
from referee.domain.typesetting import TextTable
from referee.league.reports.measure import Measure, decimals
from referee.league.reports.warnings import tell_orders, tell_warnings

Row = Mapping[str, Any]

_LEAST_NEEDED_FIRST = ("move", "place", "last", "time", "ranks", "mean", "score", "wins")
"""The columns that give way on a narrow terminal."""
_MOST_BOTS_WITH_SEEDS, _SEEDS_SHOWN = 20, 3


def print_standings(report: Mapping[str, Any]) -> None:
    print(
        f"{report['league']}: {report['game']}, {report['seats']} "
        f"{'seat' if report['seats'] == 1 else 'seats'}, "
        f"{report['matches']:,} matches, {report['decisions']:,} decisions\n"
    )
    print_ratings(report)


def print_ratings(report: Mapping[str, Any]) -> None:
    """Results from elsewhere have no status, and no times."""
    rows = report["standings"]
    if not rows:
        print("No bot has entered yet.")
        return
    print_table(*standings_table(report, out.width if out.is_terminal else None))
    if report.get("lower_is_better"):
        print("\nA lower score is better.")
    _print_worst_seeds(report)
    for row in rows:
        if row.get("status") in ("benched", "failed"):
            print(printable(f"\n{row['bot']} ({row['status']}): {row['reason']}"))
        elif row.get("withheld"):
            print(printable(f"\n{row['bot']} has no rating or place: {row['withheld']}."))
    if repeats := report["repeats"]:
        print(
            f"\n{repeats:,} of the {report['matches']:,} matches only repeated another, and are "
            "not counted again in the ratings. More `openings` would vary them."
        )
    if report.get("cost"):
        budget = f", of a budget of {show_cost(report['budget'])}" if report["budget"] else ""
        print(f"\nLanguage models have cost {show_cost(report['cost'])}{budget}.")
    if void := report.get("void"):
        print(f"\nVoid matches: {void:,}. `croupier export --void` says why.")
    if report["groups"] > 1:
        print(
            f"\nThe bots fall into {report['groups']} groups that have never met. "
            "Ratings from different groups cannot be compared."
        )
    if report.get("partners") == "mixed" and not report.get("rivals", True):
        print("\nPartners were mixed. To see who plays well with whom, add --head-to-head.")
    elif report.get("partners") == "mixed":
        print(
            "\nPartners were mixed, so a rating shows what a bot adds to other bots' teams. "
            "To rate whole teams, set `partners: self`."
        )
    if differ := tell_orders(report):
        other = "place" if report["rank_by"] == "score" else "score"
        print(printable(f"\n{differ} To see that order: croupier standings --rank-by {other}"))
    if sentences := tell_warnings(report):
        print("\nOne rating for each bot does not tell the whole story here:")
        print(printable("\n".join(f"  {sentence}" for sentence in sentences)))


def _print_worst_seeds(report: Mapping[str, Any]) -> None:
    worst = list(report.get("worst_seeds", {}).items())[:_MOST_BOTS_WITH_SEEDS]
    rows = [
        (bot, str(seed["match"]), f"{seed['score']:,.6g}", f"{seed['best']:,.6g}")
        for bot, seeds in worst
        for seed in seeds[:_SEEDS_SHOWN]
    ]
    if rows:
        print("\nEach bot's worst seeds, against the best score on them:\n")
        print_table(("bot", "match", "score", "best"), rows, left=(0,))


def standings_table(report: Mapping[str, Any], width: int | None = None) -> TextTable:
    """In a `width`, the columns that are least needed give way."""
    if not (rows := report["standings"]):
        return TextTable(("#", "bot"), (), left=(1,))
    measure = Measure(report)
    cells = [_cells(row, measure) for row in rows]
    widths = {key: 2 + max(len(key), *(len(each[key]) for each in cells)) for key in cells[0]}
    if report["groups"] <= 1:
        del widths["group"]
    if not report["rated"]:
        del widths[measure.name], widths["95% interval"], widths["ranks"]
    if not report.get("rivals", True):
        del widths["wins"], widths["last"], widths["place"]
    if all(row.get("relative") is None for row in rows):
        del widths["relative"]
    if all(row.get("points") is None for row in rows):
        del widths["points"]
    if "move_time" not in rows[0]:
        del widths["move"], widths["time"]
    if not report.get("tokens"):
        del widths["tokens"], widths["cost"], widths["illegal"], widths["cut off"]
    for key in _LEAST_NEEDED_FIRST:
        if key != measure.name and width is not None and sum(widths.values()) - 2 > width:
            widths.pop(key, None)
    return TextTable(list(widths), [[each[key] for key in widths] for each in cells], left=(1,))


def print_head_to_head(report: Mapping[str, Any]) -> None:
    print(f"\n{Measure(report).head_to_head}:\n")
    print_table(*head_to_head_table(report))


def head_to_head_table(report: Mapping[str, Any]) -> TextTable:
    table, measure = report["head_to_head"], Measure(report)

    def cell(met: Row) -> str:
        return measure.pairing(met["score"], met["lead"]) if "lead" in met else _share(met)

    rows = [
        (str(number), name, *(cell(met[other]) if other in met else "-" for other in table))
        for number, (name, met) in enumerate(table.items(), 1)
    ]
    return TextTable(("", "bot", *map(str, range(1, len(table) + 1))), rows, left=(1,))


def print_by_position(seats: list[Row], advantages: list[Row]) -> None:
    unit = " in Elo" * any(seat["elo"] is not None for seat in advantages)
    print(f"\nResults by seat, over all bots, and each seat's advantage{unit}:\n")
    print_table(*by_position_table(seats, advantages))


def by_position_table(seats: list[Row], advantages: list[Row]) -> TextTable:
    rows = [{"seat": str(seat["seat"])} | _figures(seat) for seat in seats]
    for row, seat in zip(rows, advantages, strict=False):
        places = decimals(seat["high"] - seat["low"]) if "score" in seat else 0
        row["advantage"] = f"{seat.get('score', seat['elo']):+.{places}f}"
        row["95% interval"] = f"{seat['low']:+.{places}f} to {seat['high']:+.{places}f}"
    return TextTable(list(rows[0]), [list(row.values()) for row in rows], left=())


def print_collusion(flags: list[Row]) -> None:
    if not flags:
        print("\nNo bot does suspiciously well with, or against, any other.")
        return
    print("\nThese pairs deserve a look. The figures show an effect, not an intent:")
    for flag in flags:
        print(printable(f"\n{flag['text']}"))
        print(f"  See `croupier replay ID` for matches {', '.join(map(str, flag['matches']))}.")


def _cells(row: Row, measure: Measure) -> dict[str, str]:
    best, worst = row["best_rank"], row["worst_rank"]
    value, low, high = map(measure.text, measure.of(row) if row["rated"] else (0, 0, 0))
    rated = {
        measure.name: value,
        "95% interval": f"{low} to {high}",
        "ranks": f"{best}-{worst}" if worst > best else str(best),
        "group": str(row["group"]),
    }
    return {
        "#": str(row["place"]) if row["place"] and row["matches"] else "-",
        "bot": row["bot"],
        "points": "-" if row.get("points") is None else f"{row['points']:.2f}",
        **(rated if row["rated"] else dict.fromkeys(rated, "-")),
        "relative": "-" if row.get("relative") is None else f"{row['relative']:.1%}",
        **_figures(row, "mean" if measure.by_score else "score"),
        "move": show_duration(row["move_time"]) if row.get("move_time") else "-",
        "time": f"{row['time_share']:.0%}" if row.get("time_share") else "-",
        "tokens": f"{row['tokens']:,}" if row.get("tokens") else "-",
        "cost": show_cost(row["cost"]) if row.get("cost") else "-",
        "illegal": "-" if row.get("illegal_rate") is None else f"{row['illegal_rate']:.1%}",
        "cut off": "-" if row.get("cut_off_rate") is None else f"{row['cut_off_rate']:.1%}",
    }


def _figures(row: Row, mean: str = "score") -> dict[str, str]:
    means = {
        "wins": f"{row['win_rate']:.0%}",
        "last": f"{row['last_rate']:.0%}",
        "place": f"{row['mean_place']:.2f}",
        mean: f"{row['mean_score']:.{1 if abs(row['mean_score']) >= 10 else 2}f}",
    }
    return {
        "matches": f"{row['matches']:,}",
        **(means if row["matches"] else dict.fromkeys(means, "-")),
        "faults": f"{row['faults']:,}",
    }


def _share(met: Row) -> str:
    return f"{(met['above'] + met['level'] / 2) / sum(met.values()):.0%}"
