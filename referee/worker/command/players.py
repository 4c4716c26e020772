"""What sits behind a seat's pipes: a bot's process, or a stand-in that repeats a recording."""

import fcntl
import json
import os
import termios
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from referee.bots.build import Built
from referee.domain.program import Program
from referee.sandbox.booth import Booth, Booths
from referee.sandbox.launch import Ending
from referee.worker.connection import Launcher

CHUNK = 2**16


class Player:
    """We write to `stdin` and read from `stdout`. The defaults are for one that is no process."""

    def __init__(self, stdin: int, stdout: int) -> None:
        self.stdin: int | None = stdin
        self.stdout = stdout
        os.set_blocking(stdin, False)
        os.set_blocking(stdout, False)

    def times(self) -> tuple[float, float]:
        """Its seconds on a CPU so far, and those spent waiting for one."""
        return 0.0, 0.0

    def awaits_input(self) -> bool:
        return True

    def ending(self, seconds: float = 0.0) -> Ending | None:
        """How it ended, if it does so in that time."""
        return None

    def take_printed(self) -> bytes:
        """The end of what it has written to stderr since the last call."""
        return b""

    def has_unread_output(self) -> bool:
        return any(fcntl.ioctl(self.stdout, termios.FIONREAD, bytes(4)))

    def close_input(self) -> None:
        if self.stdin is not None:
            os.close(self.stdin)
            self.stdin = None

    def close(self) -> None:
        self.close_input()
        os.close(self.stdout)


class NamedPipes(Player):
    """For a program that opens `paths` as its stdin and stdout."""

    def __init__(self, folder: Path) -> None:
        self.paths = folder / "stdin", folder / "stdout"
        for path in self.paths:
            os.mkfifo(path)
        # Open for reading too, a pipe takes what we write whether or not the bot is there.
        stdin = os.open(self.paths[0], os.O_RDWR)
        super().__init__(stdin, os.open(self.paths[1], os.O_RDONLY | os.O_NONBLOCK))

    def has_unread_input(self) -> bool:
        return self.stdin is not None and any(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)))


class BotPlayer(NamedPipes):
    """A fresh process of a bot, in a sandbox of its own."""

    def __init__(self, booth: Booth, built: Built, program: Program, env: dict[str, str]) -> None:
        super().__init__(booth.folder)
        self.booth, self.built, self.process = booth, built, booth.process
        self.started_at = monotonic()
        words = {name: _spelled(value) for name, value in program.params.items()}
        argv = tuple(_filled(word, words) for word in built.launch.argv)
        params = {name: word for name, word in words.items() if name.isidentifier()}
        env = {**params, **built.launch.env, **env, "CROUPIER_PARAMS": json.dumps(program.params)}
        booth.start(replace(built.launch, argv=argv, env=env, pipes=self.paths))

    def times(self) -> tuple[float, float]:
        return self.booth.times()

    def awaits_input(self) -> bool:
        return self.process.awaits_input()

    def ending(self, seconds: float = 0.0) -> Ending | None:
        return self.booth.wait(seconds)

    def take_printed(self) -> bytes:
        return self.process.take_latest()

    def take_log(self) -> bytes:
        """What it has written since the last call. The second part is a line not yet ended."""
        return self.process.take_output() + self.process.take_output()


@contextmanager
def seated(
    launcher: Launcher, booths: Booths, program: Program, built: Built, seed: int, set_id: int
) -> Iterator[BotPlayer]:
    """No sandbox sees a seed twice, nor two seats of a match."""
    env = {"CROUPIER_SEED": str(seed), **launcher.secrets.env_of(program)}
    with (
        booths.booth(built.launch, launcher.limits, built.stamp, set_id) as booth,
        closing(BotPlayer(booth, built, program, env)) as bot,
    ):
        yield bot


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _filled(word: str, params: Mapping[str, str]) -> str:
    for name, value in params.items():
        word = word.replace(f"{{{name}}}", value)
    return word


class Cue(NamedTuple):
    """A turn of a recording."""

    input: bytes
    output: bytes
    seconds: float = 0.0
    closed: bool = False


class StandIn(Player):
    """Gives each answer once it has been told as many lines as the bot had been."""

    def __init__(self, cues: Sequence[Cue], then_hangs_up: bool = True) -> None:
        (self._told, stdin), (stdout, self._says) = os.pipe(), os.pipe()
        super().__init__(stdin, stdout)
        self._closed = threading.Event()
        self._is_pausing = False
        threading.Thread(
            target=self._play, args=(cues, then_hangs_up), name="croupier-stand-in", daemon=True
        ).start()

    def awaits_input(self) -> bool:
        return not self._is_pausing

    def close(self) -> None:
        self._closed.set()
        super().close()

    def _play(self, cues: Sequence[Cue], then_hangs_up: bool) -> None:
        due = 0
        with os.fdopen(self._told, "rb", 0) as told:
            with suppress(BrokenPipeError), os.fdopen(self._says, "wb") as says:
                for cue in cues:
                    due += cue.input.count(b"\n")
                    awaits_end = cue.closed and not cue.input
                    while (due > 0 or awaits_end) and (data := told.read(CHUNK)):
                        due -= data.count(b"\n")
                    self._is_pausing = True
                    self._closed.wait(cue.seconds)
                    self._is_pausing = False
                    says.write(cue.output)
                    says.flush()
                while not then_hangs_up and told.read(CHUNK):
                    pass
            while told.read(CHUNK):
                pass
