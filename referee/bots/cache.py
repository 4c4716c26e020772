"""Folders that are made once on a machine, whichever process asks first."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def made_once(parent: Path, key: object, make: Callable[[Path], None]) -> Path:
    """The folder for `key`, filled by `make` unless that has been done.

    It is made in place, not renamed into it, because compilers write its path into their output.
    """
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    folder, done = parent / name, parent / f"{name}.done"
    if done.exists() and folder.is_dir():
        return folder
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / f"{name}.lock"):
        if not (done.exists() and folder.is_dir()):
            done.unlink(missing_ok=True)
            _remove(folder)
            folder.mkdir()
            try:
                make(folder)
            except BaseException:
                _remove(folder)
                raise
            done.touch()
    return folder


def _remove(folder: Path) -> None:
    if not folder.exists():
        return
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # A build may leave folders that are read-only, or nested too deep for Python.
        subprocess.run(["chmod", "-R", "u+rwX", folder], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
