"""A bot's processes as a whole: what they use, and whether that is too much."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from referee.config.quantities import show_bytes
from referee.config.settings import Limits
from referee.domain.result import FaultKind
from referee.sandbox.accounting import Accounting
from referee.sandbox.cgroups import Cgroup
from referee.sandbox.launch import Ending

_BYTES_A_FILE = 1024
"""What the kernel spends on even an empty file."""
_FASTEST_GROWTH = 8 * 2**30
"""Bytes a second, of a bot that allocates flat out on several cores."""
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_UNDER_CGROUPS = 0.01, 0.1, 0.5
_SAMPLE_SECONDS = 0.5


class ProcessTree:
    """Takes each figure from the cgroup where there is one, and else adds up the processes."""

    def __init__(
        self,
        limits: Limits,
        cgroup: Cgroup,
        accounts: Accounting,
        pids: Callable[[], list[int]],
        scratch: int | Path,
    ) -> None:
        """`scratch` is the descriptor of a sandbox's tmpfs, or else a folder on the host."""
        self._limits = limits
        self._cgroup = cgroup
        self._accounts = accounts
        self.pids = pids
        self._scratch = scratch
        self._sampled = 0.0
        self.pause = _SHORTEST_PAUSE
        """How long it may be left before `excess` is asked again."""

    def times(self) -> tuple[float, float]:
        """Seconds on a CPU, and seconds waiting for one."""
        self._sampled = time.monotonic()
        if self._cgroup.has("cpuacct"):
            return self._cgroup.cpu(), self._accounts.waits(self.pids())
        return self._accounts.times(self.pids())

    def memory(self) -> int:
        if self._cgroup.has("memory"):
            return self._cgroup.memory()
        return self._measure(self.pids())[0]

    def awaits_input(self) -> bool:
        return self._accounts.awaits_input(self.pids())

    def footprint(self) -> tuple[int, ...]:
        if not isinstance(self._scratch, int):
            return len(self.pids()), folder_size(self._scratch)
        tmpfs = os.fstatvfs(self._scratch)
        return len(self.pids()), tmpfs.f_bfree, tmpfs.f_ffree

    def killed_for_memory(self) -> Ending | None:
        if self._cgroup.has("memory") and self._cgroup.ran_out():
            return self._out_of_memory()
        return None

    def excess(self) -> Ending | None:
        """The limit that it has passed, of those that the kernel does not hold it to."""
        began = time.thread_time()
        limits = self._limits
        pause = _PAUSE_UNDER_CGROUPS
        if not (self._cgroup.has("memory") and self._cgroup.has("pids")):
            memory, threads = self._measure(self.pids())
            if memory > limits.memory and not self._cgroup.has("memory"):
                return self._out_of_memory()
            if threads > limits.processes and not self._cgroup.has("pids"):
                detail = f"ran more than {limits.processes} processes and threads"
                return Ending(FaultKind.CRASH, detail)
            pause = min((limits.memory - memory) / _FASTEST_GROWTH, _LONGEST_PAUSE)
        if isinstance(self._scratch, Path) and exceeds(self._scratch, 2 * limits.scratch):
            detail = f"kept more than {show_bytes(limits.scratch)} in its scratch folder"
            return Ending(FaultKind.MEMORY, detail)
        if not self._cgroup.has("cpuacct") and time.monotonic() > self._sampled + _SAMPLE_SECONDS:
            # Children that nobody waits for leave no account behind them.
            self.times()
        # A tree that is costly to measure must not take the worker's CPU that way.
        self.pause = max(pause, _SHORTEST_PAUSE, min(10 * (time.thread_time() - began), 0.25))
        return None

    def _out_of_memory(self) -> Ending:
        return Ending(FaultKind.MEMORY, f"used more than {show_bytes(self._limits.memory)}")

    def _measure(self, pids: list[int]) -> tuple[int, int]:
        files = 0
        if isinstance(self._scratch, int):
            tmpfs = os.fstatvfs(self._scratch)
            files = (tmpfs.f_blocks - tmpfs.f_bfree) * tmpfs.f_frsize
            files += (tmpfs.f_files - tmpfs.f_ffree) * _BYTES_A_FILE
        size = self._accounts.size(pids)
        if size.memory + files > self._limits.memory:
            size = self._accounts.size(pids, exact=True)
        threads = size.threads
        if isinstance(self._scratch, int):
            threads -= 1  # The sandbox's init is ours.
        return size.memory + files, threads


def exceeds(folder: Path, limit: float) -> bool:
    return folder_size(folder, limit) > limit


def folder_size(folder: Path, enough: float = float("inf")) -> int:
    """The space that its files take, following no link. Counting stops once past `enough`."""
    size = 0
    pending = [str(folder)]
    while pending and size <= enough:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    size += max(entry.stat(follow_symlinks=False).st_blocks * 512, _BYTES_A_FILE)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                if size > enough:
                    break
    return size
