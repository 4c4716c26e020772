"""Keeps the build cache within its limit, without taking anything from a bot that needs it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from referee.bots.cache import remove, size_of
from referee.bots.lease import lease_file, unless_leased

GRACE_SECONDS = 20.0
"""An entry is kept so long after its last use. That covers a bot's restart, and the moment between
the arrival of an archive and its lease."""
_EVICTED = ("bots", "packages", "code")
"""The rest of the cache is small, and does not grow with the number of bots."""


class _CacheEntry(NamedTuple):
    last_used: float
    size: int
    path: Path


def evict(cache: Path, limit: int) -> None:
    """Removes the least recently used entries, until the others take at most `limit` bytes."""
    entries = sorted(_entries(cache))
    excess = sum(entry.size for entry in entries) - limit
    for entry in entries:
        # A build that failed leaves only its lock files, which have no size to count.
        if excess <= 0 and entry.size:
            continue
        if time.time() - entry.last_used < GRACE_SECONDS:
            return
        with suppress(OSError), unless_leased(entry.path) as is_free:
            if is_free:
                remove(entry.path)
                excess -= entry.size


def _entries(cache: Path) -> Iterator[_CacheEntry]:
    for kind in _EVICTED:
        for name in {path.stem for path in (cache / kind).glob("[!.]*")}:
            path = cache / kind / (f"{name}.tar" if kind == "code" else name)
            yield _CacheEntry(max(map(_modified, (path, lease_file(path)))), size_of(path), path)


def _modified(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return 0.0
