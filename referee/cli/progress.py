"""A running league's progress: a bar on a terminal, and elsewhere a line now and then."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn

from referee.cli.terminal import err, say, show_duration
from referee.model.pulse import Pulse

_RATE_SECONDS = 30.0
_LINE_EVERY = 10.0


def describe(pulses: Sequence[Pulse]) -> str:
    """The last pulse in words, with the rates since the first."""
    first, last = pulses[0], pulses[-1]
    total = "" if last.expected is None else f" of {last.expected:,}"
    words = [f"{last.matches:,}{total} matches"]
    if last.matches > first.matches and last.at > first.at:
        rate = (last.matches - first.matches) / (last.at - first.at)
        decisions = (last.decisions - first.decisions) / (last.at - first.at)
        words += [f"{rate:,.{0 if rate > 10 else 2}f}/s", f"{decisions:,.0f} decisions/s"]
        if last.expected is not None and last.expected > last.matches:
            words.append(f"{show_duration((last.expected - last.matches) / rate)} left")
    elif not last.workers and last.state == "waiting":
        words.append("waiting for workers")
    if last.faults:
        words.append(f"{last.faults:,} faults")
    return ", ".join(words)


@contextmanager
def progress() -> Iterator[Callable[[Pulse], None]]:
    """Gives the function to call with each pulse."""
    recent: deque[Pulse] = deque()
    said_at = 0.0
    columns = (BarColumn(bar_width=None), TextColumn("{task.description}"))
    with Progress(*columns, console=err, refresh_per_second=4, disable=not err.is_terminal) as bar:
        task = bar.add_task("starting Ray", total=None)

        def show(pulse: Pulse) -> None:
            nonlocal said_at
            if pulse.state == "waiting":
                recent.clear()
            # The window stretches back to the last result, so that slow leagues have a rate too.
            while (
                len(recent) > 1
                and pulse.at - recent[1].at > _RATE_SECONDS
                and recent[1].matches < pulse.matches
            ):
                recent.popleft()
            recent.append(pulse)
            words = describe(recent)
            bar.update(task, description=words, total=pulse.expected, completed=pulse.matches)
            over = pulse.state in ("finished", "stopped")
            said_at = said_at or pulse.at
            if not err.is_terminal and (over or pulse.at - said_at >= _LINE_EVERY):
                say(words)
                said_at = pulse.at

        yield show
