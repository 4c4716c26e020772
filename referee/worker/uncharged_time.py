"""How long the worker itself holds up a bot's messages. That time is not charged to the bot."""

import sys
from time import monotonic

from referee.sandbox.accounting import mean_wait, own_waits
from referee.worker.process_clock import MOST_DOUBT

_HANDOVERS = 3
"""A message passes through so many of our threads, either way, and each may have to wait."""
_DOUBT = 30
"""The delay is known only on average, so a clock may be overdrawn by so many times it. On a quiet
host that is next to nothing."""
_READ_EVERY = 0.5


def longest_lock_wait() -> float:
    """For a message and its reply, if the loop holds Python's lock whenever a thread wants it."""
    return 2 * _HANDOVERS * sys.getswitchinterval()


class OwnDelay:
    """How long one message has lately been held up by our threads' waits for a CPU.

    The sum of those waits would not do. They overlap, and most hold nothing up, so on a busy host
    they would excuse a bot that sleeps for ever.
    """

    def __init__(self) -> None:
        self._at, self._waits, self._seconds = monotonic(), own_waits(), 0.0

    def seconds(self, fresh: bool = False) -> float:
        """With `fresh`, the moments since the last reading count too."""
        now = monotonic()
        due = now - self._at > _READ_EVERY
        if not (due or fresh):
            return self._seconds
        waits = own_waits()
        seconds = _HANDOVERS * mean_wait(self._waits, waits)
        if due:
            self._at, self._waits, self._seconds = now, waits, seconds
        return max(seconds, self._seconds)

    @staticmethod
    def doubt(seconds: float) -> float:
        return min(_DOUBT * seconds, MOST_DOUBT)
