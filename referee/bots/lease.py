"""Marks an entry of the build cache as in use, for all processes on the machine.

A lease is a shared lock on a file beside the entry. The kernel drops it when its process dies, and
no bot or build can see the file.
"""

import fcntl
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class Lease:
    """The entry at `path` is not evicted while this object is alive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self._descriptor = _lock(lease_file(path), fcntl.LOCK_SH)
        weakref.finalize(self, _release, self._descriptor)

    @property
    def is_valid(self) -> bool:
        """False if somebody has deleted the cache."""
        return _is_at(self._descriptor, lease_file(self.path))


_leases = weakref.WeakValueDictionary[Path, Lease]()
_leasing = threading.Lock()


def lease(path: Path) -> Lease:
    """A process holds one descriptor for an entry, however many of its bots use that entry."""
    with _leasing:
        held = _leases.get(path)
        if held is None or not held.is_valid:
            held = _leases[path] = Lease(path)
        return held


def lease_file(path: Path) -> Path:
    """Its time of modification is when the entry was last used."""
    return path.with_suffix(".lease")


@contextmanager
def unless_leased(path: Path) -> Iterator[bool]:
    """Whether the entry may be removed. If so, new leases wait until the block has ended."""
    try:
        descriptor = _lock(lease_file(path), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        yield False
        return
    try:
        yield True
        lease_file(path).unlink()
    finally:
        os.close(descriptor)


def _lock(file: Path, how: int) -> int:
    while True:
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, how)
        except OSError:
            os.close(descriptor)
            raise
        if _is_at(descriptor, file):
            return descriptor
        # The entry was evicted while we waited, so this lock is on a file that nobody else sees.
        os.close(descriptor)


def _is_at(descriptor: int, file: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), file.stat())
    return False


def _release(descriptor: int) -> None:
    with suppress(OSError):
        os.utime(descriptor)
    os.close(descriptor)
