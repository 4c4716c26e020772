"""How a bot that its author starts, say under a debugger, finds the referee that waits for it."""

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

DEBUG = "CROUPIER_DEBUG"
"""Set in such a bot. Its exceptions are then left uncaught, for the debugger to stop at."""


def notice() -> "Path":
    """A waiting referee leaves here the variables that it would have started the bot with."""
    from croupier.wire.cache_folder import default_cache

    return default_cache() / "waiting.json"


def find_referee() -> bool:
    """Whether there is one to call. The environment then says where."""
    if "CROUPIER_ADDRESS" not in os.environ:
        import socket

        with suppress(OSError, ValueError, KeyError, RuntimeError):
            variables = json.loads(notice().read_text())
            # A referee that was killed leaves its notice behind.
            with socket.socket(socket.AF_UNIX) as knock:
                knock.connect(variables["CROUPIER_ADDRESS"].removeprefix("unix:"))
            os.environ.update(variables)
    return "CROUPIER_ADDRESS" in os.environ
