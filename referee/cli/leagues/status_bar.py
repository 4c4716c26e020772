"""Shows how long work is going: a bar on a terminal, and elsewhere a line now and then."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.progress import BarColumn, Progress, TextColumn

from referee.cli.terminal import err, say

_LINE_EVERY = 10.0


@contextmanager
def status_bar() -> Iterator[Callable[[str, float | None], None]]:
    """Gives a function that takes words and the share done, if that is known."""
    said_at, unsaid = monotonic(), ""
    columns = (BarColumn(bar_width=None), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=err, refresh_per_second=4, disable=not err.is_terminal) as bar:
        task = bar.add_task("starting Ray", total=None)

        def show(words: str, share: float | None) -> None:
            nonlocal said_at, unsaid
            bar.update(task, description=words, total=None if share is None else 1, completed=share)
            unsaid = words
            if not err.is_terminal and monotonic() - said_at >= _LINE_EVERY:
                say(words)
                said_at, unsaid = monotonic(), ""

        yield show
    if unsaid and not err.is_terminal:
        say(unsaid)
