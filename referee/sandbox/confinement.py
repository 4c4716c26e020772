"""Starting a bot, and all that the host holds for it until it is freed.

Our shell joins the cgroups and becomes bubblewrap, which starts a second shell in the sandbox.
That one answers us, which proves that the sandbox stands; whatever fails before then is ours, and
whatever fails after is the bot's. It is then sent the script that makes it the bot.
"""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from shlex import quote

import psutil

from referee.config.settings import Limits
from referee.sandbox import bubblewrap
from referee.sandbox.accounting import HAS_PROC, PortableAccounting, ProcAccounting
from referee.sandbox.bubblewrap import Bubblewrap
from referee.sandbox.cgroups import Cgroup, Homes
from referee.sandbox.cleanup import CLEANUP, Leftovers
from referee.sandbox.descendants import Descendants
from referee.sandbox.launch import Launch, SandboxError
from referee.sandbox.mounts import SCRATCH, Mounts
from referee.sandbox.output import Output
from referee.sandbox.parent_thread import ParentThread
from referee.sandbox.process_tree import ProcessTree
from referee.sandbox.script import script, search_path
from referee.sandbox.temp_folder import TempFolder

_SETUP_SECONDS = 60
_parent_thread = ParentThread()


class Confinement:
    leader: subprocess.Popen[bytes]
    output: Output
    tree: ProcessTree

    def __init__(
        self,
        launch: Launch,
        limits: Limits,
        wrap: Bubblewrap | None,
        homes: Homes,
        hidden: Iterable[str],
    ) -> None:
        self.isolated = wrap is not None
        self._launch = launch
        self._limits = limits
        self._key = secrets.token_hex(6)
        self._cgroup = Cgroup(homes, self._key)
        self._leftovers = Leftovers(cgroups=list(map(str, self._cgroup.folders)))
        self._family: Descendants | None = None
        self._init: psutil.Process | None = None
        self._proc: int | None = None
        """The sandbox's own /proc."""
        self._held = ExitStack()
        try:
            with ExitStack() as setup:
                shell, theirs = map(setup.enter_context, socket.socketpair())
                shell.settimeout(_SETUP_SECONDS)
                if wrap:
                    text = self._isolate(wrap, hidden, shell, theirs)
                else:
                    text = self._leave_open(shell, theirs)
                shell.sendall(text)
        except BaseException as error:
            self.free()
            if not isinstance(error, OSError | EOFError | RuntimeError | psutil.Error):
                raise
            said = self.output.tail().decode(errors="replace") if hasattr(self, "output") else ""
            raise SandboxError(f"Could not start a bot: {said.strip() or error}") from error

    def signal(self, number: int) -> None:
        for group in self._leftovers.groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)

    def open_pipes(self, pid: int, stdin: int, stdout: int) -> tuple[int, int] | None:
        if not HAS_PROC or pid not in self.tree.pids():
            return None
        proc, ends = self._proc, []
        with ExitStack() as places, ExitStack() as opened:
            for number, mode in (stdin, os.O_RDONLY), (stdout, os.O_WRONLY):
                # It is first held without being opened, so that it cannot be swapped for a file.
                path = f"{'/proc/' if proc is None else ''}{pid}/fd/{number}"
                places.callback(os.close, place := os.open(path, os.O_PATH, dir_fd=proc))
                if not str((held := Path(f"/proc/self/fd/{place}")).readlink()).startswith("pipe:"):
                    return None
                ends.append(os.open(held, mode | os.O_NONBLOCK))
                opened.callback(os.close, ends[-1])
            opened.pop_all()
        return ends[0], ends[1]

    def free(self) -> None:
        """Kills every process and gives everything back."""
        if self._family:
            with suppress(OSError):
                self._search()
        self._leftovers.kill()
        if hasattr(self, "leader"):
            with suppress(subprocess.TimeoutExpired):
                self.leader.wait(5)
        if self._init:
            _await_end(self._init)
        with suppress(OSError):
            self._note(groups=[])
        with suppress(OSError):
            if self._leftovers.remove():
                CLEANUP.forget(self._key)
        with suppress(OSError):
            self._held.close()

    def _isolate(
        self, wrap: Bubblewrap, hidden: Iterable[str], shell: socket.socket, theirs: socket.socket
    ) -> bytes:
        launch, limits = self._launch, self._limits
        mounts = Mounts(launch, hidden, limits.scratch)
        if wrap.becomes_nobody and launch.writable:
            owner = launch.folder.stat()
            self._held.callback(bubblewrap.hand_over, launch.folder, owner.st_uid, owner.st_gid)
            bubblewrap.hand_over(launch.folder, bubblewrap.NOBODY, bubblewrap.NOBODY)

        with ExitStack() as files, ExitStack() as its_ends:
            info, its_info = socket.socketpair()
            files.enter_context(info).settimeout(_SETUP_SECONDS)
            its_ends.enter_context(its_info)
            # Bubblewrap leaves the gate open in the bot, which must hold no socket of the host's.
            its_gate, gate = os.pipe()
            files.callback(os.close, its_gate)
            files.callback(os.close, gate)
            command, passed = wrap.command(
                mounts,
                its_info.fileno(),
                its_gate,
                memory_is_counted=self._cgroup.has("memory"),
                files=its_ends,
            )
            # One more for now, since the late mounts are each made by a process.
            self._spawn(command, shell, theirs, bubblewrap.OWN_PROCESSES + 1, passed=passed)
            its_ends.close()
            init = json.loads(_receive(info, b"}"))["child-pid"]
            self._note(groups=[self.leader.pid, init])
            self._init = psutil.Process(init)
            if wrap.becomes_nobody:
                bubblewrap.map_users(init)
                os.write(gate, b"\n")
            _greet(shell)
        self._cgroup.limit_processes(limits.processes + bubblewrap.OWN_PROCESSES)

        proc, scratch = (self._open(f"/proc/{init}/root{path}") for path in ("/proc", SCRATCH))
        self._proc = proc

        def pids() -> list[int]:
            return [int(name) for name in os.listdir(proc) if name.isdigit()]  # noqa: PTH208

        self.tree = ProcessTree(limits, self._cgroup, ProcAccounting(proc), pids, scratch)
        text = script(launch, limits, SCRATCH, search_path(mounts.shown))
        return wrap.process_limit(limits.processes).encode() + text

    def _leave_open(self, shell: socket.socket, theirs: socket.socket) -> bytes:
        launch, limits = self._launch, self._limits
        scratch = self._held.enter_context(TempFolder("scratch"))
        strangers = set(psutil.pids())
        self._spawn([], shell, theirs, 0, folder=launch.folder)
        _greet(shell)
        pids: Callable[[], list[int]] = self._cgroup.pids
        if not self._cgroup.folders:
            self._family = Descendants(self.leader.pid, strangers)
            pids = self._search
        accounts = ProcAccounting() if HAS_PROC else PortableAccounting()
        self.tree = ProcessTree(limits, self._cgroup, accounts, pids, scratch)
        # The nearest thing to a full disk: a write that takes one file past the limit fails.
        full = "" if launch.writable else f"trap '' XFSZ; ulimit -f {-(-limits.scratch // 512)}\n"
        return full.encode() + script(launch, limits, scratch, search_path(None))

    def _spawn(
        self,
        command: list[str],
        shell: socket.socket,
        stdin: socket.socket,
        own_processes: int,
        *,
        passed: Sequence[int] = (),
        folder: Path = Path("/"),
    ) -> None:
        self._note()
        self._cgroup.make(self._limits.memory, self._limits.processes + own_processes)
        # It waits until the cleanup process knows of it: bubblewrap can hang if we die too soon.
        steps = ["read -r _ || exit"]
        steps += [f"echo 0 >{quote(str(door))} || exit" for door in self._cgroup.doors()]
        # If the whole machine runs out of memory, a bot should die rather than the league.
        steps += ["echo 1000 2>/dev/null >/proc/self/oom_score_adj", 'exec "$@"']
        ours, theirs = os.pipe()
        try:
            self.output = Output(ours, self._limits.output)
            self._held.callback(self.output.close)
            self.leader = _parent_thread.start(
                lambda: subprocess.Popen(
                    ["/bin/sh", "-c", "\n".join(steps), "sh", *command, "/bin/sh", "-s"],
                    stdin=stdin.fileno(),
                    stdout=theirs,
                    stderr=theirs,
                    pass_fds=passed,
                    cwd=folder,
                    env={},
                    # With no terminal, it neither hears Ctrl-C nor can type into ours.
                    start_new_session=True,
                )
            )
        finally:
            os.close(theirs)
            stdin.close()
        self._note(groups=[self.leader.pid])
        shell.sendall(b"\n")

    def _search(self) -> list[int]:
        assert self._family
        pids = self._family.pids()
        self._note(groups=self._family.groups())
        return pids

    def _note(self, **changes: list[int]) -> None:
        self._leftovers = self._leftovers._replace(**changes)  # type: ignore[arg-type]
        CLEANUP.note(self._key, self._leftovers)

    def _open(self, folder: str) -> int:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        self._held.callback(os.close, descriptor)
        return descriptor


def _greet(shell: socket.socket) -> None:
    shell.sendall(b"echo >&0\n")
    _receive(shell, b"\n")


def _receive(source: socket.socket, end: bytes) -> bytes:
    received = b""
    while end not in received:
        if not (more := source.recv(4096)):
            raise EOFError("the sandbox ended before it was ready")
        received += more
    return received


def _await_end(init: psutil.Process) -> None:
    """A sandbox's init ends last of its processes. It is not our child, so we cannot wait on it."""
    deadline = time.monotonic() + 5
    with suppress(psutil.Error, OSError):
        while init.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.001)
