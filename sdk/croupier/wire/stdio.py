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
from functools import partial
from itertools import count
from time import monotonic
from typing import Any, ClassVar, NoReturn, Self

from croupier.bot import Outcome
from croupier.game.text_actions import compact_json
from croupier.games.registry import find_view
from croupier.view import Action, View
from croupier.wire.client import run
from croupier.wire.stdio_lines import TurnLines
from croupier.wire.stdio_tags import TaggedAnswers
from croupier.wire.tables import LooksAhead
from croupier.wire.waiting_referee import find_referee

_LOOK_EVERY = 0.02
_LONGEST_LINE = 2**19
"""Room for the longest action and note, with every character escaped."""
_SLOW_START = 3.0
_LONGEST_GRACE = 2.0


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
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._unsent = memoryview(b"")
        self._nudged = False
        self._skipping = False
        """Whether the rest of a line that was too long is still coming."""
        self.unfinished = b""
        """What it has written since its last line end."""

    def send(self, line: bytes) -> None:
        """What it wrote before this is no answer, and goes to the log."""
        if self.unfinished or self._poll.poll(0):
            self.log_output()
        self._unsent, self._nudged = memoryview(line), False
        self._write()

    def lines(self, seconds: float) -> list[bytes]:
        """The whole lines that come within so long."""
        if self._unsent:
            self._poll.register(self._input, select.POLLOUT)
            ready = [event for event in self._poll.poll(1000 * seconds) if event[0] == self._output]
            self._poll.unregister(self._input)
            self._write()
        else:
            ready = self._poll.poll(1000 * seconds)
        if ready:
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
        try:
            written = os.write(self._input, self._unsent)
        except BlockingIOError:
            return
        self._unsent = self._unsent[written:]

    def _read(self) -> bytes:
        try:
            data = os.read(self._output, 2**16)
        except BlockingIOError:
            return b""
        if not data:
            self._poll = select.poll()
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


class Bridge(LooksAhead):
    child: ClassVar[Child]
    _actions: ClassVar[dict[str, Action]] = {}
    """All of the game's, by name, where it lists them."""
    _bare: ClassVar[dict[bytes, int]] = {}
    """The same, by the line that nearly every bot gives for each."""
    _tables: ClassVar[Iterator[int]] = count(1)
    _ended: ClassVar[list[dict[str, Any]]] = []
    _tagged: ClassVar[TaggedAnswers]
    _table = 0
    _is_asked = False
    """Whether its turn has been written already, along with others."""

    @classmethod
    def setup(cls) -> None:
        """Waits until the bot first reads, so that its start is not charged to its moves."""
        faulthandler.unregister(signal.SIGURG)  # Our stack says nothing of where the bot is.
        cls._actions = {action.name: action for action in find_view(cls.game)[1]}
        cls._bare = {name.encode(): action for name, action in cls._actions.items()}
        cls._tagged = TaggedAnswers(partial(cls.child.lines, _LOOK_EVERY), _log)
        late = monotonic() + _SLOW_START
        while not cls.child.wants_input():
            for line in cls.child.lines(_LOOK_EVERY / 2):
                _log(line)
            if monotonic() > late:
                _note("still waiting for the bot to read its standard input.")
                late = float("inf")

    @classmethod
    def see_ahead(cls, bots: Sequence[Self], views: Sequence[View]) -> None:
        # Each turn gets a share, so that a bot which spends what it is told of is safe.
        left = views[0].time_left
        share, lines = min(left, left / len(views) + views[0].per_move / 2), []
        for bot, view in zip(bots, views, strict=True):
            bot._is_asked = True
            lines.append(bot._line(view, share))
        cls._tagged.expect(bot._tag for bot in bots)
        cls.child.send(b"".join(lines))

    def act(self, view: View) -> int | str:
        if self._is_asked:
            self._is_asked = False
            return self._tagged_answer(view)
        self.child.send(self._line(view, view.time_left))
        if view.legal is None:
            return self._text_answer(view)
        lines = self.child.lines(_LOOK_EVERY)
        if len(lines) == 1 and (action := self._bare.get(lines[0], -1)) in view.legal:
            return action
        return self._answer(view, lines)

    def on_end(self, view: View, outcome: Outcome) -> None:
        # This waits for the next turn, so that every line that a bot gets is a question.
        if self._table:
            self._ended.append({"table": self._table, "seat": view.seat, **outcome._asdict()})

    def _line(self, view: View, time_left: float) -> bytes:
        if not self._table:
            self._table = next(self._tables)
            self._tag = b"@%d" % self._table
            facts = {"game": self.game, "params": self.params, "table": self._table}
            self._lines = TurnLines(view, facts)
        line = self._lines.line(view, time_left, self._ended)
        self._ended.clear()
        return line

    def _untagged(self, line: bytes) -> bytes:
        """Without this table's tag. A bot that gives one gets its turns together from now on."""
        tag, _, answer = line.partition(b" ")
        if tag != self._tag:
            return line
        type(self).sees_ahead = True
        return answer

    def _tagged_answer(self, view: View) -> int | str:
        late = None
        while (line := self._tagged.take(self._tag)) is None:
            late = late or monotonic() + min(view.time_left / 2, _SLOW_START)
            if monotonic() > late and self.child.wants_input():
                _note(f'no line has begun with "@{self._table} ". Tag and flush every answer.')
                late = float("inf")
        if view.legal is not None and (action := self._bare.get(line, -1)) in view.legal:
            return action
        words, note = _opened(line)
        if note:
            view.note(note)
        meant = None if view.legal is None else _meant(words, view)
        return words if meant is None else meant

    def _text_answer(self, view: View) -> str:
        """The first line, whatever it holds."""
        late = monotonic() + min(view.time_left / 2, _SLOW_START)
        while not (lines := self.child.lines(_LOOK_EVERY)):
            if monotonic() > late and self.child.wants_input():
                _note_missing_answer(self.child)
                late = float("inf")
        for later in lines[1:]:
            _log(later)
        action, note = _opened(self._untagged(lines[0]))
        if note:
            view.note(note)
        return action

    def _answer(self, view: View, lines: list[bytes]) -> int | str:
        """The first line that is a legal action. Failing that, the last before the bot gave up."""
        child, wrong = self.child, None
        # A bot may think on one thread and read on another, so reading proves nothing at once.
        grace = min(view.time_left / 4, _LONGEST_GRACE)
        reading_since, warned = float("inf"), False
        while True:
            reading = monotonic() - reading_since
            lines = lines or child.lines(_LOOK_EVERY)
            for at, line in enumerate(lines):
                words, note = _opened(self._untagged(line))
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
                lines = []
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
