"""`croupier list`: the games, their options, and the sample bots."""

import json
from enum import StrEnum
from typing import Annotated, Any

import typer

from referee.cli import options


class Part(StrEnum):
    GAMES = "games"
    SAMPLES = "samples"


def register(app: typer.Typer) -> None:
    app.command("list")(list_all)


def list_all(
    part: Annotated[Part | None, typer.Argument(show_default=False)] = None,
    as_json: options.Json = False,
) -> None:
    """List the games with their options, and the sample bots."""
    from referee.cli.terminal import print_table

    found = {"games": _games(), "samples": _samples()}
    found = {key: items for key, items in found.items() if part in (None, key)}
    if as_json:
        print(json.dumps(found))
        return
    for game in found.get("games", ()):
        print(f"{game['name']}, {game['seats'][0]} to {game['seats'][1]} seats. {game['about']}\n")
        rows = [
            (
                each["name"],
                "unset" if each["default"] is None else each["default"],
                each["values"],
                each["about"],
            )
            for each in game["options"]
        ]
        print_table(("option", "default", "values", "meaning"), rows, left=range(4))
        print()
    if "samples" in found:
        bots = [
            (f"sample:{each['name']}", ", ".join(each["games"] or ["any"]), each["about"])
            for each in found["samples"]
        ]
        print_table(("bot", "games", "strategy"), bots, left=range(3))


def _games() -> list[dict[str, Any]]:
    from croupier.games.registry import BUILT_IN

    return [
        {
            "name": game.name,
            "about": game.about,
            "seats": [game.seat_range[0], game.seat_range[-1]],
            "options": [
                {"name": o.name, "default": o.default, "values": o.expected, "about": o.about}
                for o in game.option_list
            ],
        }
        for game in BUILT_IN.values()
    ]


def _samples() -> list[dict[str, Any]]:
    from referee.bots.samples import samples

    found = sorted(samples(), key=lambda sample: list(sample.games or ()))
    return [{"name": each.name, "about": each.about, "games": each.games} for each in found]
