"""A running bot."""

import select
import signal
import threading
import time
from contextlib import suppress

from referee.domain.result import Cause, FaultKind
from referee.sandbox.confinement import Confinement
from referee.sandbox.launch import Ending, SandboxError, Usage

CLEAN_EXIT = Ending(FaultKind.CRASH, "exited with status 0", Cause.FINISHED)
_STOPPED = Ending(FaultKind.CRASH, "was stopped by the referee")
_STACK_SECONDS = 0.25
_GATHER_SECONDS = 0.005
"""Output is left to gather for this long, so that a flood of small writes costs us little."""


class Process:
    """A bot's process with all its children. Any thread may call it.

    A thread of its own drains its output, holds it to its limits and frees it when it ends.
    """

    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._lock = threading.Lock()
        self._usage = Usage(0.0, 0.0, 0)
        self._outcome: Ending | SandboxError | None = None
        self._freed = False
        try:
            threading.Thread(target=self._watch, name="croupier-watch", daemon=True).start()
        except RuntimeError as error:
            confinement.free()
            raise SandboxError(f"Could not start a bot: {error}") from error

    def usage(self, *, times_only: bool = False) -> Usage:
        """Once it has ended, the times stand still and the memory is 0.

        With `times_only`, which is far quicker, the memory is as it was last read.
        """
        with self._lock:
            if not self._freed:
                self._read_usage(times_only)
            return self._usage

    def awaits_input(self) -> bool:
        """Whether it does nothing but wait for something to read."""
        with self._lock, suppress(OSError):
            return not self._freed and self._confinement.tree.awaits_input()
        return False

    def footprint(self) -> tuple[int, ...]:
        """How many processes it has, and then what its scratch folder holds. Empty once ended."""
        with self._lock, suppress(OSError):
            return () if self._freed else self._confinement.tree.footprint()
        return ()

    def open_pipes(self, pid: int, stdin: int, stdout: int) -> tuple[int, int] | None:
        """Ends of our own for two descriptors of one of its processes, by the id that it has there.

        None unless both are pipes, and the system allows it.
        """
        with self._lock, suppress(OSError):
            return None if self._freed else self._confinement.open_pipes(pid, stdin, stdout)
        return None

    def ending(self) -> Ending | None:
        """How it ended, or None while it runs. Raises SandboxError if the host ended it."""
        with self._lock:
            self._look_for_end()
            if isinstance(self._outcome, SandboxError):
                raise self._outcome
            return self._outcome

    def wait(self, seconds: float) -> Ending | None:
        """`ending`, given some time: a dying bot's connection closes just before it has ended."""
        deadline = time.monotonic() + seconds
        pause = 0.001
        while (ending := self.ending()) is None and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause = min(1.5 * pause, 0.02)
        return ending

    def take_output(self) -> bytes:
        """What it has written since the last call."""
        return self._confinement.output.take()

    def take_latest(self) -> bytes:
        """The last few kilobytes that it has written since the last call of this method."""
        return self._confinement.output.take_latest()

    def tail(self) -> bytes:
        """The last few kilobytes that it wrote, even past the limit on output."""
        return self._confinement.output.tail()

    def log(self, text: bytes) -> None:
        """Adds to its output, as if it had written this."""
        self._confinement.output.add(text)

    def begin_output_afresh(self) -> None:
        self._confinement.output.begin_afresh()

    def signal(self, number: int) -> bool:
        """False if it has ended."""
        with self._lock:
            if not self._freed:
                self._confinement.signal(number)
            return not self._freed

    def ask_where(self) -> None:
        """Has a bot on the SDK write its stack. Other programs ignore the signal."""
        before = self.tail()
        if not self.signal(signal.SIGURG):
            return
        deadline, seen = time.monotonic() + _STACK_SECONDS, before
        while time.monotonic() < deadline:
            time.sleep(_GATHER_SECONDS)
            earlier, seen = seen, self.tail()
            if before != earlier == seen:
                return

    def kill(self) -> None:
        """Ends the whole tree and frees all that it held. Its output can still be taken."""
        with self._lock:
            self._look_for_end()
            self._end(_STOPPED)

    def _read_usage(self, times_only: bool) -> None:
        tree = self._confinement.tree
        # If we are out of descriptors, the last reading stands.
        with suppress(OSError):
            self._usage = Usage(*tree.times(), self._usage.memory if times_only else tree.memory())

    def _look_for_end(self) -> None:
        if self._freed:
            return
        status = self._confinement.leader.poll()
        try:
            if ending := self._confinement.tree.killed_for_memory():
                self._end(ending)
            elif status is not None and status < 0 and self._confinement.isolated:
                # Our child is bubblewrap's outer process, which is out of the bot's reach.
                raise SandboxError(f"A bot's sandbox was killed from outside, by signal {-status}.")
            elif status is not None:
                self._end(ending_of(status))
        except (SandboxError, OSError) as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, SandboxError):
            error = SandboxError(f"Could not keep watch on a bot: {error}")
        self._end(error)

    def _end(self, outcome: Ending | SandboxError) -> None:
        if self._freed:
            return
        self._read_usage(times_only=True)
        self._usage = self._usage._replace(memory=0)
        self._outcome = outcome
        self._freed = True
        self._confinement.free()

    def _watch(self) -> None:
        output, tree = self._confinement.output, self._confinement.tree
        pipe = select.poll()
        pipe.register(output.pipe, select.POLLIN)
        due = time.monotonic() + tree.pause
        while not self._freed:
            left = max(due - time.monotonic(), 0)
            if output.ended:
                time.sleep(left)
            elif pipe.poll(left * 1000):
                output.drain()
                time.sleep(_GATHER_SECONDS)
            if time.monotonic() >= due:
                self._enforce()
                due = time.monotonic() + tree.pause

    def _enforce(self) -> None:
        with self._lock:
            self._look_for_end()
            try:
                if not self._freed and (excess := self._confinement.tree.excess()):
                    self._end(excess)
            except Exception as error:  # A bot must not run on unwatched, whatever went wrong.
                self._fail(error)


def ending_of(status: int) -> Ending:
    # Bubblewrap, like a shell that wraps a bot, reports a signal as 128 and its number.
    with suppress(ValueError):
        killer = signal.Signals(-status if status < 0 else status - 128)
        cause = Cause.BAD_ADDRESS if killer in (signal.SIGSEGV, signal.SIGBUS) else None
        return Ending(FaultKind.CRASH, f"killed by {killer.name}", cause)
    if status < 0:
        status = 128 - status
    return (
        Ending(FaultKind.CRASH, f"exited with status {status}", Cause.EXITED)
        if status
        else CLEAN_EXIT
    )
