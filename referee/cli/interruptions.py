"""Ctrl-C, SIGTERM and SIGHUP, as a request to stop."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Interruption:
    """Called, it says whether Ctrl-C, SIGTERM or SIGHUP has come."""

    def __init__(self, at_once: bool) -> None:
        self.at_once = at_once
        """Whether the first raises KeyboardInterrupt, as a second Ctrl-C always does."""
        self._came = False

    def __call__(self) -> bool:
        return self._came

    def should_stop(self) -> bool:
        """For a coordinator. Once it has asked, it is left to stop by itself."""
        self.at_once = False
        return self._came

    def note(self, number: int, _: object) -> None:
        again, self._came = self._came, True
        if number == signal.SIGINT if again else self.at_once:
            raise KeyboardInterrupt


@contextmanager
def interruptions(at_once: bool = False) -> Iterator[Interruption]:
    interruption = Interruption(at_once)
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under nohup.
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, interruption.note) for number in numbers}
    report = sys.unraisablehook

    def report_others(raised: "sys.UnraisableHookArgs") -> None:
        # Python drops an interrupt that comes within a finaliser. The signal is noted all the same.
        if raised.exc_type is not KeyboardInterrupt:
            report(raised)

    sys.unraisablehook = report_others
    try:
        yield interruption
    except Exception:
        # A library that is interrupted as it starts may fail in any way.
        if interruption.at_once and interruption():
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.unraisablehook = report
        for number, handler in before.items():
            signal.signal(number, handler)
