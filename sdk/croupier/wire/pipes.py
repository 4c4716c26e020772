"""Our ends of a bot's stdin and stdout. No call blocks."""

import fcntl
import os
import sys
import termios
from contextlib import suppress
from pathlib import Path

_USUAL, _LARGE = 2**16, 2**18


class Pipes:
    """They are named pipes, so that a shell in the sandbox can open them.

    We open both ends of each. That shows what the bot has yet to read, and neither pipe ever
    breaks or ends: a bot's exit is noticed from its process.
    """

    def __init__(self, folder: Path) -> None:
        self.paths = folder / "stdin", folder / "stdout"
        for path in self.paths:
            os.mkfifo(path)
        self.stdin, self.stdout = (path.open("r+b", buffering=0) for path in self.paths)
        for pipe in self.stdin, self.stdout:
            os.set_blocking(pipe.fileno(), False)
        self.unsent, self._size = memoryview(b""), _USUAL

    def write(self, data: bytes) -> bool:
        """Writes what fits of the data, or with none, of the last. False if nothing was written."""
        unsent = memoryview(data) if data else self.unsent
        if len(data) > self._size and sys.platform == "linux":
            # Or the bot would run dry between two writes. The kernel rations large pipes.
            self._size = sys.maxsize
            with suppress(OSError):
                fcntl.fcntl(self.stdin, fcntl.F_SETPIPE_SZ, _LARGE)
        written = (self.stdin.write(unsent) or 0) if unsent else 0
        self.unsent = unsent[written:]
        return written > 0

    def read(self) -> bytes:
        return self.stdout.read(2**16) or b""

    def has_read_all(self) -> bool:
        return not (self.unsent or any(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4))))

    def close(self) -> None:
        self.stdin.close()
        self.stdout.close()
