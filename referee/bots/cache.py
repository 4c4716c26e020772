"""Folders that are made once on a machine, whichever process asks first."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from referee.bots.errors import MachineError

Stamp = tuple[int, ...]


def made_once(parent: Path, key: object, make: Callable[[Path], None]) -> Path:
    """The folder for `key`, filled by `make` unless that has been done.

    It is made in place, not renamed into it, because compilers write its path into their output.
    """
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    folder, done = parent / name, parent / f"{name}.done"
    if done.exists() and folder.is_dir():
        return folder
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock := parent / f"{name}.lock"):
        if not (done.exists() and folder.is_dir()):
            done.unlink(missing_ok=True)
            _remove(folder)
            folder.mkdir()
            held = _identity(lock)
            try:
                make(folder)
            except BaseException:
                _check_not_deleted(lock, held, folder)
                _remove(folder)
                raise
            _check_not_deleted(lock, held, folder)
            done.touch()
    return folder


def stamp(paths: Iterable[Path]) -> Stamp | None:
    """It changes when any of the paths is deleted and made again. None if one is missing."""
    marks = []
    for path in paths:
        if not path.exists():
            return None
        with suppress(FileNotFoundError):
            marks.append(Path(f"{path}.done").stat().st_mtime_ns)
    return tuple(marks)


def _identity(file: Path) -> int | None:
    with suppress(FileNotFoundError):
        return file.stat().st_ino
    return None


def _check_not_deleted(lock: Path, held: int | None, folder: Path) -> None:
    """Another process may have begun to make the folder again by now, under a new lock."""
    if _identity(lock) != held or not folder.is_dir():
        raise MachineError("the build cache was deleted during its build")


def _remove(folder: Path) -> None:
    if not folder.exists():
        return
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # A build may leave folders that are read-only, or nested too deep for Python.
        subprocess.run(["chmod", "-R", "u+rwX", folder], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
