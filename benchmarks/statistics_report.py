"""Prints the simulated figures of docs/ratings.md and docs/formats.md.

Usage: python -m benchmarks.statistics_report [coverage] [compare] [fit] [copies] [ladder] [cohorts]
"""

import sys

import numpy as np

from referee.formats.ladder import Ladder
from referee.formats.registry import FORMATS
from referee.formats.round_robin import RoundRobin
from referee.model.errors import suggest
from referee.model.match import Plan
from referee.ratings.sequential import Hypotheses
from tests.rigs import studies
from tests.rigs.simulated_league import SimulatedLeague


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def coverage() -> None:
    row("seats", "duplicates", "600 matches each", "30 matches each", "a newcomer with 30")
    for seats in (2, 5, 8):
        for duplicate in (False, True):
            shares = (
                studies.coverage(seats, duplicate, each=600, leagues=400),
                studies.coverage(seats, duplicate, each=30, leagues=200),
                studies.newcomer_coverage(seats, duplicate, leagues=400),
            )
            row(seats, "yes" if duplicate else "no", *(f"{share:.1%}" for share in shares))


def compare() -> None:
    test = Hypotheses(0, 20)
    row("seats", "true gain", "wrong", "mean matches", "fixed length", "saved")
    for seats in (2, 5):
        fixed = studies.fixed_length(seats, test)
        for gain, runs in ((0, 1000), (20, 1000), (10, 200)):
            errors, matches = studies.comparisons(seats, test, gain, runs)
            wrong = f"{errors:.1%}" if gain in (test.elo0, test.elo1) else "-"
            row(
                seats, gain, wrong, f"{matches:,.0f}", f"{fixed:,.0f}", f"{1 - matches / fixed:.0%}"
            )


def fit() -> None:
    row("seats", "from choix, 5,000 matches", "from choix, 20,000", "moved by order")
    for seats in (2, 5, 8):
        gaps = [
            max(studies.distance_from_choix(seats, matches, seed) for seed in range(20))
            for matches in (5000, 20_000)
        ]
        moved = max(studies.effect_of_order(seats, 5000, seed) for seed in range(20))
        row(seats, *(f"{gap:.2f}" for gap in gaps), moved)


def copies() -> None:
    row("format", "standard errors from level, for the furthest of 7 bots")
    for name, format in FORMATS.items():
        errors = studies.copies(format, bots=7, seats=5, matches=300, leagues=100)
        row(name, f"{np.abs(errors).max():.1f}")


def ladder() -> None:
    levels = (9.0, 9.5)
    row("seats", "format", *(f"matches to find {level:g} of 10" for level in levels), "curve")
    for seats, unit in ((2, 2000), (5, 500)):
        for format, doublings in ((RoundRobin, 7), (Ladder, 5)):
            lengths = [unit * 2**step for step in range(doublings + 1)]
            found = studies.top_found(format, seats, lengths, leagues=50)
            needed = [f"{studies.matches_to_reach(level, lengths, found):,.0f}" for level in levels]
            row(seats, format.__name__, *needed, dict(zip(lengths, found.tolist(), strict=True)))


def cohorts() -> None:
    row("bots", "seats", "matches", "bots started", "spread of meetings", "fewest meetings")
    for bots, seats, matches in (
        (16, 5, 2000),
        (20, 5, 5000),
        (50, 5, 50_000),
        (100, 2, 300_000),
        (100, 5, 300_000),
        (200, 8, 500_000),
    ):
        plan = RoundRobin().next(SimulatedLeague([0] * bots, seats, matches).situation)
        assert isinstance(plan, Plan)
        starts, met = studies.cohort_sizes(plan).sum(), studies.meetings(plan.lineups, bots)
        row(bots, seats, f"{matches:,}", f"{starts:,}", f"{met.std() / met.mean():.0%}", met.min())


def main(names: list[str]) -> None:
    parts = (coverage, compare, fit, copies, ladder, cohorts)
    reports = {part.__name__: part for part in parts}
    for name in names:
        if name not in reports:
            sys.exit(f"There is no study {name!r}. {suggest(name, reports)}")
    for name in names or reports:
        print(f"\n{name}")
        reports[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
