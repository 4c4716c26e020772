"""Plays for a bot that reads a line of JSON and writes a line back; see docs/protocol.md.

Run as `python -m croupier.bridge COMMAND...`. To the referee it is a bot like any other.
"""

import faulthandler
import fcntl
import json
import os
import select
import signal
import subprocess
import sys
import termios
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from time import monotonic
from typing import Any, ClassVar, NoReturn

from croupier.bot import Bot, Outcome
from croupier.game.text_actions import compact_json
from croupier.games.registry import find_view
from croupier.view import Action, View
from croupier.wire.client import run
from croupier.wire.waiting_referee import find_referee

_LOOK_EVERY = 0.02
_LONGEST_LINE = 2**19
"""Room for the longest action and note, with every character escaped."""
_SLOW_START = 3.0
_LONGEST_GRACE = 2.0
_ALSO_END_LINES = "\x85\u2028\u2029"
"""For Java's Scanner, among others."""


class Child:
    """The bot's own process. When it ends, this one ends in the same way."""

    def __init__(self, argv: Sequence[str]) -> None:
        # Our copy of the reading end is how we see what the bot has yet to read.
        self._unread, self._input = os.pipe()
        self._output, printed = os.pipe()
        env = {
            k: v for k, v in os.environ.items() if k not in ("CROUPIER_ADDRESS", "CROUPIER_TOKEN")
        }
        try:
            self._process = subprocess.Popen(argv, stdin=self._unread, stdout=printed, env=env)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            _note(f"cannot run {argv[0]}: {'there is no such program' if missing else error}")
            sys.exit(127)
        os.close(printed)
        os.set_blocking(self._input, False)
        os.set_blocking(self._output, False)
        self._sources = [self._output]
        self._unsent = b""
        self._nudged = False
        self._skipping = False
        """Whether the rest of a line that was too long is still coming."""
        self.unfinished = b""
        """What it has written since its last line end."""

    def send(self, line: bytes) -> None:
        """What it wrote before this is no answer, and goes to the log."""
        self.log_output()
        self._unsent, self._nudged = line, False
        self._write()

    def lines(self, seconds: float) -> list[bytes]:
        """The whole lines that come within so long."""
        sinks = [self._input] if self._unsent else []
        readable, writable, _ = select.select(self._sources, sinks, [], seconds)
        if writable:
            self._write()
        if readable:
            *lines, self.unfinished = (self.unfinished + self._read()).split(b"\n")
            if len(self.unfinished) > _LONGEST_LINE:
                lines, self.unfinished, self._skipping = [*lines, self.unfinished], b"", True
            return lines
        if self._process.poll() is not None:
            self._follow()
        return []

    def wants_input(self) -> bool:
        """Whether it has read all that it was sent, and come back for more. Ask until it has.

        A space is put in its way, which is harmless in front of JSON. This shows when a bot has
        started, or has finished a turn, without its having to say so.
        """
        if self._unsent or any(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4))):
            return False
        if self._nudged:
            return True
        self._nudged = bool(os.write(self._input, b" "))
        return False

    def log_output(self) -> None:
        if written := self.unfinished + self._read():
            _log(written.removesuffix(b"\n"))
        self.unfinished = b""

    def close(self) -> None:
        os.close(self._input)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()

    def _write(self) -> None:
        with suppress(BlockingIOError):
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]

    def _read(self) -> bytes:
        try:
            data = os.read(self._output, 2**16)
        except BlockingIOError:
            return b""
        if not data:
            self._sources = []
        if self._skipping:
            _, line_end, data = data.partition(b"\n")
            self._skipping = not line_end
        return data

    def _follow(self) -> NoReturn:
        self.log_output()
        status = self._process.returncode
        if status == 0:
            _note("the bot ended. It must go on reading lines until its input is closed.")
        # As a shell would report a signal, which the referee understands.
        os._exit(status if status >= 0 else 128 - status)


class Bridge(Bot):
    child: ClassVar[Child]
    _actions: ClassVar[dict[str, Action]] = {}
    """All of the game's, by name, where it lists them."""
    _tables: ClassVar[Iterator[int]] = count(1)
    _ended: ClassVar[list[dict[str, Any]]] = []
    _table = 0

    @classmethod
    def setup(cls) -> None:
        """Waits until the bot first reads, so that its start is not charged to its moves."""
        faulthandler.unregister(signal.SIGURG)  # Our stack says nothing of where the bot is.
        cls._actions = {action.name: action for action in find_view(cls.game)[1]}
        late = monotonic() + _SLOW_START
        while not cls.child.wants_input():
            for line in cls.child.lines(_LOOK_EVERY / 2):
                _log(line)
            if monotonic() > late:
                _note("still waiting for the bot to read its standard input.")
                late = float("inf")

    def act(self, view: View) -> int | str:
        self._table = self._table or next(self._tables)
        self.child.send(self._line(view))
        self._ended.clear()
        return self._text_answer(view) if view.legal is None else self._answer(view)

    def on_end(self, view: View, outcome: Outcome) -> None:
        # This waits for the next turn, so that every line that a bot gets is a question.
        if self._table:
            self._ended.append({"table": self._table, "seat": view.seat, **outcome._asdict()})

    def _line(self, view: View) -> bytes:
        turn = view.to_json() | {
            "game": self.game,
            "options": view.options,
            "params": self.params,
            "table": self._table,
            "seed": view._seed,
            "random": view.rng.getrandbits(31),
            "time_left": round(min(view.time_left, 1e9), 4),
            "per_move": view.per_move,
            "ended": self._ended,
        }
        text = compact_json(turn)
        if not text.isascii():
            for letter in _ALSO_END_LINES:
                text = text.replace(letter, f"\\u{ord(letter):04x}")
        return f"{text}\n".encode(errors="replace")

    def _text_answer(self, view: View) -> str:
        """The first line, whatever it holds."""
        late = monotonic() + min(view.time_left / 2, _SLOW_START)
        while not (lines := self.child.lines(_LOOK_EVERY)):
            if monotonic() > late and self.child.wants_input():
                _note_missing_answer(self.child)
                late = float("inf")
        for later in lines[1:]:
            _log(later)
        action, note = _opened(lines[0])
        if note:
            view.note(note)
        return action

    def _answer(self, view: View) -> int | str:
        """The first line that is a legal action. Failing that, the last before the bot gave up."""
        child, wrong = self.child, None
        # A bot may think on one thread and read on another, so reading proves nothing at once.
        grace = min(view.time_left / 4, _LONGEST_GRACE)
        reading_since, warned = float("inf"), False
        while True:
            reading = monotonic() - reading_since
            lines = child.lines(_LOOK_EVERY)
            for at, line in enumerate(lines):
                words, note = _opened(line)
                if (action := _meant(words, view)) is not None:
                    for later in lines[at + 1 :]:
                        _log(later)
                    if note:
                        view.note(note)
                    return action
                _log(line)
                if wrong not in self._actions or words in self._actions:
                    wrong = words
            if lines:
                continue
            if wrong in self._actions and reading > 0:
                return self._actions[wrong]
            if reading > grace and wrong is not None:
                _note(
                    f'expected one of the names in "legal", but the last line was {wrong!r:.200}.'
                )
                return wrong
            if reading > grace and not warned:
                _note_missing_answer(child)
                warned = True
            if reading < 0 and child.wants_input():
                reading_since = monotonic()


def _opened(line: bytes) -> tuple[str, object]:
    """The action in a line, as text, and its note if it has one."""
    words = line.decode(errors="replace").replace("\ufeff", "").strip()
    if words.startswith("{"):
        with suppress(ValueError, RecursionError):
            reply = json.loads(words)
            if reply.keys() - {"note"} == {"action"}:
                action = reply["action"]
                return action if isinstance(action, str) else compact_json(action), reply.get(
                    "note"
                )
    return words, None


def _note_missing_answer(child: Child) -> None:
    lacks = "End it with a newline" if child.unfinished else "Flush stdout after it"
    _note(f"the bot is reading again, but no answer has come. {lacks}.")


def _meant(reply: str, view: View) -> Action | None:
    if (action := view.find(reply)) is not None:
        return action
    if reply.startswith('"'):
        with suppress(ValueError):
            return view.find(json.loads(reply))
    return next((action for action in view.legal if action.name.strip() == reply), None)


def _log(line: bytes) -> None:
    with suppress(OSError):
        os.write(2, line + b"\n")


def _note(text: str) -> None:
    _log(f"[croupier: {text}]".encode(errors="replace"))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("Give the bot's command: python -m croupier.bridge COMMAND...")
    if not find_referee():
        sys.exit("No referee is waiting. First run: croupier play GAME --wait")
    Bridge.child = Child(sys.argv[1:])
    try:
        run(Bridge)
    finally:
        Bridge.child.close()
