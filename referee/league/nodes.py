"""Tells a bot that cannot start from a node that cannot start it."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping

from referee.model.report import Incident
from referee.model.roster import Version

log = logging.getLogger(__name__)


class Nodes:
    """A node is set aside only for the bot that it cannot start.

    If it were set aside whole, a bot that chose where to fail could shut down the cluster.
    """

    def __init__(self) -> None:
        self._started: defaultdict[int, set[str]] = defaultdict(set)
        self._refused: defaultdict[int, dict[str, Incident]] = defaultdict(dict)
        self._told: set[tuple[int, str]] = set()
        self._stranded: set[int] = set()

    def note_start(self, node: str, version: int) -> None:
        self._stranded.discard(version)
        self._started[version].add(node)
        self._refused.get(version, {}).pop(node, None)

    def note_refusal(self, node: str, refusal: Incident) -> bool:
        """Whether it is the bot's fault already, since this very node has started it before."""
        if node in self._started[refusal.version]:
            return True
        self._refused[refusal.version][node] = refusal
        return False

    def avoided_by(self, node: str) -> set[int]:
        return {version for version, nodes in self._refused.items() if node in nodes}

    def forget(self, version: int) -> None:
        self._refused.pop(version, None)

    def failures(self, live: Collection[str], versions: Mapping[int, Version]) -> list[Incident]:
        """The refusals of versions that no node has started and every live one has tried."""
        failed = []
        for version, refusals in list(self._refused.items()):
            name, everywhere = versions[version].name, live and refusals.keys() >= set(live)
            if self._started[version]:
                self._tell(name, version, refusals)
                if everywhere and version not in self._stranded:
                    self._stranded.add(version)
                    log.warning(
                        f"No node that is left can start {name}, so its matches wait for one.",
                        extra={"event": "bot_stranded", "bot": name},
                    )
            elif everywhere:
                failed.append(next(iter(refusals.values())))
                self.forget(version)
        return failed

    def _tell(self, name: str, version: int, refusals: Mapping[str, Incident]) -> None:
        for node, refusal in refusals.items():
            if (version, node) not in self._told:
                self._told.add((version, node))
                log.warning(
                    f"Node {node} is set aside for {name}, which starts elsewhere. There: "
                    f"{refusal.detail}. No fault is charged.",
                    extra={"event": "node_set_aside", "node": node, "bot": name},
                )
