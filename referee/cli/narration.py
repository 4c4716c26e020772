"""Matches and faults, told in plain text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from referee.league.explanation import explain, tell_fault
from referee.model.report import Incident
from referee.model.settings import Settings


def tell_match(record: Mapping[str, Any]) -> Iterator[str]:
    """A line for each move, with each deal's hands and scores."""
    width = max(map(len, record["seats"]))
    seats = [f"{seat:>2} {name:<{width}}" for seat, name in enumerate(record["seats"])]
    faults = sorted(record["faults"], key=lambda fault: fault["move"], reverse=True)
    made = 0
    for number, part in enumerate(record.get("deals") or [record], 1):
        if "hands" in part:
            yield f"Deal {number}, dealt by seat {part['dealer']}"
            yield from _by_seat(seats, [" ".join(hand) for hand in part["hands"]])
            if part["aside"]:
                yield f"  {'   aside':<{width + 3}}  {' '.join(part['aside'])}"
            yield ""
        for seat, action in part.get("moves", ()):
            while faults and faults[-1]["move"] <= made:
                fault = faults.pop()
                yield f"  Seat {fault['seat']} forfeits ({fault['kind']}): {fault['detail']}"
            yield f"  {'   chance' if seat is None else seats[seat]:<{width + 3}}  {action}"
            made += seat is not None
        if "hands" in part:
            yield f"\nScores for deal {number}: {' '.join(map(str, part['scores']))}"
        yield ""


def tell_incident(name: str, incident: Incident, settings: Settings) -> str:
    return f"{name}: {tell_fault(explain(incident, settings))}"


def _by_seat(seats: Sequence[str], texts: Sequence[str]) -> Iterator[str]:
    return (f"  {seat}  {text}" for seat, text in zip(seats, texts, strict=True))
