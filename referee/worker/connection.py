"""One life of a bot's process: its start, its messages under the clock, and its end."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from time import monotonic
from typing import Protocol

from referee.model.result import FaultKind
from referee.model.settings import ClockSettings
from referee.sandbox.accounts import mean_wait, own_waits
from referee.sandbox.launch import Ending, Launch, Usage
from referee.table.clock import Clock
from referee.wire import messages
from referee.wire.line import Line, LineClosedError
from referee.wire.messages import Answers, ProtocolError
from referee.worker.guest import Guest

_STEP = 0.05
"""Waiting goes in steps. One that overruns is the host stalling, and the excess is not charged."""
_GRACE = 0.25
"""The kernel books a wait for a CPU only when it ends, so a flag in mid-wait is held this long."""
_AUDIT_EVERY = 0.25
_HANDOVERS = 3
"""A message passes through so many of our threads, either way, and each may wait for a CPU."""
_DOUBT, _MOST_DOUBT = 30, 0.15
"""That delay is known only on average. So a clock may be overdrawn by so many times it, up to so
many seconds, which on a quiet host is next to nothing. An overdraft is owed like any other time."""
_DYING_SECONDS = 2.0
_MOST_STRETCH = 30
"""Waits for a CPU can stretch a clock so many times. A bot might arrange them, to stall us."""


class BotProcess(Protocol):
    """What is needed of a running bot; see `referee.sandbox.process.Process`."""

    def usage(self) -> Usage: ...
    def wait(self, seconds: float) -> Ending | None: ...
    def take_output(self) -> bytes: ...
    def tail(self) -> bytes: ...
    def ask_where(self) -> None: ...
    def kill(self) -> None: ...


Spawn = Callable[[Line, Mapping[str, str]], BotProcess]
"""Starts a process that can reach the line, with these variables in its environment."""


def reaching(launch: Launch, line: Line, env: Mapping[str, str]) -> Launch:
    return replace(launch, env={**launch.env, **env}, readable=(*launch.readable, line.folder))


class DeathError(Exception):
    """A fault that the process does not survive."""

    def __init__(self, kind: FaultKind, detail: str, output: bytes = b"") -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.output = output.decode(errors="replace")


class OwnDelay:
    """How long this process has lately held up a message, by waiting for a CPU.

    The sum of our threads' waits would not do. They overlap, and most hold nothing up, so on a
    busy host they would excuse a bot that sleeps for ever.
    """

    def __init__(self) -> None:
        self._at, self._waits, self._seconds = monotonic(), own_waits(), 0.0

    def seconds(self, fresh: bool = False) -> float:
        """With `fresh`, the moments since the last reading count too."""
        now = monotonic()
        due = now - self._at > 2 * _AUDIT_EVERY
        if not (due or fresh):
            return self._seconds
        waits = own_waits()
        seconds = _HANDOVERS * mean_wait(self._waits, waits)
        if due:
            self._at, self._waits, self._seconds = now, waits, seconds
        return max(seconds, self._seconds)


class Connection:
    def __init__(self, spawn: Spawn, delay: OwnDelay) -> None:
        self._delay = delay
        self._token = secrets.token_hex(16)
        self._line = Line()
        try:
            env = {"CROUPIER_ADDRESS": self._line.address, "CROUPIER_TOKEN": self._token}
            self.process = spawn(self._line, env)
        except BaseException:
            self._line.close()
            raise
        self.usage = Usage(0.0, 0.0, 0)
        self.most_memory = 0
        self._audited_at = monotonic()
        self._crossings = 0
        """Messages sent and received since the last audit."""
        self._explained = b""
        """The end of the last traceback that it sent, and will also have written."""

    def greet(self, welcome: bytes, startup: float) -> int | None:
        """Waits until the bot is ready, and gives the most tables that it accepts."""
        clock = Clock(ClockSettings(bank=startup))
        step = "connect"
        try:
            messages.read_hello(self._receive(clock), self._token)
            self._line.bar()
            self._line.send(welcome)
            step = "finish its set-up"
            max_tables = messages.read_ready(self._receive(clock))
        except ProtocolError as error:
            raise self._die(FaultKind.STARTUP, str(error)) from None
        except DeathError as death:
            late = death.kind is FaultKind.TIMEOUT
            detail = f"did not {step} within {startup:g} s" if late else f"{death} while starting"
            raise self._die(FaultKind.STARTUP, detail) from None
        self.audit(clock)
        return max_tables

    def exchange(
        self, message: bytes, tables: list[int], ends: int, clock: Clock
    ) -> Iterator[Answers]:
        """Sends turns and gives the answers as they come, until all are in or the process dies."""
        while tables or ends:
            self._line.send(message)
            try:
                answers = messages.read_answers(self._receive(clock), tables, ends)
            except ProtocolError as error:
                raise self._die(FaultKind.PROTOCOL, str(error)) from None
            clock.gain(len(answers.actions) + answers.ended)
            for kind, text in answers.failures.values():
                if text and kind is not FaultKind.ILLEGAL:
                    self._explained = text[-200:].encode()
            message, tables, ends = b"", tables[len(answers.actions) :], ends - answers.ended
            yield answers
        if monotonic() - self._audited_at > _AUDIT_EVERY:
            self.audit(clock)

    def audit(self, clock: Clock) -> None:
        """Puts the clock right from the kernel's accounts."""
        before, self.usage = self.usage, self.process.usage()
        self.most_memory = max(self.most_memory, self.usage.memory)
        delay = self._crossings and self._crossings * self._delay.seconds(fresh=clock.left < 0)
        clock.audit(self.usage.cpu - before.cpu, self.usage.waited - before.waited + delay)
        self._audited_at, self._crossings = monotonic(), 0

    def check_idle(self, clock: Clock) -> None:
        """Raises DeathError if the process has ended, or run its clock down, owing nothing."""
        self.audit(clock)
        if ending := self.process.wait(0):
            raise self._die(*ending)
        if clock.left < -_MOST_DOUBT:
            raise self._die(FaultKind.TIMEOUT, "ran out of time")

    def close(self) -> None:
        self.most_memory = max(self.most_memory, self.process.usage().memory)
        self.process.kill()
        self._line.close()

    def _receive(self, clock: Clock) -> bytes:
        patience = _MOST_STRETCH * max(clock.left, 1.0)
        self._crossings += 1
        while True:
            began = monotonic()
            try:
                message = self._line.receive(_STEP)
            except LineClosedError:
                hung_up = Ending(FaultKind.PROTOCOL, "it closed its stream")
                raise self._die(*self.process.wait(_DYING_SECONDS) or hung_up) from None
            now = monotonic()
            spent = 0.0 if isinstance(self.process, Guest) else min(now - began, 2 * _STEP)
            clock.spend(spent)
            patience -= spent
            self._crossings += message is not None
            if clock.left < 0 or now - self._audited_at > 2 * _AUDIT_EVERY:
                self.audit(clock)
            left = clock.left if clock.left >= 0 else clock.left + self._doubt()
            if message is not None and left >= 0:
                return message
            if ending := self.process.wait(0):
                raise self._die(*ending)
            if message is not None or left < -_GRACE or patience < 0:
                if message is None:
                    self.process.ask_where()
                raise self._die(FaultKind.TIMEOUT, "ran out of time")

    def _doubt(self) -> float:
        return min(_DOUBT * self._delay.seconds(fresh=True), _MOST_DOUBT)

    def _die(self, kind: FaultKind, detail: str) -> DeathError:
        self.close()
        tail = self.process.tail()
        if self._explained:  # It belongs to an earlier fault, and would be taken for the cause.
            tail = tail.rpartition(self._explained)[2]
        return DeathError(kind, detail, tail)
