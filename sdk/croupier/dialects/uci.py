"""The dialect of a chess engine; see docs/reference/engines.md.

Each turn is a text turn, whose observation is what follows `position` and whose answer is the move.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from croupier.dialects.dialect import Dialect, ProtocolError
from croupier.dialects.uci_options import UciOption, UciOptions
from croupier.v1 import referee_pb2 as pb

_MOST_OUTPUT = 64 * 2**20
"""In answer to one command. The deepest search of every move writes about a third as much."""
_LONGEST_LINE = 2**16
_KEPT_FOR_THE_LOG = 1000
_ANSWERS = {
    b"uci": re.compile(rb"\n[ \t]*uciok\b"),
    b"isready": re.compile(rb"\n[ \t]*readyok\b"),
    b"go": re.compile(rb"\n[ \t]*bestmove\b[ \t]*(\S*)"),
}
_FIGURE = re.compile(rb"\s(depth|nodes|cp|mate)\s+([-+]?[0-9]{1,15})\b")
_KEYS = {b"depth": "depth", b"nodes": "nodes", b"cp": "score", b"mate": "mate"}
_NOT_THE_MAIN_LINE = re.compile(rb"string|multipv\s+(?!1\b)")


class UciDialect(Dialect):
    """It plays one game at a time, and sets the options afresh between games."""

    prepares = True

    def __init__(self, view: object, actions: object, log: Callable[[bytes], None]) -> None:
        """`log` adds to the bot's log. An engine needs nothing else of the game."""
        self.options = UciOptions()
        self._log = log
        self._params: Mapping[str, Any] = {}
        self._is_960 = self._is_ready = False
        self._set: dict[UciOption, str] = {}
        """The options that it has been given."""
        self._refusal: ProtocolError | None = None
        self._unfinished = b"\n"
        """The end of the last whole line, and what has come since."""
        self._turns = pb.Turns()
        self._info = b""
        self._asked: bytes
        """The command that it has yet to answer, if any."""
        self._is_unsent: bool
        self._recent: bytes
        self._ask(b"uci")

    def send(self, message: pb.PlayResponse) -> bool:
        if message.HasField("welcome"):
            self._params = json.loads(message.welcome.params_json)
            self._is_960 = json.loads(message.welcome.options_json)["chess960"]
            self._ask(b"isready", self._setting(self._params))
            return True
        turns = self._turns = message.turns
        if self.is_ahead:
            self.is_ahead = False
            return True
        if turns.replay or not turns.tables:  # It needs to hear of neither.
            self._asked = b""
            return False
        if turns.starts:
            own = turns.starts[0].params_json
            settings = self._setting(json.loads(own) if own else self._params)
            self._ask(b"isready", settings + b"ucinewgame\n")
            self.is_preparing = True
        else:
            self._ask(b"go")
        return True

    def data_to_send(self, time_left: float) -> bytes:
        if not self._is_unsent:
            return b""
        self._is_unsent = False
        if self._asked != b"go":
            return self._before + self._asked + b"\n"
        return self._go(self._turns.observations[0], time_left)

    def question(self) -> bytes:
        """What to write for a turn that has no clock and is in no message. `%b` is the position."""
        return self._go(b"%b", 0.0)

    def search_in(self, answer: bytes) -> Mapping[str, int]:
        """What it reported in its whole answer to such a question."""
        self._info = b""
        self._hear_search(answer)
        return self.search

    def go_on_with(self, heard: bytes) -> None:
        """The next message holds the turn of a question, to which only this has come so far."""
        self._ask(b"go")
        self.is_ahead, self._is_unsent, self._info = True, False, b""
        self._hear_search(heard)

    def receive(self, data: bytes, time_left: float, has_read_all: bool) -> list[pb.PlayRequest]:
        if self._refusal:
            raise self._refusal
        if not self._asked:
            self.discard(data)
            turns = self._turns
            return [_answers(turns, "", len(turns.ends))]
        if self._asked != b"go":
            self._read_remarks(lines := self._whole_lines(data))
            if _ANSWERS[self._asked].search(lines):
                return self._go_on()
        elif (move := self._hear_search(data)) is not None:
            return [_answers(self._turns, move)]
        if self._written > _MOST_OUTPUT:
            raise ProtocolError(
                f"it wrote more than 64 MB, and no answer to {self._asked.decode()}"
            )
        if time_left < 0 and self._asked != b"go":
            raise ProtocolError(f"it did not answer {self._asked.decode()} in time")
        return []

    def discard(self, data: bytes, has_exited: bool = False) -> None:
        """An engine's last words often say why it gave up, so those of a search are logged too."""
        if self._asked == b"go":
            data = self._recent + data
        if data:
            self._log(data[-_KEPT_FOR_THE_LOG:])
        self._unfinished = b"\n"

    def _ask(self, command: bytes, before: bytes = b"") -> None:
        self._asked, self._before, self._is_unsent = command, before, True
        self._written, self._recent = 0, b""

    def _go(self, position: bytes, time_left: float) -> bytes:
        self._info = b""
        return b"position %b\ngo %b\n" % (position, self._limits(time_left))

    def _hear_search(self, data: bytes) -> str | None:
        found = _ANSWERS[b"go"].search(lines := self._whole_lines(data))
        self._note_info(lines, found.start() if found else len(lines))
        if not found:
            return None
        figures = _FIGURE.findall(self._info.partition(b" pv ")[0])
        self.search, self._asked = {_KEYS[key]: int(number) for key, number in figures}, b""
        return found[1][:100].decode(errors="replace")

    def _go_on(self) -> list[pb.PlayRequest]:
        """After `uciok` or `readyok`."""
        asked, self._asked = self._asked, b""
        if asked == b"uci":
            return [pb.PlayRequest(hello=pb.Hello())]
        if not self._is_ready:
            self._is_ready = True
            return [pb.PlayRequest(ready=pb.Ready(max_tables=1, params_per_match=True))]
        self.is_preparing = False
        self._ask(b"go")
        return []

    def _whole_lines(self, data: bytes) -> bytes:
        """Those that this completes, each with a line end before it."""
        self._written += len(data)
        self._recent = (self._recent + data)[-_KEPT_FOR_THE_LOG:]
        text = self._unfinished + data
        end = text.rfind(b"\n")
        self._unfinished = text[end : end + _LONGEST_LINE]
        return text[:end]

    def _note_info(self, lines: bytes, end: int) -> None:
        """Keeps the last exact score of the main line. A bound serves until there is one."""
        bound = b""
        while (at := lines.rfind(b" score ", 0, end)) >= 0:
            stop, end = lines.find(b"\n", at), lines.rfind(b"\n", 0, at)
            line = lines[end:stop] if stop >= 0 else lines[end:]
            if not _NOT_THE_MAIN_LINE.search(line):
                if b"bound" not in line:
                    self._info = line
                    return
                bound = bound or line
        if bound and (not self._info or b"bound" in self._info):
            self._info = bound

    def _read_remarks(self, lines: bytes) -> None:
        for line in lines.splitlines():
            if self._asked == b"uci" and self.options.read(line.decode(errors="replace")):
                continue
            if line.strip() not in (b"", b"uciok", b"readyok"):
                self._log(line + b"\n")

    def _setting(self, params: Mapping[str, Any]) -> bytes:
        """The commands that take it from its present options to these."""
        try:
            wanted = self.options.values(params, self._is_960)
        except ValueError as error:
            # The reason quotes the engine, so it cannot be public.
            self._log(f"[croupier: {error}]\n".encode(errors="replace"))
            self._refusal = ProtocolError("it does not have the options that it was to be given")
            return b""
        wanted |= {option: option.default for option in self._set if option not in wanted}
        commands = ""
        for option, value in wanted.items():
            if option.kind == "button":
                commands += f"setoption name {option.name}\n" if value == "true" else ""
            elif value != self._set.get(option, option.default):
                commands += f"setoption name {option.name} value {value}\n"
        self._set = wanted
        return commands.encode()

    def _limits(self, time_left: float) -> bytes:
        limits = self.limits
        if limits.nodes or limits.depth:
            return b"nodes %d" % limits.nodes if limits.nodes else b"depth %d" % limits.depth
        if limits.movetime:
            return b"movetime %d" % round(1000 * limits.movetime)
        clocks = [(time_left, limits.increment), limits.rival or (time_left, limits.increment)]
        (wtime, winc), (btime, binc) = reversed(clocks) if limits.seat else clocks
        # Some engines take a time of 0 for no limit.
        words = b"wtime %d btime %d" % (max(1000 * wtime, 1), max(1000 * btime, 1))
        if winc or binc:
            words += b" winc %d binc %d" % (round(1000 * winc), round(1000 * binc))
        return words + (b" movestogo %d" % limits.moves_to_go if limits.moves_to_go else b"")


def move_in(heard: bytes) -> str | None:
    """Once its line is whole. `heard` begins with a line end."""
    if (at := heard.find(b"bestmove")) < 0:
        return None
    found = _ANSWERS[b"go"].search(heard, heard.rfind(b"\n", 0, at), heard.rfind(b"\n"))
    return found[1][:100].decode(errors="replace") if found else None


def _answers(turns: pb.Turns, move: str, ended: int = 0) -> pb.PlayRequest:
    request = pb.PlayRequest()
    answers = request.answers
    answers.ended = ended
    for table in turns.tables:
        answers.tables.append(table)
        answers.actions.append(0)
        answers.texts.add(table=table, text=move)
    return request
