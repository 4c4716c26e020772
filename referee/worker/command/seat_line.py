"""Joins one seat's player to the command that the referee starts, and notes all that passes."""

import os
import shlex
from dataclasses import dataclass, field
from time import monotonic

from referee.sandbox.booth import Booth
from referee.worker.command.players import CHUNK, Cue, Player
from referee.worker.command.switchboard import Switchboard

MOST_SAID = 64 * 2**20
"""Bytes, each way, in one match."""
_WORTH_ACCOUNTS = 0.004
"""After a quicker answer, the kernel is not asked how long the bot waited for a CPU."""
_JOIN = """#!/bin/sh
exec 3<&0 4<{answers} 5>{questions} 6>&1
echo $$ >&5
read -r way <&4 || exit 0
[ "$way" = copy ] || {{ read -r _ <&4; exit 0; }}
cat <&3 >&5 2>/dev/null 4<&- 6>&- &
exec cat <&4 3<&- 5>&- 6>&-
"""
"""If the referee has given it pipes, we use them ourselves, and it only waits for us to hang up.

Each copy would cost a process, and a wait for a CPU that no bot's accounts show.
"""
_ITS_STDIN, _ITS_STDOUT = 3, 6


@dataclass
class Exchange:
    """A turn, as it happens."""

    seat: int
    input: bytearray = field(default_factory=bytearray)
    output: bytearray = field(default_factory=bytearray)
    closed: bool = False
    seconds: float = 0.0
    """The bot's own: how long its answer would have taken on a quiet machine."""
    waited: float = 0.0
    """For a CPU."""
    delay: float = 0.0
    """All by which the answer took longer than `seconds`."""
    cpu: float = 0.0
    told_at: float = 0.0
    printed: bytes = b""

    def cue(self, seconds: float = 0.0) -> Cue:
        return Cue(bytes(self.input), bytes(self.output), seconds, self.closed)


class SeatLine:
    def __init__(
        self, seat: int, player: Player, booth: Booth, board: Switchboard, all_turns: list[Exchange]
    ) -> None:
        """`booth` is the referee's."""
        self.seat, self.player, folder = seat, player, booth.folder
        self._referee = booth.process
        self.command = folder / f"bot{seat + 1}"
        self.turns: list[Exchange] = []
        self.is_joined = False
        """Whether the referee has started its command."""
        self.told = self.said = 0
        self.told_at = 0.0
        self.has_hung_up = False
        self.left_early = False
        """Whether it closed its output before the referee had closed its input."""
        self._board, self._all_turns = board, all_turns
        self._unsent = self._unheard = b""
        self._began = 0.0
        self._is_noted = False
        self._pauses = False
        """Whether it has been seen to think between two lines of one answer."""
        self._accounts = player.times()
        pipes = {name: folder / f"{name}{seat + 1}" for name in ("questions", "answers")}
        for path in pipes.values():
            os.mkfifo(path)
        self.command.write_text(_JOIN.format(**{k: shlex.quote(str(v)) for k, v in pipes.items()}))
        self.command.chmod(0o755)
        self._questions = os.open(pipes["questions"], os.O_RDONLY | os.O_NONBLOCK)
        self._answers: int | None = os.open(pipes["answers"], os.O_RDWR | os.O_NONBLOCK)
        self._leash: int | None = None
        """The command ends when this is closed, if it does not copy."""
        board.on_readable(self._questions, self._join)

    @property
    def last_turn(self) -> Exchange | None:
        """What a bot writes once its input has ended is no turn, unless it has had no other."""
        return next((turn for turn in reversed(self.turns) if turn.input), None) or next(
            iter(self.turns), None
        )

    @property
    def owes_answer(self) -> bool:
        return bool(self.turns) and not (self.has_hung_up or self.turns[-1].output.endswith(b"\n"))

    def watch(self) -> bool:
        """Says if an answer is due. Once one is slow to come, the bot's accounts are noted."""
        if not (self.owes_answer or self._pauses):
            return False
        if not self._is_noted and self._board.clock - self._began >= _WORTH_ACCOUNTS:
            self._accounts, self._is_noted = self.player.times(), True
        return True

    def own_seconds(self) -> float:
        """Since it was last told anything, and without its waits for a CPU."""
        turn, seconds = self.turns[-1], self._board.clock - self._began
        if self._is_noted or seconds > 4 * _WORTH_ACCOUNTS:
            (cpu, waited), elapsed = self.player.times(), monotonic() - self.told_at
            self._pauses |= not self._is_noted and bool(turn.input)
            turn.cpu = min(cpu - self._accounts[0], elapsed) if self._is_noted else 0.0
            # Waits for its own threads are its own doing.
            turn.waited = min(waited - self._accounts[1], elapsed - turn.cpu)
            turn.told_at = self.told_at
        return max(seconds - turn.waited, turn.cpu)

    def hang_up(self) -> None:
        """The referee's command for this seat ends, once it has passed on what it has."""
        self._board.forget(self.player.stdout)
        if self._answers is not None:
            self._board.forget(self._answers)
            os.close(self._answers)
            self._answers = None
        if self._leash is not None:
            os.close(self._leash)
            self._leash = None

    def close(self) -> None:
        self.hang_up()
        os.close(self._questions)

    def _begin_turn(self) -> Exchange:
        turn = Exchange(self.seat, closed=self.player.stdin is None)
        self.turns.append(turn)
        self._all_turns.append(turn)
        return turn

    def _join(self) -> None:
        board, pid = self._board, os.read(self._questions, CHUNK).strip()
        board.forget(self._questions)
        if not pid.isdigit() or self._answers is None:
            return
        if pipes := self._referee.open_pipes(int(pid), _ITS_STDIN, _ITS_STDOUT):
            os.write(self._answers, b"wait\n")
            os.close(self._questions)
            self._leash, (self._questions, self._answers) = self._answers, pipes
        else:
            os.write(self._answers, b"copy\n")
        self.is_joined = True
        board.on_readable(self._questions, self._hear_referee)
        board.on_readable(self.player.stdout, self._hear_bot)
        self._start_clock()

    def _hear_referee(self) -> None:
        data = os.read(self._questions, CHUNK)
        if not data:
            self._board.forget(self._questions)
            # A bot that is cut off in mid-answer must not seem to have answered with the half.
            if self.turns and (not self.turns[-1].output or self._is_answering()):
                self.turns[-1].closed = True
            self.player.close_input()
            return
        is_new = not self.turns or self.turns[-1].output
        turn = self._begin_turn() if is_new else self.turns[-1]
        turn.input += data
        self.told += len(data)
        self._unsent = data
        self._start_clock()
        self._tell_bot()

    def _is_answering(self) -> bool:
        if self.has_hung_up:
            return False
        return self.owes_answer or not self.player.awaits_input() or self.player.has_unread_output()

    def _start_clock(self) -> None:
        self.told_at, self._began = monotonic(), self._board.clock
        self._is_noted = False

    def _tell_bot(self) -> None:
        """While the bot does not read, nor do we, as with a pipe."""
        stdin = self.player.stdin
        assert stdin is not None
        self._unsent = b"" if self.has_hung_up else _write(stdin, self._unsent)
        if self._unsent:
            self._board.forget(self._questions)
            self._board.on_writable(stdin, self._resume_telling)

    def _resume_telling(self) -> None:
        assert self.player.stdin is not None
        self._board.forget(self.player.stdin)
        self._board.on_readable(self._questions, self._hear_referee)
        self._tell_bot()

    def _hear_bot(self) -> None:
        data = os.read(self.player.stdout, CHUNK)
        self.said += len(data)
        if not data or self.said > MOST_SAID:
            self.has_hung_up, self.left_early = True, self.player.stdin is not None
            self.hang_up()
            if self._unsent:
                self._resume_telling()
            return
        self._unheard = data
        self._tell_referee()
        is_afterword = self.turns and self.player.stdin is None and not self.turns[-1].closed
        turn = self._begin_turn() if is_afterword or not self.turns else self.turns[-1]
        turn.output += data
        turn.seconds = self.own_seconds()
        turn.delay = monotonic() - self.told_at - turn.seconds
        turn.printed = (turn.printed + self.player.take_printed())[-4000:]

    def _tell_referee(self) -> None:
        assert self._answers is not None
        if unheard := _write(self._answers, self._unheard):
            self._board.forget(self.player.stdout)
            self._board.on_writable(self._answers, self._resume_answering)
        self._unheard = unheard

    def _resume_answering(self) -> None:
        assert self._answers is not None
        self._board.forget(self._answers)
        self._board.on_readable(self.player.stdout, self._hear_bot)
        self._tell_referee()


def _write(descriptor: int, data: bytes) -> bytes:
    """Gives what did not fit."""
    try:
        return data[os.write(descriptor, data) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:
        return b""
