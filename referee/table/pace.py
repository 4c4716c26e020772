"""How many turns go in a message, and how many tables are open."""

FIRST_TABLES = 16
_STRIDE, _WARY_STRIDE = 31, 7
"""The tables that a clean match adds, before and after any process has died."""


class Pace:
    """Keeps a message to what its bot has lately answered in a quarter of the time that it has."""

    def __init__(self) -> None:
        self._most = 1
        self._rate = 0.0
        self.seconds = 0.0
        """How long the latest message took."""

    def turns(self, time_left: float) -> int:
        return max(1, min(self._most, int(self._rate * time_left / 4)))

    def note(self, turns: int, seconds: float) -> None:
        self.seconds = seconds
        rate = turns / max(seconds, 1e-6)
        # A small message is mostly overhead, and says little about how a large one would go.
        if 2 * turns >= self._most or rate > self._rate or seconds > 0.01:
            self._rate = rate
        self._most = max(self._most, 2 * turns)


class Window:
    """How many tables to keep open: many for quick bots, few for slow or failing ones.

    It widens as matches finish, so a bot that always fails is found out at a few tables. It never
    depends on how many moves were forced, which the bots could then work out.
    """

    def __init__(self, most: int, message_seconds: float, first: int = FIRST_TABLES) -> None:
        self._most = most
        self._message_seconds = message_seconds
        self._proven = first
        self._stride = _STRIDE
        self._timely = 1.0

    @property
    def tables(self) -> int:
        return max(1, min(self._most, self._proven, int(self._timely)))

    def note_sweep(self, tables: int, processes: int, seconds: float) -> None:
        """Aims for messages that take their bots `message_seconds`."""
        fitting = tables * processes * self._message_seconds / max(seconds, 1e-6)
        if fitting < tables:
            self._timely = max(fitting, tables / 2)
        else:
            self._timely = min(max(self._timely, min(fitting, 2 * tables)), self._most)

    def note_finish(self) -> None:
        self._proven = min(self._proven + self._stride, self._most)

    def note_death(self) -> None:
        """Every open table of a dead process must be replayed, so keep fewer."""
        self._proven = max(FIRST_TABLES, self._proven // 2)
        self._stride = _WARY_STRIDE
