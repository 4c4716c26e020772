"""Tells when a bot has failed so often that it should stop playing."""

from collections import Counter, deque
from collections.abc import Iterable

from referee.model.report import Incident
from referee.model.result import FaultKind, Result
from referee.model.settings import Benching

_LATEST = 100


class BenchWatch:
    """A fault counts when it happens, not when its match ends, which may be long after."""

    def __init__(self, rule: Benching) -> None:
        self._rule = rule
        self._latest: dict[int, deque[FaultKind | None]] = {}
        """For each version that has had a fault: its latest, with None for each clean match."""
        self._clean: Counter[int] = Counter()
        """Clean matches since each version's last fault."""

    def note_results(self, results: Iterable[Result]) -> None:
        for result in results:
            self._clean.update(result.lineup)
            self._clean.subtract(result.lineup[fault.seat] for fault in result.faults)

    def note_fault(self, incident: Incident) -> str | None:
        """The reason to bench the incident's version, if there now is one."""
        size = max(_LATEST, 2 * self._rule.faults)
        latest = self._latest.setdefault(incident.version, deque(maxlen=size))
        latest.extend([None] * min(self._clean.pop(incident.version, 0), size))
        latest.append(incident.kind)
        kinds = Counter(filter(None, latest))
        if kinds.total() < max(self._rule.faults, self._rule.share * len(latest)):
            return None
        listed = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        return f"{kinds.total()} faults in its last {len(latest)} matches ({listed})"

    def forget(self, version: int) -> None:
        self._latest.pop(version, None)
