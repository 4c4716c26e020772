"""A worker for matches that a person watches."""

from collections.abc import Mapping

from referee.model.report import Order, Report
from referee.table.table import Table
from referee.wire.line import Line
from referee.worker.connection import BotProcess
from referee.worker.guest import Guest
from referee.worker.worker import Worker


class WatchedWorker(Worker):
    guest: int | None = None
    """The version that the person will start."""
    stepwise = False
    """Whether to report before each bot is asked, which may take long."""

    @property
    def table(self) -> Table | None:
        return next(iter(self._open), None)

    def play(self, order: Order, seconds: float) -> Report:
        return super().play(order, 0 if self.stepwise else seconds)

    def spawn(self, version: int, line: Line, env: Mapping[str, str]) -> BotProcess:
        if version == self.guest:
            return Guest(self._settings.game, env)
        return super().spawn(version, line, env)
