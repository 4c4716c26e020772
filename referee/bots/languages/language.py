"""What Croupier must know of a language."""

import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from referee.bots.errors import MachineError, MissingToolError
from referee.bots.files import Files

BUILT = ".built"
"""The folder, inside the bot's own, that compilers write to."""
_OF_TOOLS = re.compile(r"node_modules/|(^|/)(CMakeFiles|_deps|\.mvn|gradle/wrapper)/")
"""Folders that a package manager or a build tool fills with sources of its own."""


class Recipe(NamedTuple):
    """Lines for the shell, run in the bot's folder."""

    run: str
    build: str | None = None
    protocol: Literal["grpc", "stdio"] = "stdio"
    fallback: str | None = None
    """A plainer build, tried if the project's own fails."""
    links: tuple[tuple[str, str], ...] = ()
    """Symbolic links to make before any build: a name in `BUILT`, and its target."""
    main: str | None = None
    """The file that it starts at, where Croupier chose it."""


class Runtime(NamedTuple):
    """A language's tools on this machine."""

    bin: Path
    readable: tuple[Path, ...] = ()

    def exists(self) -> bool:
        return all(path.exists() for path in (self.bin, *self.readable))


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    commands: str
    """Matches the programs that a recipe's commands would call."""
    runtime: Callable[[], Runtime] | None
    """Raises MachineError. None for Python, which every bot is given."""

    def is_called(self, command: str) -> bool:
        return re.search(rf"(?<![\w.-])({self.commands})(?![\w.+-])", command) is not None


@dataclass(frozen=True, kw_only=True)
class Language(Tool):
    suffixes: tuple[str, ...]
    main: str
    """Matches in a source file at which a program can start."""
    recipe: Callable[[Files, str], Recipe]
    """From the bot's files and the one that it starts at."""
    is_script: bool = False
    """Whether a file can be run even though `main` does not match in it."""
    project_files: tuple[str, ...] = ()
    """Each marks a folder as a project in this language."""
    runs_on: "Language | None" = None
    """Another language, whose runtime this one needs too."""

    def sources(self, files: Files) -> list[str]:
        return [
            name
            for name in files.names
            if name.lower().endswith(self.suffixes) and not _OF_TOOLS.search(name)
        ]

    def starts(self, files: Files, name: str) -> bool:
        return re.search(self.main, files.text(name)) is not None


def as_argument(name: str) -> str:
    """A file's name in a form that no program takes for an option."""
    return f"./{name}" if name.startswith(("-", "@", "+")) else name


def home() -> Path:
    """The user's real home folder, where toolchains live. Ray's workers have another HOME."""
    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir)
    except KeyError:
        return Path.home()


def find_program(name: str, install: str, *also: Path) -> Path:
    found = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, also)))
    if not found:
        raise MissingToolError(f"{name} is not installed on this machine", f"Install {install}.")
    return Path(found)


def ask_for_path(program: Path, *args: str) -> Path:
    """Asks a tool where it really is, since version managers put a stand-in on the PATH."""
    problem = ""
    for user_home in (Path.home(), home()):
        env = os.environ | {"HOME": str(user_home), "RUSTUP_AUTO_INSTALL": "0"}
        try:
            asked = subprocess.run(
                [program, *args], env=env, cwd="/", capture_output=True, text=True, timeout=60
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            problem = str(error)
            break
        if asked.returncode == 0:
            return Path(asked.stdout.strip()).resolve()
        problem = asked.stderr
    raise MachineError(f"{program.name} does not work on this machine", problem)


def installation(prefix: Path) -> tuple[Path, ...]:
    """The folders of a toolchain. Not the whole prefix, which may be a home folder."""
    folders = (prefix / name for name in ("bin", "lib", "lib64", "libexec", "include"))
    return tuple(folder for folder in folders if folder.is_dir())
