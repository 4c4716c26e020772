"""Which of the host's files a bot sees, as arguments to bubblewrap."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from referee.sandbox.launch import Launch, SandboxError

SCRATCH = Path("/tmp")

# Not all of /usr: containers keep projects in /usr/src/app and the like.
_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM = (
    *(f"{prefix}{name}" for prefix in ("", "usr/", "usr/local/") for name in _SOFTWARE),
    "usr/*-linux-*",
    "etc/alternatives",
    "etc/crypto-policies",
    "etc/java*",
    "etc/ld.so.cache",
    "etc/ld-musl-*.path",
    "etc/ssl/openssl.cnf",
)
_PREFIXES = (Path("/usr"), Path("/usr/local"))
"""A system's Python names one of these as its home, but needs only the parts above."""
_VIRTUAL_ENVIRONMENT = ("pyvenv.cfg", "bin", "include", "lib", "lib64")
_DEVICES = ("null", "zero", "full", "random", "urandom")
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    # Shared memory and semaphores then count against the scratch folder's size.
    "shm": str(SCRATCH),
}


class Mounts:
    """Where a shown path and a hidden one lie one within the other, the deeper wins."""

    def __init__(self, launch: Launch, hidden: Iterable[str], scratch: int) -> None:
        """`hidden` has real paths, which may be thousands. Few lie within anything shown."""
        self.writable = launch.writable
        self.scratch = max(scratch, 1)  # A tmpfs of size 0 would have no limit.
        self._links: dict[Path, Path] = {}
        self._folder = self._follow(launch.folder)
        self._links |= dict.fromkeys(launch.aliases, self._folder)
        granted = {self._folder, *map(self._follow, _system())}
        asked = set(map(self._follow, _needed(launch.readable))) - granted
        self.shown = sorted(granted | asked)
        tops = tuple(f"{path}/" for path in self.shown)
        within = (path for path in hidden if f"{path}/".startswith(tops))
        self._hidden = {Path(path) for path in within if os.access(path, os.F_OK)}
        for path in self.shown:
            if SCRATCH.is_relative_to(path) or path in asked & self._hidden:
                raise SandboxError(
                    f"A bot may not be shown all of {path}. "
                    "Put what it needs in a folder of its own."
                )

    @property
    def wants_overlay(self) -> bool:
        """An overlay would uncover whatever is masked within the folder."""
        masked = (path for path in self._hidden if path != self._folder)
        return not self.writable and not any(path.is_relative_to(self._folder) for path in masked)

    def arguments(self, *, sized: bool) -> list[str]:
        size = ["--size", str(self.scratch)] if sized else []
        words = ["--perms", "1777", *size, "--tmpfs", str(SCRATCH)]
        words += ["--proc", "/proc"]
        for name in _DEVICES:
            words += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
        for path in _for_root_only() if os.geteuid() == 0 else ():
            words += ["--ro-bind", "/dev/null", str(path)]

        sealed = [Path("/"), Path("/proc")]
        visible: dict[Path, bool] = {}
        for path in sorted({*self.shown, *self._hidden}):
            seen = _is_visible(path, visible)
            visible[path] = path in self.shown
            if path == self._folder and self.writable:
                words += ["--bind", str(path), str(path)]
            elif visible[path] and (not seen or self._is_writable(path)):
                words += ["--ro-bind", str(path), str(path)]
            elif seen and not visible[path] and path.is_dir():
                words += ["--tmpfs", str(path)]
                sealed.append(path)
            elif seen and not visible[path]:
                words += ["--ro-bind", "/dev/null", str(path)]

        links = {Path("/dev", name): Path(target) for name, target in _DEVICE_LINKS.items()}
        if any(path.is_relative_to("/dev/shm") for path in self.shown):
            del links[Path("/dev/shm")]
        for link, target in (links | self._links).items():
            if not _is_visible(link, visible):
                words += ["--symlink", str(target), str(link)]
        for path in sealed:
            words += ["--remount-ro", str(path)]
        return [*words, "--chdir", str(self._folder)]

    def _is_writable(self, path: Path) -> bool:
        return self.writable and path.is_relative_to(self._folder)

    def _follow(self, path: Path) -> Path:
        """The real path. The links on the way are noted, to be made again in the sandbox."""
        if not os.access(path, os.F_OK):
            raise SandboxError(f"A bot needs {path}, which is missing from this machine.")
        real = Path("/")
        for part in path.absolute().parts[1:]:
            real = real.parent if part == ".." else real / part
            if real.is_symlink():
                self._links[real] = real.readlink()
                real = self._follow(real.parent / self._links[real])
        return real


def _is_visible(path: Path, visible: dict[Path, bool]) -> bool:
    return next((visible[parent] for parent in path.parents if parent in visible), False)


def _needed(readable: Iterable[Path]) -> Iterator[Path]:
    for path in readable:
        # `python -m venv .` makes a whole project a virtual environment.
        if os.access(path / "pyvenv.cfg", os.F_OK):
            yield from (path / name for name in _VIRTUAL_ENVIRONMENT if (path / name).exists())
        elif path not in _PREFIXES:
            yield path


@cache
def _system() -> list[Path]:
    return [path for pattern in _SYSTEM for path in Path("/").glob(pattern) if path.exists()]


@cache
def _for_root_only() -> list[Path]:
    """Files of /proc that describe the whole machine, and that root's bots could read."""
    return [
        path
        for path in Path("/proc").glob("[a-z]*")
        if path.is_file() and not path.stat().st_mode & 0o004
    ]
