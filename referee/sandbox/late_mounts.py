"""The mounts that bubblewrap cannot make, which a shell makes in the sandbox before the bot runs.

Bubblewrap limits a tmpfs only from version 0.7, and no version limits what an overlay may hold.
"""

import os
import shutil
from dataclasses import dataclass
from typing import Self

from referee.sandbox.mounts import SCRATCH
from referee.sandbox.script import SYSTEM_PATH

CAPABILITIES = ("sys_admin", "chown", "fowner", "dac_override")
"""To mount, and for the kernel to copy a file into the overlay with its owner and mode."""
_CHANGES = SCRATCH / ".changes"
_REFUSED = 32
"""The status of `mount` when the kernel says no."""


@dataclass(frozen=True)
class LateMounts:
    mount: str
    mkdir: str

    @classmethod
    def find(cls) -> Self | None:
        path = os.pathsep.join(SYSTEM_PATH)
        mount, mkdir = (shutil.which(name, path=path) for name in ("mount", "mkdir"))
        return cls(mount, mkdir) if mount and mkdir else None

    def limit_scratch(self, size: int) -> list[str]:
        return [self._mount("tmpfs", f"remount,size={size}", SCRATCH)]

    def overlay_folder(self) -> list[str]:
        """Makes the working folder writable, with the changes kept in scratch.

        It stays read-only where the kernel refuses, as it does before Linux 5.11.
        """
        upper, work = _CHANGES / "upper", _CHANGES / "work"
        # An option cannot hold every name, so the folder is given as a dot.
        layers = f"userxattr,lowerdir=.,upperdir={upper},workdir={work}"
        overlay = self._mount("overlay", layers, '"$PWD"')
        return [
            f"{self.mkdir} -p {upper} {work}",
            f"{overlay} 2>/dev/null || [ $? = {_REFUSED} ]",
            # An overlay's layers must not be changed behind it, so they are covered.
            self._mount("tmpfs", "ro", _CHANGES),
            'cd "$PWD"',
        ]

    def _mount(self, kind: str, options: str, target: object) -> str:
        return f"{self.mount} -n -i -t {kind} -o nosuid,nodev,{options} {kind} {target}"
