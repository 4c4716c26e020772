"""The command that isolates a bot."""

import os
import platform
import re
import resource
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from referee.sandbox import seccomp
from referee.sandbox.script import SYSTEM_PATH, within_ours

NOBODY = 65534
OWN_PROCESSES = 2
"""Bubblewrap keeps one process outside the sandbox, and one inside as its init."""

_ISOLATE = (
    *("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"),
    *("--hostname", "croupier", "--cap-drop", "ALL"),
)
# Root's files, such as a Python under /root or a socket in a private folder, are closed to nobody.
# So the bot keeps the one capability that opens them. It holds only in the bot's user namespace,
# where all that is shown is meant to be read and the mounts forbid writing.
_KEEP = ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP", "CAP_DAC_OVERRIDE")
_BECOME_NOBODY = (
    *(f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
    "--inh-caps=-setuid,-setgid,-setpcap,+dac_override",
    "--ambient-caps=-setuid,-setgid,-setpcap,+dac_override",
    # Without this, access(2) would deny what open(2) allows.
    "--securebits=+no_setuid_fixup",
)


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    setpriv: str | None = None
    """Where we are root, the program that makes a bot the user nobody."""

    @classmethod
    def candidates(cls) -> list["Bubblewrap"]:
        """The ways to try, best first."""
        if not (program := shutil.which("bwrap")):
            return []
        setpriv = shutil.which("setpriv", path=os.pathsep.join(SYSTEM_PATH))
        if os.geteuid() == 0 and setpriv:
            return [cls(program, setpriv), cls(program)]
        return [cls(program)]

    @property
    def leaves_root(self) -> bool:
        return os.geteuid() == 0 and self.setpriv is None

    @property
    def limits_processes(self) -> bool:
        """RLIMIT_NPROC never binds root, and counts by user namespace only from Linux 5.14."""
        release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        return release >= (5, 14) and not self.leaves_root

    def command(
        self, mounts: list[str], info: int, gate: int, *, memory_is_counted: bool, files: ExitStack
    ) -> tuple[list[str], list[int]]:
        """The words to put before a program, and the descriptors that they name.

        Bubblewrap writes the id of its init to `info`. With `setpriv`, it then waits for a byte
        from `gate`, which tells it that `map_users` is done.
        """
        words = [*_ISOLATE, *mounts, "--info-fd", str(info)]
        passed = [info]

        def share(content: bytes) -> str:
            # Conda's builds of Python have no os.memfd_create.
            descriptor = files.enter_context(tempfile.TemporaryFile()).fileno()  # noqa: SIM115
            os.pwrite(descriptor, content, 0)
            passed.append(descriptor)
            return str(descriptor)

        if seccomp.available():
            words += ["--seccomp", share(seccomp.program(memory_is_counted=memory_is_counted))]
        if self.setpriv:
            passed.append(gate)
            words += ["--userns-block-fd", str(gate)]
            words += [word for name in _KEEP for word in ("--cap-add", name)]
        # A bot can read its init's command line, which need not spell out the host's folders.
        arguments = share(b"".join(os.fsencode(word) + b"\0" for word in words))
        demote = [self.setpriv, *_BECOME_NOBODY, "--"] if self.setpriv else []
        return [self.program, "--args", arguments, "--", *demote], passed

    def process_limit(self, count: int) -> str:
        """A line for the shell in the sandbox. Set outside, it would count all the user's own."""
        if not self.limits_processes:
            return ""
        # Init counts too, unless it is another user's.
        count = within_ours(resource.RLIMIT_NPROC, count + (self.setpriv is None))
        # Dash has a letter of its own for it.
        return f"ulimit -u {count} 2>/dev/null || ulimit -p {count}\n"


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
