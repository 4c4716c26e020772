"""The tables at which people are playing. There are only so many, and idle ones close."""

import logging
import secrets
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from referee.cluster.delivery import deliver, read_chunk
from referee.model.errors import BadInputError
from referee.model.program import Entry
from referee.model.quantities import show_duration
from referee.model.result import Fault
from referee.model.settings import Settings
from referee.sandbox.sandbox import NoSandboxError
from referee.server.errors import TooOftenError
from referee.server.pages.card_scenes import Scene, SceneBuilder, is_card_game, seat_names
from referee.store.store import Store
from referee.table.chance import league_secret
from referee.table.table import Seat
from referee.worker.config import WorkerConfig
from referee.worker.local import SharedMatch, StartError

log = logging.getLogger(__name__)

MOST_TABLES = 4
IDLE_SECONDS = 600.0
_MOST_SCENES = 2000
"""The latest so many are kept for a browser that has fallen behind."""
_MOST_REMEMBERED = 64
"""Tables that are over stay for their result to be read."""
_NO_SANDBOX = (
    "These bots are run only in the sandbox, which does not work on this machine. "
    "`croupier doctor` says how to get it."
)


@dataclass(frozen=True)
class HumanView:
    """All that the person's browser may be sent."""

    state: Literal["starting", "thinking", "turn", "over", "closed"] = "starting"
    turn: int = 0
    """Counts the person's turns, so that a move that is sent twice is played once."""
    legal: tuple[str, ...] = ()
    scenes: tuple[Scene, ...] = ()
    seen: int = 0
    """How many scenes there have been."""
    seen_before: int = 0
    """How many there had been at the person's turn before."""
    text: str = ""
    """The position, in a game that has no card table; or why the table closed."""
    faults: tuple[Fault, ...] = ()
    scores: tuple[float, ...] = ()
    ranks: tuple[int, ...] = ()


class HumanMatch:
    """A person's match. It is played in a thread of its own, and `sight` is all that comes out."""

    def __init__(
        self, config: WorkerConfig, code_store: Path, bots: Sequence[Entry], idle_seconds: float
    ) -> None:
        self.key = secrets.token_urlsafe(16)
        self.names = seat_names(["You", *(bot.name for bot in bots)])
        self.sight = HumanView()
        self._idle_seconds = idle_seconds
        self._changed = threading.Condition()
        self._choice: int | None = None
        self._leaving = False
        self._thread = threading.Thread(
            target=self._run, args=(config, code_store, bots), daemon=True
        )
        self._thread.start()

    @property
    def is_open(self) -> bool:
        return self.sight.state not in ("over", "closed")

    def choose(self, turn: int, action: str) -> None:
        with self._changed:
            sight = self.sight
            if sight.state != "turn" or sight.turn != turn:
                return
            if action not in sight.legal:
                raise BadInputError(
                    f"That move is not legal. Choose from: {', '.join(sight.legal)}."
                )
            self._choice = sight.legal.index(action)
            self.sight = replace(sight, state="thinking", legal=())
            self._changed.notify()

    def leave(self, patience: float = 5) -> None:
        """Waits for the bots to be stopped."""
        with self._changed:
            self._leaving = True
            self._changed.notify()
        self._thread.join(patience)

    def _run(self, config: WorkerConfig, code_store: Path, bots: Sequence[Entry]) -> None:
        try:
            with closing(SharedMatch(config)) as match:
                for bot in bots:
                    archive = code_store / f"{bot.program.code}.tar"
                    deliver(archive, match.worker.builds.code_store, read_chunk)
                match.seat([None, *(bot.program for bot in bots)])
                last = self._play(match)
        except StartError as error:
            last = self._closed(
                f"{self.names[error.incident.version]} could not be started: {error}."
            )
        except NoSandboxError:
            last = self._closed(_NO_SANDBOX)
        except Exception as error:
            # The cause may name paths on this machine, so it is for the organiser alone.
            log.error(f"A person's table failed: {error}", extra={"event": "table_failed"})
            last = self._closed("The table failed, through no fault of yours. Tell the organiser.")
        self.sight = last

    def _play(self, match: SharedMatch) -> HumanView:
        game = match.worker.game
        witness = SceneBuilder(game, 0, self.names) if is_card_game(game) else None
        while True:
            seat = match.play_on(lambda: self._leaving)
            if self._leaving:
                return self._closed("You left the table.")
            table = match.table
            if table.error:
                raise table.error
            sight = replace(self.sight, faults=tuple(table.faults), text="")
            if witness:
                scenes = witness.see(match.seats[0].shown)
                kept = (*sight.scenes, *scenes)[-_MOST_SCENES:]
                sight = replace(
                    sight, scenes=kept, seen=sight.seen + len(scenes), seen_before=sight.seen
                )
            elif seat:
                sight = replace(sight, text=table.position(seat))
            if seat is None:
                return replace(sight, state="over", scores=table.scores, ranks=table.ranks)
            if not self._ask(seat, sight):
                idle = show_duration(self._idle_seconds)
                return self._closed(f"The table closed after {idle} without a move.")

    def _ask(self, seat: Seat, sight: HumanView) -> bool:
        """Whether the person answered, or left, in time."""
        legal = tuple(action.name for action in seat.table.runner.actions(seat))
        with self._changed:
            self._choice = None
            self.sight = replace(sight, state="turn", turn=sight.turn + 1, legal=legal)
            answered = self._changed.wait_for(
                lambda: self._choice is not None or self._leaving, self._idle_seconds
            )
            if self._choice is not None:
                seat.choice = seat.legal[self._choice]
            return answered

    def _closed(self, why: str) -> HumanView:
        return replace(self.sight, state="closed", legal=(), text=why)


class HumanMatches:
    def __init__(self, most: int = MOST_TABLES, idle_seconds: float = IDLE_SECONDS) -> None:
        self.most = most
        self.idle_seconds = idle_seconds
        self._visits: dict[str, HumanMatch] = {}
        self._lock = threading.Lock()

    def find(self, key: str | None) -> HumanMatch | None:
        return self._visits.get(key or "")

    def seat(self, store: Store, bots: Sequence[Entry], hidden: Sequence[Path] = ()) -> HumanMatch:
        """Opens a table with cards of its own: the league's secret has no part in it."""
        config = WorkerConfig(
            _terms(store), league_secret(None), (store.folder.absolute(), *hidden)
        )
        with self._lock:
            over = [key for key, visit in self._visits.items() if not visit.is_open]
            if len(self._visits) - len(over) >= self.most:
                raise TooOftenError("Every table is taken. Try again in a few minutes.", 60)
            for key in over[:-_MOST_REMEMBERED]:
                del self._visits[key]
            visit = HumanMatch(config, store.code_store, bots, self.idle_seconds)
            self._visits[visit.key] = visit
        return visit

    def close(self) -> None:
        for patience in (0, 5):
            for visit in list(self._visits.values()):
                visit.leave(patience)


def _terms(store: Store) -> Settings:
    """A visitor's click must not run a bot less confined than the organiser has run it."""
    settings = store.settings
    if settings.sandbox == "auto" and not store.fact("ran_without_sandbox"):
        return settings.model_copy(update={"sandbox": "required"})
    return settings
