"""Plays a few matches in this process, for commands that should not wait for Ray."""

from collections.abc import Iterator, Mapping, Sequence

from referee.model.match import Match
from referee.model.program import Program
from referee.model.report import Order, Report
from referee.worker.worker import Worker


def play_out(
    worker: Worker, programs: Mapping[int, Program], matches: Sequence[Match]
) -> Iterator[Report]:
    """Reports until every match has been played or returned, and then closes the worker."""
    order = Order(list(matches), dict(programs))
    unsettled = len(matches)
    while unsettled:
        report = worker.play(order, 0.1)
        unsettled -= len(report.results) + len(report.returned)
        order = Order()
        yield report
    yield worker.play(Order(closing=True), 0)
