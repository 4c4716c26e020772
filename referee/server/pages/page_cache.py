"""Keeps what is slow to work out, for a hall full of browsers that all ask for the same."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class PageCache:
    """It holds one value a key, so keys must come from a small set."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, Any]] = {}
        self._working: defaultdict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def get(self, key: Hashable, basis: object, work_out: Callable[[], T]) -> T:
        """The value is worked out again when its `basis` has changed."""
        with self._working[key]:
            if key not in self._kept or self._kept[key][0] != basis:
                self._kept[key] = basis, work_out()
            value: T = self._kept[key][1]
            return value
