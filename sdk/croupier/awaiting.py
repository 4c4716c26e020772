"""Lets any of a bot's methods be `async def`. A bot that has none never imports asyncio."""

from functools import cache
from types import CoroutineType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_CO_COROUTINE = 0x80
"""As in `inspect`, which is slow to import."""


def is_async(method: Any) -> bool:
    """Looks through decorators that use `functools.wraps`."""
    code = getattr(method, "__code__", None)
    if code and code.co_flags & _CO_COROUTINE:
        return True
    return hasattr(method, "__wrapped__") and is_async(method.__wrapped__)


@cache
def event_loop() -> "AbstractEventLoop":
    """One for the life of the process, so that a client made in `setup` works in `act`."""
    import asyncio
    import atexit

    loop = asyncio.new_event_loop()
    atexit.register(loop.close)
    return loop


def finish(result: Any) -> Any:
    """What a method returned or, if that is a coroutine, what it comes to."""
    return event_loop().run_until_complete(result) if type(result) is CoroutineType else result
