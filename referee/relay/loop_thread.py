"""An event loop in a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class LoopThread:
    def __init__(self, name: str) -> None:
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._stopped = asyncio.Event()

        async def wait() -> None:
            started.set_result(asyncio.get_running_loop())
            await self._stopped.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(wait()), name=name, daemon=True)
        self._thread.start()
        self._loop = started.result()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """Cancels all that is still running."""
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()
