"""The best confinement for bots that this machine offers."""

import os
import pwd
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from referee.config.quantities import show_bytes
from referee.config.settings import Limits, SandboxMode
from referee.domain.errors import BadInputError, CroupierError
from referee.domain.result import FaultKind
from referee.sandbox import cgroups, consent
from referee.sandbox.bubblewrap import Bubblewrap
from referee.sandbox.confinement import Confinement
from referee.sandbox.launch import Ending, Finished, Launch, SandboxError, Usage
from referee.sandbox.process import CLEAN_EXIT, Process
from referee.sandbox.process_tree import exceeds, folder_size
from referee.sandbox.stopwatch import Stopwatch
from referee.sandbox.temp_folder import TempFolder

_MOST_STRETCH = 10
"""Waits for a CPU can stretch a build's time so many times."""


class NoSandboxError(CroupierError):
    """The sandbox is required, and does not work on this machine."""


@dataclass(frozen=True)
class Sandbox:
    """It describes one machine, so each worker chooses its own."""

    bubblewrap: Bubblewrap | None = None
    homes: cgroups.Homes = field(default_factory=dict)
    hidden: tuple[Path, ...] = ()
    obstacle: str | None = None
    """Why there is no isolation, where it was wanted."""
    needs_consent: bool = False
    """There is none, and the user has not agreed to go without it."""

    @classmethod
    def choose(cls, mode: SandboxMode, hidden: Sequence[Path] = ()) -> Self:
        """`hidden` and the home folder are masked wherever they lie beneath something shown."""
        masked = [path.absolute() for path in hidden]
        with suppress(RuntimeError):
            masked.append(Path.home())
        with suppress(KeyError):  # Ray's processes are given a HOME that is not the user's.
            masked.append(Path(pwd.getpwuid(os.geteuid()).pw_dir))
        homes = cgroups.find_homes()
        cgroups.remove_stale(homes)
        plain = cls(homes=homes, hidden=tuple(masked))
        candidates = [] if mode == "off" else Bubblewrap.candidates()
        # One trial is enough where everything works.
        if candidates and not (best := replace(plain, bubblewrap=candidates[0])).failure_of():
            return best
        if homes and plain.failure_of():
            plain = replace(plain, homes={})
        if mode == "off":
            return plain

        obstacle = "bubblewrap is not installed" if sys.platform == "linux" else "it needs Linux"
        for candidate in candidates:
            sandbox = replace(plain, bubblewrap=candidate)
            if not (failure := sandbox.failure_of()):
                return sandbox
            obstacle = failure
        if mode == "required":
            raise NoSandboxError(
                f"The sandbox is required, but does not work here ({obstacle}). "
                "`croupier doctor` says how to get it."
            )
        return replace(plain, obstacle=obstacle, needs_consent=not consent.answer())

    @property
    def isolated(self) -> bool:
        return self.bubblewrap is not None

    @cached_property
    def _masked(self) -> set[str]:
        return set(map(os.path.realpath, set(self.hidden)))

    @property
    def warning(self) -> str | None:
        if self.obstacle is None:
            return None
        if self.needs_consent:
            return f"There is no sandbox here ({self.obstacle}). The samples run without one."
        return (
            f"Bots are running without a sandbox ({self.obstacle}), so they can use your files and "
            "the network. Run only bots that you trust. `croupier doctor` says how to get one."
        )

    def start(self, launch: Launch, limits: Limits) -> Process:
        """Returns once the sandbox stands. A program that cannot be run shows as an exit."""
        if not launch.argv:
            raise BadInputError("A bot's command is empty. Name the program to run.")
        return Process(Confinement(launch, limits, self.bubblewrap, self.homes, self._masked))

    def run(self, launch: Launch, limits: Limits, seconds: float) -> Finished:
        """Runs a build to its end. It may add as much to its folder as it may hold in memory."""
        room = folder_size(launch.folder) + limits.memory if launch.writable else None
        process = self.start(launch, limits)
        stopwatch = Stopwatch(longest_gap=1.0)
        ending = None
        try:
            while ending is None:
                ending = process.wait(min(0.25, seconds))
                if room is not None and exceeds(launch.folder, room):
                    ending = Ending(
                        FaultKind.MEMORY, f"wrote more than {show_bytes(limits.memory)}"
                    )
                elif ending is None and _charged(stopwatch.tick(), process.usage()) >= seconds:
                    ending = Ending(FaultKind.TIMEOUT, f"took more than {seconds:g} s")
        finally:
            process.kill()
        output = process.take_output()
        if len(output) > limits.output:
            output += process.tail()
        return Finished(ending == CLEAN_EXIT, ending, output)

    def failure_of(self, command: str = ":") -> str | None:
        """Why this line for the shell fails here, in an empty folder. None if it does not."""
        try:
            with TempFolder("probe") as folder:
                finished = self.run(Launch(("/bin/sh", "-c", command), folder), Limits(), 60)
        except (SandboxError, OSError) as error:
            return str(error).removeprefix("Could not start a bot: ").splitlines()[0]
        return None if finished.ok else f"a trial {finished.ending.detail}"


def _charged(elapsed: float, usage: Usage) -> float:
    """A build shares its core with play, so its waits for a CPU are not counted."""
    return max(elapsed - usage.waited, min(usage.cpu, elapsed), elapsed / _MOST_STRETCH)
