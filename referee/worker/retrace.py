"""Feeds one seat's recorded turns to a bot's process, whatever it now answers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from croupier import varints
from croupier.v1 import referee_pb2 as pb
from croupier.view import Action
from referee.bots.build import BuildError, Builds, default_cache
from referee.model.program import Program
from referee.model.report import Incident
from referee.model.result import FaultKind
from referee.sandbox.sandbox import Sandbox
from referee.table.clock import Clock
from referee.table.decisions import Decision
from referee.wire import messages
from referee.wire.line import Line
from referee.worker.connection import BotProcess, Connection, DeathError, OwnDelay, reaching
from referee.worker.guest import Guest
from referee.worker.player import FAILURE_DETAILS
from referee.worker.worker import Brief

_TABLE = 1


class Retraced(NamedTuple):
    decision: Decision
    answer: Action | Incident
    output: bytes
    """What the bot wrote since its last answer."""


class StartError(Exception):
    def __init__(self, detail: str, output: str) -> None:
        self.incident = Incident(0, FaultKind.STARTUP, detail, output)


class Retrace:
    def __init__(self, brief: Brief) -> None:
        self._settings = brief.settings
        self._game, plugin = brief.unpack_game()
        self.sandbox = Sandbox.choose(brief.settings.sandbox, brief.hidden)
        self.builds = Builds(default_cache(), self.sandbox, brief.settings, plugin)

    def feed(
        self, program: Program, seat: int, seed: int, decisions: Sequence[Decision]
    ) -> Iterator[Retraced]:
        """Up to the bot's first fault. A program with no code is waited for. Raises StartError."""

        def spawn(line: Line, env: Mapping[str, str]) -> BotProcess:
            if not program.code:
                return Guest(self._settings.game, env)
            launch = reaching(self.builds.prepare(program), line, env)
            return self.sandbox.start(launch, self._settings.limits)

        clock = self._settings.clock
        try:
            connection = Connection(spawn, OwnDelay())
        except BuildError as error:
            raise StartError(error.detail, error.output) from None
        try:
            connection.greet(messages.welcome(self._game, program.params, clock), clock.startup)
            starts, running = [pb.Start(table=_TABLE, seat=seat, seed=seed)], Clock(clock)
            for decision in decisions:
                answer = self._ask(connection, pb.Turns(starts=starts), decision, running)
                yield Retraced(decision, answer, connection.process.take_output())
                if isinstance(answer, Incident):
                    return
                starts = []
        except DeathError as death:
            raise StartError(death.detail, death.output) from None
        finally:
            connection.close()

    def _ask(
        self, connection: Connection, turns: pb.Turns, decision: Decision, clock: Clock
    ) -> Action | Incident:
        turns.time_left = max(clock.left, 0)
        turns.tables.append(_TABLE)
        turns.legal.append(varints.pack(decision.turn.legal))
        if self._game.actions:
            turns.events.append(decision.turn.shown)
        else:
            turns.observations.append(decision.turn.shown)
            turns.names.add(names=decision.turn.names)
        message = pb.PlayResponse(turns=turns).SerializeToString()
        try:
            (answers,) = connection.exchange(message, [_TABLE], 0, clock)
        except DeathError as death:
            return Incident(0, death.kind, death.detail, death.output)
        for kind, text in answers.failures.values():
            return Incident(0, kind, FAILURE_DETAILS[kind], text)
        (action,), names = answers.actions, self._game.actions
        if action in decision.legal:
            return decision.legal[decision.legal.index(action)]
        name = names[action] if action < len(names) else f"action {action}"
        return Incident(0, FaultKind.ILLEGAL, f"{name} was not a legal move")
