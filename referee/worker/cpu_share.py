"""Keeps each searching bot to its share of a worker's core, while others have use for the rest."""

_BURST = 0.25
"""The CPU seconds by which a version may be ahead of its share."""
_LONGEST_DEBT = 60.0


class CpuShare:
    """Left to the kernel, one busy bot would get as much as all the quick ones together.

    They take turns with each other, and so count as one process.
    """

    def __init__(self) -> None:
        self._ahead: dict[int, float] = {}
        self._at = 0.0
        self._versions = 1

    def note_use(self, version: int, cpu: float) -> None:
        ahead = self._ahead.get(version, 0.0) + cpu
        self._ahead[version] = min(ahead, max(cpu, _LONGEST_DEBT / self._versions))

    def note_time(self, now: float, versions: int) -> None:
        """So many versions have been playing since the last call."""
        self._versions = max(versions, 1)
        due, self._at = (now - self._at) / self._versions, now
        self._ahead = {v: ahead - due for v, ahead in self._ahead.items() if ahead > due}

    def ahead(self, version: int) -> float:
        """The CPU seconds that it has had beyond its share."""
        return self._ahead.get(version, 0.0)

    def is_over(self, version: int) -> bool:
        return self.ahead(version) > _BURST
