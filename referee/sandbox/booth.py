"""A sandbox that stands while one run of a program follows another in it.

Setting one up costs as much as starting Python. It is used again only if the last run has left
no process and no file. A shell in it starts each run, on commands that we write to its stdin.
"""

import os
import select
import shutil
import signal
import tempfile
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from time import monotonic, sleep

from referee.config.settings import Limits
from referee.sandbox.launch import Ending, Launch, Usage
from referee.sandbox.process import Process, ending_of
from referee.sandbox.sandbox import Sandbox
from referee.sandbox.script import run_script
from referee.sandbox.temp_folder import TempFolder

_SET_UP = b"trap 'kill -9 $! 2>/dev/null' WINCH; echo ready\n"
"""The signal reaches every process in the sandbox, and the others ignore it."""
_RUN = b"( %b ) >&2 & wait $! 2>/dev/null; echo $?; wait 2>/dev/null; echo ready\n"
_SWEEP = (
    b'find "$TMPDIR" -xdev -mindepth 1 ! -type l -delete 2>/dev/null;'
    b" find . -xdev -mindepth 1 -cnewer %b -delete 2>/dev/null; echo ready\n"
)
"""Logs are often left in the working folder. If one of its own files has changed, the overlay is
left with a mark, so the footprint shows it."""
_TO_SETTLE = 0.1
_MOST_IDLE = 24


class Booth:
    """It is for one thread at a time."""

    def __init__(self, sandbox: Sandbox, launch: Launch, limits: Limits) -> None:
        """Every run has the folders of this `launch`."""
        self.seen: set[Hashable] = set()
        self._is_isolated = sandbox.isolated
        # Its path must hold nothing that a program would split at, or that a shell would read.
        base = tempfile.gettempdir()
        is_plain = base.isascii() and base.replace("/", "").replace("-", "").isalnum()
        self._home, self._runs = TempFolder(base=base if is_plain else "/tmp"), count(1)
        pipes = self._home.path / "commands", self._home.path / "news"
        for path in pipes:
            os.mkfifo(path)
        self._began = self._home.path / "began"
        self._began.touch()
        self._commands = pipes[0].open("r+b", buffering=0)
        self._news = os.open(pipes[1], os.O_RDONLY | os.O_NONBLOCK)
        self._poll, self._heard = select.poll(), b""
        self._poll.register(self._news, select.POLLIN)
        self._clean: tuple[int, ...] | None = None
        self._before = Usage(0.0, 0.0, 0)
        readable = (*launch.readable, self._home.path)
        shell = replace(launch, argv=("/bin/sh", "-s"), env={}, readable=readable, pipes=pipes)
        try:
            more = limits.model_copy(update={"processes": limits.processes + 1})
            self.process: Process = sandbox.start(shell, more)
        except BaseException:
            self._free()
            raise
        self._commands.write(_SET_UP)
        self.folder = self._next_folder()
        """For this run's pipes. It is shown read-only."""

    def start(self, launch: Launch) -> None:
        while self._clean is None and not self.process.ending():
            self._clean = self.process.footprint() if self._hear(b"ready\n", 1.0) else None
        self._heard, self._before = b"", self.process.usage(times_only=True)
        self.process.begin_output_afresh()
        self._commands.write(_RUN % run_script(launch))

    def times(self) -> tuple[float, float]:
        """This run's seconds on a CPU, and those spent waiting for one."""
        cpu, waited, _ = self.process.usage(times_only=True)
        return cpu - self._before.cpu, waited - self._before.waited

    def wait(self, seconds: float) -> Ending | None:
        """How this run ended, if it does so in that time."""
        status = self._heard.partition(b"\n")[0] if self._hear(b"\n", seconds) else b""
        # A run that passes a limit takes the whole sandbox with it.
        ending = self.process.wait(0 if status or not self._is_deaf() else seconds)
        return ending or (ending_of(int(status)) if status.isdigit() and len(status) < 4 else None)

    def clear(self) -> bool:
        """Ends the run, and says whether another may follow."""
        if not (self._is_isolated and self._clean) or self.process.ending():
            return False
        if not self._hear(b"\n", 0):
            self.process.signal(signal.SIGWINCH)
        if not self._hear(b"ready\n", _TO_SETTLE):
            return False
        deadline = monotonic() + _TO_SETTLE
        # The run's children may be about to end, now that it has.
        while (left := self.process.footprint())[:1] != self._clean[:1] and monotonic() < deadline:
            sleep(0.002)
        if left[:1] == self._clean[:1] and left != self._clean:
            self._heard = b""
            self._commands.write(_SWEEP % bytes(self._began))
            left = self.process.footprint() if self._hear(b"ready\n", 1.0) else ()
        shutil.rmtree(self.folder)
        self.folder = self._next_folder()
        return left == self._clean

    def close(self) -> None:
        self.process.kill()
        self._free()

    def _next_folder(self) -> Path:
        (folder := self._home.path / str(next(self._runs))).mkdir()
        return folder

    def _is_deaf(self) -> bool:
        return any(event & select.POLLHUP for _, event in self._poll.poll(0))

    def _hear(self, words: bytes, seconds: float) -> bool:
        deadline = monotonic() + seconds
        while words not in self._heard and len(self._heard) < 100:
            if not self._poll.poll(1000 * max(deadline - monotonic(), 0)):
                break
            with suppress(BlockingIOError):
                if not (more := os.read(self._news, 100)):
                    break
                self._heard += more
        return words in self._heard

    def _free(self) -> None:
        self._commands.close()
        os.close(self._news)
        self._home.remove()


class Booths:
    """Those of one worker. Any thread may call it."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._lock = threading.Lock()
        self._idle: dict[Booth, Hashable] | None = {}
        """The longest idle first, each with what it is for. None once closed."""

    @contextmanager
    def booth(
        self, launch: Launch, limits: Limits, kind: Hashable = None, secret: Hashable = None
    ) -> Iterator[Booth]:
        """One that has had only runs of this `kind`, and none that was told this `secret`."""
        key = launch.folder, launch.readable, kind
        with self._lock:
            idle = self._idle or {}
            booth = next((b for b in idle if idle[b] == key and secret not in b.seen), None)
            if booth:
                del idle[booth]
        if booth and booth.process.ending():
            booth.close()
            booth = None
        booth = booth or Booth(self.sandbox, launch, limits)
        booth.seen |= {secret} - {None}
        surplus = [booth]
        try:
            yield booth
            if booth.clear():
                with self._lock:
                    if (kept := self._idle) is not None:
                        kept[booth] = key
                        surplus = list(kept)[:-_MOST_IDLE]
                        self._idle = {each: kept[each] for each in list(kept)[-_MOST_IDLE:]}
        finally:
            for each in surplus:
                each.close()

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle or {}, None
        for booth in idle:
            booth.close()
