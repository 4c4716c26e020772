"""How many calls to one model may be in flight."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

_DECREASE = 0.75


class Throttle:
    """The limit falls by a quarter when the provider is overloaded, and then climbs back.

    Calls are let through in the order in which they came.
    """

    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self.in_flight = 0
        self._most = most
        self._paused_until = self._decreased_at = 0.0
        self._front = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._front:
            while True:
                if (pause := self._paused_until - monotonic()) > 0:
                    await asyncio.sleep(pause)
                elif self.in_flight >= int(self.limit):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
            self.in_flight += 1
        try:
            yield
        finally:
            self.in_flight -= 1
            self._freed.set()

    def note_success(self) -> None:
        self.limit = min(self.limit + 1 / self.limit, self._most)

    def note_overload(self, sent_at: float) -> None:
        # Calls that were already out at the last decrease say nothing of the new limit.
        if sent_at > self._decreased_at:
            self.limit, self._decreased_at = max(self.limit * _DECREASE, 1), monotonic()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)
