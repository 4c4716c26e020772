"""A running league's progress: a bar on a terminal, and elsewhere a line now and then."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn

from referee.cli.terminal import err, say
from referee.model.pulse import Pulse, Rate
from referee.model.quantities import show_duration

_DRAW_EVERY = 0.2
_LINE_EVERY = 10.0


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
    return ", ".join(words)


@contextmanager
def progress() -> Iterator[Callable[[Pulse], None]]:
    """Gives the function to call with each pulse."""
    rate = Rate()
    drawn_at = said_at = 0.0
    columns = (BarColumn(bar_width=None), TextColumn("{task.description}"))
    with Progress(*columns, console=err, refresh_per_second=4, disable=not err.is_terminal) as bar:
        task = bar.add_task("starting Ray", total=None)

        def show(pulse: Pulse) -> None:
            nonlocal drawn_at, said_at
            if pulse.at - drawn_at < _DRAW_EVERY and not pulse.is_last:
                return
            drawn_at, said_at = pulse.at, said_at or pulse.at
            rate.note(pulse)
            words = describe(pulse, rate)
            bar.update(task, description=words, total=pulse.expected, completed=pulse.matches)
            if not err.is_terminal and (pulse.is_last or pulse.at - said_at >= _LINE_EVERY):
                say(words)
                said_at = pulse.at

        yield show
