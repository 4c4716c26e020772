"""What a worker's players share, and where they note each fault."""

from collections.abc import Sequence
from dataclasses import dataclass

from croupier.game import Game
from referee.model.report import Incident, Report
from referee.model.result import FaultKind
from referee.model.settings import ClockSettings
from referee.table.table import Seat
from referee.worker.connection import Connection, DeathError, OwnDelay


@dataclass
class Room:
    game: Game
    clock: ClockSettings
    delay: OwnDelay
    report: Report
    """Where they note what happens. The worker swaps it for a new one as it reports."""
    deaths: int = 0
    thinking: float = 0.0
    """Seconds spent waiting for answers."""

    def charge(
        self, version: int, seat: Seat, kind: FaultKind, detail: str, output: str = ""
    ) -> None:
        """Forfeits a waiting seat, for what its bot did at this very turn."""
        self._forfeit(seat, Incident(version, kind, detail, output), seat.table.position(seat))

    def blame(self, version: int, owed: Sequence[Seat], death: DeathError, when: str = "") -> None:
        """Forfeits the oldest of the seats, if there is one, for a death at no turn of its own."""
        incident = Incident(version, death.kind, f"{death.detail}{when}", death.output)
        if seat := next((seat for seat in owed if not seat.forfeited), None):
            # Its position would send the bot's author looking in the wrong place.
            self._forfeit(seat, incident, position="")
        else:
            self.report.incidents.append(incident)

    def collect(self, version: int, connection: Connection) -> None:
        report = self.report
        if output := connection.process.take_output():
            report.output[version] = report.output.get(version, b"") + output
        report.memory[version] = max(report.memory.get(version, 0), connection.most_memory)

    def _forfeit(self, seat: Seat, incident: Incident, position: str) -> None:
        move = seat.forfeit(incident.kind, incident.detail).move
        self.report.incidents.append(
            incident._replace(
                match=seat.table.match.id, seat=seat.index, move=move, position=position
            )
        )
