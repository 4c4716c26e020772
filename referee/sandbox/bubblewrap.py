"""The command that isolates a bot."""

import os
import platform
import re
import resource
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from referee.sandbox import late_mounts, seccomp
from referee.sandbox.late_mounts import LateMounts
from referee.sandbox.mounts import Mounts
from referee.sandbox.script import SYSTEM_PATH, within_ours

NOBODY = 65534
OWN_PROCESSES = 2
"""Bubblewrap keeps one process outside the sandbox, and one inside as its init."""

_ISOLATE = (
    *("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"),
    *("--hostname", "croupier", "--cap-drop", "ALL"),
)
_TO_CHANGE_USER = ("setuid", "setgid")
# Root's files, such as a Python under /root or a socket in a private folder, are closed to nobody.
# So the bot keeps the one capability that opens them. It holds only in the bot's user namespace,
# where all that is shown is meant to be read and the mounts forbid writing.
_KEPT_BY_NOBODY = ("dac_override",)
_BECOME_NOBODY = (
    *(f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
    # Without this, access(2) would deny what open(2) allows.
    "--securebits=+no_setuid_fixup",
)


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    limits_tmpfs: bool = True
    """Whether it has --size, which came with version 0.7."""
    setpriv: str | None = None
    """The program that drops the capabilities which the next two need."""
    becomes_nobody: bool = False
    late_mounts: LateMounts | None = None

    @classmethod
    def candidates(cls) -> list["Bubblewrap"]:
        """The ways to try, best first."""
        if not (program := shutil.which("bwrap")):
            return []
        limits_tmpfs = _has_size_option(program)
        if not (setpriv := shutil.which("setpriv", path=os.pathsep.join(SYSTEM_PATH))):
            return [cls(program, limits_tmpfs)]
        return [
            cls(program, limits_tmpfs, setpriv, becomes_nobody, mounts)
            for becomes_nobody in ((True, False) if os.geteuid() == 0 else (False,))
            for mounts in dict.fromkeys([LateMounts.find(), None])
        ]

    @property
    def leaves_root(self) -> bool:
        return os.geteuid() == 0 and not self.becomes_nobody

    @property
    def limits_processes(self) -> bool:
        """RLIMIT_NPROC never binds root, and counts by user namespace only from Linux 5.14."""
        release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        return release >= (5, 14) and not self.leaves_root

    def command(
        self,
        mounts: Mounts,
        info: int,
        gate: int,
        *,
        memory_is_counted: bool,
        files: ExitStack,
    ) -> tuple[list[str], list[int]]:
        """The words to put before a program, and the descriptors that they name.

        Bubblewrap writes the id of its init to `info`. With `becomes_nobody`, it then waits for a
        byte from `gate`, which tells it that `map_users` is done.
        """
        steps = self._mount_steps(mounts)
        # With no way to limit scratch, an old bubblewrap is left to refuse the option.
        sized = self.limits_tmpfs or not self.late_mounts
        words = [*_ISOLATE, *mounts.arguments(sized=sized), "--info-fd", str(info)]
        passed = [info]

        def share(content: bytes) -> str:
            # Conda's builds of Python have no os.memfd_create.
            descriptor = files.enter_context(tempfile.TemporaryFile()).fileno()  # noqa: SIM115
            os.pwrite(descriptor, content, 0)
            passed.append(descriptor)
            return str(descriptor)

        if seccomp.available():
            rules = seccomp.program(memory_is_counted=memory_is_counted, may_lock=mounts.writable)
            words += ["--seccomp", share(rules)]
        lent = {*late_mounts.CAPABILITIES} if steps else set()
        if self.becomes_nobody:
            passed.append(gate)
            words += ["--userns-block-fd", str(gate)]
            lent |= {*_TO_CHANGE_USER, *_KEPT_BY_NOBODY}
        before = ["/bin/sh", "-ec", "\n".join([*steps, 'exec "$@"']), "sh"] if steps else []
        if lent:
            lent.add("setpcap")
            words += [word for name in lent for word in ("--cap-add", f"CAP_{name.upper()}")]
            before += self._give_back(lent)
        # A bot can read its init's command line, which need not spell out the host's folders.
        arguments = share(b"".join(os.fsencode(word) + b"\0" for word in words))
        return [self.program, "--args", arguments, "--", *before], passed

    def _mount_steps(self, mounts: Mounts) -> list[str]:
        if not self.late_mounts:
            return []
        steps = [] if self.limits_tmpfs else self.late_mounts.limit_scratch(mounts.scratch)
        return steps + self.late_mounts.overlay_folder() if mounts.wants_overlay else steps

    def _give_back(self, lent: set[str]) -> list[str]:
        """The bounding set too, from which a bot that stays root would get them again."""
        assert self.setpriv
        kept, user = (_KEPT_BY_NOBODY, _BECOME_NOBODY) if self.becomes_nobody else ((), ())
        changes = ",".join(f"{'+' if name in kept else '-'}{name}" for name in sorted(lent))
        sets = (f"--{name}={changes}" for name in ("inh-caps", "ambient-caps", "bounding-set"))
        return [self.setpriv, *user, *sets, "--"]

    def process_limit(self, count: int) -> str:
        """A line for the shell in the sandbox. Set outside, it would count all the user's own."""
        if not self.limits_processes:
            return ""
        # Init counts too, unless it is another user's.
        count = within_ours(resource.RLIMIT_NPROC, count + (not self.becomes_nobody))
        # Dash has a letter of its own for it.
        return f"ulimit -u {count} 2>/dev/null || ulimit -p {count}\n"


def _has_size_option(program: str) -> bool:
    with suppress(OSError):
        return b"--size" in subprocess.run([program, "--help"], capture_output=True).stdout
    return False


def map_users(init: int) -> None:
    """Gives the new user namespace all the users and groups of ours, each as itself."""
    for name in ("uid_map", "gid_map"):
        ranges = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
        same = "".join(f"{first} {first} {count}\n" for first, _, count in ranges)
        Path(f"/proc/{init}", name).write_text(same)


def hand_over(folder: Path, user: int, group: int) -> None:
    """Changes the owner of a folder and all in it, following no link. Set-id bits are lost."""
    # Unlike os.walk, the program copes with folders of any depth.
    command = ["/bin/chown", "-hR", f"{user}:{group}", str(folder.resolve())]
    if complaint := subprocess.run(command, capture_output=True).stderr:
        raise OSError(complaint.decode(errors="replace").splitlines()[0])
