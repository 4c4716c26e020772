"""Gives a worker a core of its own."""

import os
import sys
from contextlib import suppress


def keep_to_core(place: int, workers: int) -> None:
    """Holds this process, and the bots that it starts, to one core, if every core has a worker.

    A worker and its bots take turns, and are a fifth slower if each turn may move to another core.
    Where cores are to spare, the kernel knows better which are free.
    """
    if sys.platform == "linux" and len(cores := sorted(os.sched_getaffinity(0))) == workers:
        with suppress(OSError):
            os.sched_setaffinity(0, {cores[place]})
