"""Where other threads leave news for the worker loop, and the time by which that loop goes."""

import queue
from collections.abc import Callable

from referee.sandbox.stopwatch import Stopwatch

LONGEST_WAIT = 0.05

Handler = Callable[[float], None]
"""Runs in the loop's thread. It is given the time at which it was posted."""


class Inbox:
    def __init__(self) -> None:
        self._stopwatch = Stopwatch(longest_gap=2 * LONGEST_WAIT)
        self._queue: queue.SimpleQueue[tuple[Handler, float]] = queue.SimpleQueue()

    def now(self) -> float:
        return self._stopwatch.now()

    def tick(self) -> None:
        """Without this or `handle` now and then, the time stands still."""
        self._stopwatch.tick()

    def post(self, handler: Handler) -> None:
        """For any thread."""
        self._queue.put((handler, self.now()))

    def handle(self, seconds: float = 0.0) -> None:
        """Runs all that has been posted, after waiting so long for the first."""
        self.tick()
        try:
            handler, at = self._queue.get(timeout=min(max(seconds, 0.0), LONGEST_WAIT))
        except queue.Empty:
            return
        finally:
            self.tick()
        handler(at)
        # No more than are here now, or a flood of them could keep the loop from its other work.
        for _ in range(self._queue.qsize()):
            handler, at = self._queue.get()
            handler(at)
