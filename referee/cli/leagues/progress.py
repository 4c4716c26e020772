"""A running league's progress, in words."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.cli.leagues.status_bar import status_bar
from referee.model.pulse import Pulse, Rate
from referee.model.quantities import show_duration


def show_rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"


def describe(pulse: Pulse, rate: Rate) -> str:
    total = "" if pulse.expected is None else f" of {pulse.expected:,}"
    words = [f"{pulse.matches:,}{total} matches"]
    if pulse.state == "paused":
        words.append("paused")
    elif pulse.state == "waiting" and not pulse.workers:
        words.append("waiting for workers")
    elif rate.matches:
        words += [f"{show_rate(rate.matches)}/s", f"{show_rate(rate.decisions)} decisions/s"]
        if rate.seconds_left:
            words.append(f"{show_duration(max(1, rate.seconds_left))} left")
    if pulse.faults:
        words.append(f"{pulse.faults:,} faults")
    if pulse.void:
        words.append(f"{pulse.void:,} void")
    if pulse.slowest:
        words.append(f"{pulse.slowest} takes {pulse.slowest_share:.0%} of bots' time")
    return ", ".join(words)


@contextmanager
def progress() -> Iterator[Callable[[Pulse], None]]:
    """Gives the function to call with each pulse."""
    rate = Rate()
    with status_bar() as draw:

        def show(pulse: Pulse) -> None:
            rate.note(pulse)
            draw(describe(pulse, rate), pulse.matches / pulse.expected if pulse.expected else None)

        yield show
