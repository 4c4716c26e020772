"""Finding a bot's processes where neither a sandbox nor a cgroup holds them together."""

import os
from contextlib import suppress

import psutil


class Descendants:
    """The processes in a leader's session, and their children that have left it.

    One that leaves the session and is orphaned between two searches is lost.
    """

    def __init__(self, leader: int, strangers: set[int]) -> None:
        self._sessions = {leader}
        self._members = {leader}
        self._seen = strangers

    def pids(self) -> list[int]:
        """Only new processes are looked at, so a search costs little more than the listing."""
        present = set(psutil.pids())
        self._members &= present
        for pid in sorted(present - self._seen):
            with suppress(psutil.Error, ProcessLookupError, PermissionError):
                if os.getsid(pid) in self._sessions or psutil.Process(pid).ppid() in self._members:
                    self._members.add(pid)
        self._seen = present
        # The number of a session that has ended may go to a stranger.
        self._sessions = set()
        for pid in self._members:
            with suppress(ProcessLookupError, PermissionError):
                self._sessions.add(os.getsid(pid))
        self._sessions.discard(os.getsid(0))
        return list(self._members)

    def groups(self) -> list[int]:
        """The process groups of the members that were last found."""
        groups = set()
        for pid in self._members:
            with suppress(ProcessLookupError, PermissionError):
                groups.add(os.getpgid(pid))
        return sorted(groups - {os.getpgrp()})
