"""The kernel's accounts of processes and threads: CPU time, waits for a CPU, and memory."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, Protocol

import psutil

HAS_PROC = os.access("/proc/self/status", os.R_OK)
HAS_WAITS = os.access("/proc/self/schedstat", os.R_OK)

_TICKS = os.sysconf("SC_CLK_TCK")
_GONE = (FileNotFoundError, ProcessLookupError, PermissionError)
_RESIDENT = re.compile(rb"\n(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+)")
_PROPORTIONAL = re.compile(rb"\n(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)")
_PAGE_TABLES = re.compile(rb"\nVmPTE:\s+(\d+)")
_FOR_INPUT = re.compile(rb"pipe_(read|wait)|poll|select")
"""The kernel's names for the places at which a thread sleeps until there is something to read."""
_THREADS = re.compile(rb"\nThreads:\s+(\d+)")


class Size(NamedTuple):
    memory: int
    threads: int


class Accounting(Protocol):
    """The accounts of a changing set of processes. Times never decrease."""

    def times(self, pids: Iterable[int]) -> tuple[float, float]:
        """Seconds on a CPU, and seconds waiting for one."""

    def waits(self, pids: Iterable[int]) -> float:
        """The second of those, which is quicker to read."""

    def size(self, pids: Iterable[int], *, exact: bool = False) -> Size:
        """Pages shared after a fork count once only if `exact`, which is far slower."""

    def awaits_input(self, pids: Iterable[int]) -> bool:
        """Whether all sleep, and one of them until there is something to read."""


def read(file: str, folder: int | None = None) -> bytes:
    """A file of the kernel's, in a fifth of the time that `open` would take."""
    descriptor = os.open(file, os.O_RDONLY, dir_fd=folder)
    try:
        return os.read(descriptor, 65536)
    finally:
        os.close(descriptor)


class ProcAccounting:
    """Accounts read from a /proc: the host's or, given its descriptor, a sandbox's own."""

    def __init__(self, proc: int | None = None) -> None:
        self._proc = proc
        self._prefix = "/proc/" if proc is None else ""
        self._threads: dict[str, tuple[int, int]] = {}
        self._ran = self._waited = self._ticks = 0

    def times(self, pids: Iterable[int]) -> tuple[float, float]:
        ticks = 0
        # Parents first: a child that is reaped meanwhile is missed for now, not counted twice.
        for pid in (pids := sorted(pids)):
            with suppress(*_GONE):
                ticks += sum(map(int, self._read(f"{pid}/stat").rpartition(b")")[2].split()[11:15]))
        self._ticks, waited = max(self._ticks, ticks), self.waits(pids)
        # Ticks are coarse and lose the children of a parent that ignores SIGCHLD. Our own sum is
        # fine, and loses what a thread did between the last reading and its end.
        return max(self._ticks / _TICKS, self._ran / 1e9), waited

    def waits(self, pids: Iterable[int]) -> float:
        threads: dict[str, tuple[int, int]] = {}
        for pid in pids:
            with suppress(*_GONE):
                threads.update(self._schedules(pid))
        for thread, (ran, waited) in threads.items():
            ran_before, waited_before = self._threads.get(thread, (0, 0))
            if ran < ran_before or waited < waited_before:  # A new thread with an old one's id.
                ran_before = waited_before = 0
            self._ran += ran - ran_before
            self._waited += waited - waited_before
        # A listing can miss a live thread, whose whole past must not then be counted again.
        for thread in self._threads.keys() - threads.keys():
            if os.access(self._prefix + thread, os.F_OK, dir_fd=self._proc):
                threads[thread] = self._threads[thread]
        self._threads = threads
        return self._waited / 1e9

    def size(self, pids: Iterable[int], *, exact: bool = False) -> Size:
        kilobytes = threads = 0
        for pid in pids:
            with suppress(*_GONE):
                place = str(pid)
                status = self._read(f"{place}/status")
                count = _sum(_THREADS, status)
                if count > 1 and not _RESIDENT.search(status):
                    # Once the first thread has ended, only the others tell of the memory.
                    place = f"{pid}/task/{self._thread_ids(pid)[-1]}"
                    status = self._read(f"{place}/status")
                held = _sum(_RESIDENT, status)
                if exact:
                    with suppress(PermissionError, FileNotFoundError):
                        if share := _sum(_PROPORTIONAL, self._read(f"{place}/smaps_rollup")):
                            held = share + _sum(_PAGE_TABLES, status)
                kilobytes += held
                threads += count
        return Size(kilobytes * 1024, threads)

    def awaits_input(self, pids: Iterable[int]) -> bool:
        places = []
        try:
            for pid in pids:
                for thread in self._thread_ids(pid):
                    place = f"{pid}/task/{thread}"
                    if self._read(f"{place}/stat").rpartition(b") ")[2][:1] in b"RD":
                        return False
                    places.append(self._read(f"{place}/wchan"))
        except _GONE:
            return False
        # Some kernels do not say where a thread sleeps.
        return set(places) == {b"0"} or any(map(_FOR_INPUT.search, places))

    def _schedules(self, pid: int) -> Iterator[tuple[str, tuple[int, int]]]:
        for thread in self._thread_ids(pid):
            place = f"{pid}/task/{thread}"
            with suppress(*_GONE):
                ran, waited, _ = self._read(f"{place}/schedstat").split()
                yield place, (int(ran), int(waited))

    def _thread_ids(self, pid: int) -> list[str]:
        folder = os.open(f"{self._prefix}{pid}/task", os.O_RDONLY, dir_fd=self._proc)
        try:
            return os.listdir(folder) or [str(pid)]  # noqa: PTH208
        finally:
            os.close(folder)

    def _read(self, file: str) -> bytes:
        return read(self._prefix + file, self._proc)


def _sum(pattern: re.Pattern[bytes], text: bytes) -> int:
    return sum(map(int, pattern.findall(text)))


class PortableAccounting:
    """Accounts where there is no /proc, as on macOS, and so no record of waits."""

    def __init__(self) -> None:
        self._latest: dict[int, float] = {}
        self._cpu = 0.0

    def times(self, pids: Iterable[int]) -> tuple[float, float]:
        latest = {}
        for pid in pids:
            with suppress(psutil.Error):
                latest[pid] = sum(psutil.Process(pid).cpu_times()[:2])
                self._cpu += max(0.0, latest[pid] - self._latest.get(pid, 0.0))
        self._latest = latest
        return self._cpu, 0.0

    def waits(self, pids: Iterable[int]) -> float:
        return 0.0

    def size(self, pids: Iterable[int], *, exact: bool = False) -> Size:
        memory = threads = 0
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                held = process.memory_info().rss
                if exact:
                    with suppress(psutil.AccessDenied):
                        held = process.memory_full_info().uss
                memory += held
                threads += process.num_threads()
        return Size(memory, threads)

    def awaits_input(self, pids: Iterable[int]) -> bool:
        """All that can be told is that they have stopped computing."""
        pids = list(pids)
        before = self.times(pids)
        time.sleep(0.02)
        return self.times(pids) == before


OwnWaits = dict[str, tuple[int, int]]
"""For each of our threads, the nanoseconds that it has waited for a CPU, and how many times."""


def own_waits() -> OwnWaits:
    """Empty where the system does not tell."""
    waits = {}
    with suppress(OSError):
        for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
            with suppress(*_GONE):
                _, waited, times = read(f"/proc/self/task/{thread}/schedstat").split()
                waits[thread] = int(waited), int(times)
    return waits


def mean_wait(before: OwnWaits, after: OwnWaits) -> float:
    """The seconds that one of our threads waited for a CPU, each time, between two readings."""
    waited = times = 0
    for thread, (waited_after, times_after) in after.items():
        waited_before, times_before = before.get(thread, (0, 0))
        waited += max(waited_after - waited_before, 0)
        times += max(times_after - times_before, 0)
    return waited / 1e9 / max(times, 1)
