"""Runs a comparison from the terminal, and puts its outcome into words."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from referee.app.league_run import RunOptions, open_run
from referee.cli.interruptions import interruptions
from referee.cli.leagues.status_bar import status_bar
from referee.cli.matches.narration import tell_incident
from referee.cli.terminal import say, show_log
from referee.league.comparison import Comparison
from referee.league.file import LeagueConfig
from referee.model.errors import CroupierError
from referee.model.progress import Progress
from referee.model.roster import Status
from referee.ratings.sequential import Evidence, Hypotheses, Verdict


def run_comparison(
    league: LeagueConfig, hypotheses: Hypotheses, options: RunOptions
) -> dict[str, Any]:
    """The league's first two bots are the new one and the old. Nothing is kept."""
    show_log()
    with (
        tempfile.TemporaryDirectory(prefix="croupier-compare-") as folder,
        open_run(league, Path(folder), options) as run,
        interruptions() as interrupted,
    ):
        store = run.store
        comparison = Comparison(store, hypotheses)
        with (
            status_bar() as show,
            run.workers() as pool,
        ):
            report = comparison.run(
                pool, interrupted, lambda *seen: show(*_words(hypotheses, *seen))
            )
        for version in store.roster.versions().values():
            for incident in store.logs.incidents(version.id)[:1]:
                say(f"\n{tell_incident(version.name, incident, store.settings)}\n", "yellow")
            if version.status is Status.FAILED:
                raise CroupierError(f"{version.name} could not be started: {version.reason}.")
        return report


def _words(test: Hypotheses, progress: Progress, seen: Evidence) -> tuple[str, float]:
    """How the test stands, and how far it has come towards either answer."""
    words = (
        f"{progress.matches:,} matches, {seen.elo:+.0f} Elo, "
        f"LLR {seen.llr:.2f} (stops at {test.lower:.2f} or {test.upper:.2f})"
    )
    return words, max(seen.llr / test.upper, seen.llr / test.lower)


def tell_comparison(report: Mapping[str, Any]) -> Iterator[str]:
    new, old = report["new"], report["old"]
    yield {
        Verdict.BETTER: f"{new} is better than {old}.",
        Verdict.NOT_BETTER: f"{new} is not better than {old}.",
        Verdict.UNDECIDED: f"It is undecided whether {new} is better than {old}.",
    }[report["verdict"]]
    if report["alike"]:
        yield f"On the same cards they always did equally well, in {report['matches']:,} matches."
    elif report["matches"]:
        yield (
            f"Gain: {report['elo']:+.0f} Elo (95%: {report['low']:+.0f} to {report['high']:+.0f}), "
            f"from {report['matches']:,} matches of {report['game']} at {report['seats']} seats."
        )
    if report["void"]:
        yield f"The game could not finish {report['void']:,} more, whose sets were left out."
    for name, reason in report["out"].items():
        yield f"{name} was benched: {reason}."
    for name, count in report["faults"].items():
        yield f"{name} forfeited {count:,} {'match' if count == 1 else 'matches'}."
    yield (
        f"This test passes a gain of {report['elo0']:g} Elo {100 * report['alpha']:g}% of the "
        f"time, and fails one of {report['elo1']:g} Elo {100 * report['beta']:g}% of the time."
    )
