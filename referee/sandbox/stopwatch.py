"""Time that stands still while the machine does."""

from time import monotonic


class Stopwatch:
    """It is ticked often. A longer gap is the host stalling, and counts only as `longest_gap`.

    So a suspended laptop or a frozen container runs nobody out of time.
    """

    def __init__(self, longest_gap: float) -> None:
        self._longest_gap = longest_gap
        self._last = (monotonic(), 0.0)

    def now(self) -> float:
        """Seconds since it was made. Any thread may read it."""
        ticked_at, seconds = self._last
        return seconds + min(monotonic() - ticked_at, self._longest_gap)

    def tick(self) -> float:
        seconds = self.now()
        self._last = (monotonic(), seconds)
        return seconds
