"""Which cgroups systemd has delegated. It owns all the others, however their files are marked."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

_UNITS = (".service", ".scope", ".slice")


def unit_of(cgroup: Path, top: Path) -> Path | None:
    """The cgroup of the innermost unit that holds this one, or None where systemd runs none."""
    below_top = (path for path in (cgroup, *cgroup.parents) if top in path.parents)
    return next((path for path in below_top if path.suffix in _UNITS), None)


def is_delegated(unit: Path) -> bool:
    for mark in ("user.delegate", "trusted.delegate"):
        with suppress(OSError):
            return os.getxattr(unit, mark) == b"1"
    # The marks came with systemd 251, and a user's own manager may leave them out.
    command, env = ["systemctl", "show", "--property=Delegate"], dict(os.environ)
    if user := re.search(r"/user@(\d+)\.service/", str(unit)):
        command.append("--user")
        env.setdefault("XDG_RUNTIME_DIR", f"/run/user/{user[1]}")
    # systemd puts an underscore before a name that the kernel might take for its own.
    command += ["--", unit.name.removeprefix("_")]
    with suppress(OSError, subprocess.TimeoutExpired):
        shown = subprocess.run(command, env=env, capture_output=True, text=True, timeout=10)
        return shown.stdout.strip() == "Delegate=yes"
    return False
