"""Finds the bot among the programs that CMake or Make has just made, and links to it.

Arguments: a file that was touched before the build, the link to make, and the bot's main source.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_NOT_A_PROGRAM = re.compile(r"/CMakeFiles/|\.(o|dylib|so[.\d]*)$")


def _is_new_program(path: Path, began: float) -> bool:
    if path.is_symlink() or not path.is_file() or _NOT_A_PROGRAM.search(f"/{path}"):
        return False
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        return (
            status.st_mtime > began and bool(status.st_mode & 0o100) and file.read(4) in _PROGRAMS
        )


def main(mark: Path, link: Path, source: Path) -> None:
    began = mark.stat().st_mtime
    made = sorted(path for path in Path().rglob("*") if _is_new_program(path, began))
    preferences: list[Callable[[Path], bool]] = [
        lambda path: "test" not in path.name.lower(),
        # Unless it is stripped, a program names its sources among its symbols.
        lambda path: b"\0" + os.fsencode(source.name) + b"\0" in path.read_bytes(),
        lambda path: path.stem in ("bot", source.stem, source.parent.name),
    ]
    for preferred in preferences:
        made = [path for path in made if preferred(path)] or made
    if not made:
        sys.exit("The build made no program. Its first target must build the bot.")
    if len(made) > 1:
        names = ", ".join(path.name for path in made)
        sys.exit(f"The build made several programs: {names}. Call the right one bot.")
    link.symlink_to(os.path.relpath(made[0], link.parent))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
