"""The warm processes of one worker."""

from collections.abc import Callable, Iterator
from time import monotonic

from referee.model.match import Match
from referee.worker.player import Player

MOST_PROCESSES = 200
_LONGEST_IDLE = 120.0

Key = tuple[int, int, int]
"""A version, a lane, and which of that version's seats in the line-up.

Different lanes and different seats of one line-up never share a process, so none is dealt the same
cards twice, or two hands of one deal.
"""


def keys_of(match: Match) -> list[Key]:
    lineup, lane = match.lineup, match.lane
    return [(version, lane, lineup[:seat].count(version)) for seat, version in enumerate(lineup)]


class Pool:
    """Holds processes while they fit in `memory`, and lets the longest idle go first."""

    def __init__(self, memory: int, make_player: Callable[[int], Player]) -> None:
        self._memory = memory
        self._make_player = make_player
        self._players: dict[Key, Player] = {}

    def __iter__(self) -> Iterator[Player]:
        return iter(list(self._players.values()))

    def __len__(self) -> int:
        """The number of live processes."""
        return sum(player.connection is not None for player in self._players.values())

    def players_for(self, match: Match) -> list[Player] | None:
        """A player for each seat, not all started, or None while the match must wait for room."""
        keys = keys_of(match)
        if not all(map(self._players.__contains__, keys)):
            if not self._make_room(keep=keys):
                return None
            for key in keys:
                if key not in self._players:
                    self._players[key] = self._make_player(key[0])
        players = [self._players[key] for key in keys]
        if any(p.max_tables is not None and p.tables >= p.max_tables for p in players):
            return None
        return players

    def look_in(self) -> None:
        for key, player in list(self._players.items()):
            player.look_in()
            if not player.tables and monotonic() - player.used_at > _LONGEST_IDLE:
                self._players.pop(key).stop()

    def close(self) -> None:
        while self._players:
            self._players.popitem()[1].stop()

    def _make_room(self, keep: list[Key]) -> bool:
        """One match may always be played, whatever it needs."""
        while self._is_full():
            idle = [key for key, p in self._players.items() if not p.tables and key not in keep]
            if not idle:
                return not any(player.tables for player in self._players.values())
            self._players.pop(min(idle, key=lambda key: self._players[key].used_at)).stop()
        return True

    def _is_full(self) -> bool:
        held = sum(p.connection.usage.memory for p in self._players.values() if p.connection)
        return held >= self._memory or len(self._players) >= MOST_PROCESSES
