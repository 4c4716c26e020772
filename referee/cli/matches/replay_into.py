"""`replay --into`: gives a bot a seat's recorded turns, and tells where it differs or fails."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from textwrap import indent
from typing import Any

from referee.cli.matches.narration import tell_incident
from referee.cli.matches.recorded import Recorded
from referee.cli.terminal import say, show_log
from referee.cluster.delivery import deliver
from referee.config.settings import Settings
from referee.domain.errors import BadInputError, CroupierError
from referee.domain.program import Entry, Program
from referee.domain.result import FaultKind
from referee.domain.text import printable
from referee.domain.versions import split_version
from referee.domain.work import Incident
from referee.league.entries import enter
from referee.league.file import LeagueConfig, league_of
from referee.table.decisions import decisions_of, steps_of
from referee.table.extras import EVERYTHING
from referee.table.verify import Record
from referee.worker.config import WorkerConfig
from referee.worker.local import StartError
from referee.worker.recorded_seat import RecordedSeat
from referee.worker.recorded_turns import RecordedTurns, Replayed

_MOST_POSITIONS = 3


def replay_into(
    recorded: Recorded,
    bot: str | None,
    seat: int | None,
    params: Mapping[str, Any],
    game: str | None,
    **flags: str | None,
) -> bool:
    """Whether the bot plays as recorded, with no fault. Without `bot`, one is waited for."""
    record = recorded.record
    named, rules = recorded.rules(game)
    table = {"seats": rules.seats, "options": rules.options, **flags}
    league = league_of([bot] if bot else [], game=named, **table)
    if bot and league.bots[0].is_engine:
        raise BadInputError(
            "A match cannot be replayed into an engine. `croupier logs` has the position of each "
            "fault, to give to the engine by hand."
        )
    seat = _likely_seat(record, league) if seat is None else seat
    steps = steps_of(record, rules) if recorded.counts_steps else {}
    settings = league.settings
    if recorded.settings:
        terms = {key: getattr(recorded.settings, key) for key in ("clock", "tc", "limits", "build")}
        settings = settings.model_copy(update=terms)

    show_log()
    config = WorkerConfig(settings, b"", tuple(bot.source for bot in league.bots))
    turns: RecordedSeat | RecordedTurns
    if config.referee:
        turns = RecordedSeat(config, record, seat, _seed(record, seat))
    else:
        decisions = decisions_of(record, rules, seat, EVERYTHING)
        turns = RecordedTurns(config, seat, _seed(record, seat), decisions)
    program = Program(code="")
    if bot:
        candidate = replace(league.bots[0], params=dict(params))
        program = enter(candidate, turns.worker.builds.code_store, settings).program
        if warning := turns.worker.sandbox.warning:
            say(warning, "yellow")
    if recorded.programs:
        kept = {
            "params",
            "args",
            "env",
            "secret_env",
            "tc",
            "weights",
            *(() if program.python else ["python"]),
        }
        started_with = recorded.programs[seat].model_dump(include=kept)
        program = program.model_copy(update=started_with)
        if program.weights and recorded.code_store:
            deliver(recorded.code_store / f"{program.weights}.tar", turns.worker.builds.code_store)
    program = program.model_copy(update={"params": {**program.params, **params}})

    name = league.bots[0].name if bot else "your bot"
    _print(f"Match {record.id}, seat {seat} ({record.seats[seat]}), into {name}.")
    entry = Entry(name, program)
    try:
        return _tell(turns.feed(program), entry, settings, steps)
    except StartError as error:
        raise CroupierError(tell_incident(entry, error.incident, settings)) from None


def _likely_seat(record: Record, league: LeagueConfig) -> int:
    """The one of the bot's name, or else the one that forfeited, or the only one."""
    names = [bot.name for bot in league.bots]
    own = {seat for seat, name in enumerate(record.seats) if split_version(name)[0] in names}
    failed = {fault.seat for fault in record.faults} & set(range(len(record.seats)))
    for seats in (own & failed, own, failed, set(range(len(record.seats)))):
        if len(seats) == 1:
            return seats.pop()
    listed = ", ".join(f"{seat} is {name}" for seat, name in enumerate(record.seats))
    raise BadInputError(f"Choose a seat with --seat: {listed}.")


def _seed(record: Record, seat: int) -> int:
    seeds = record.bot_seeds or ()
    if seat < len(seeds) and 0 <= seeds[seat] < 2**48:
        return seeds[seat]
    say("Its seed is not on record, so a bot that draws random numbers will differ.", "yellow")
    return 0


def _tell(
    replayed: Iterable[Replayed], entry: Entry, settings: Settings, steps: Mapping[int, int]
) -> bool:
    asked = differing = 0
    for decision, answer, output in replayed:
        asked += 1
        where = f"At step {steps[decision.move]}" if steps else f"After {decision.move} moves"
        if decision.judge and isinstance(answer, str) and (objection := decision.judge(answer)):
            refused = f"It sent {answer!r:.500}: {objection}"
            answer = Incident(0, FaultKind.ILLEGAL, "the game refused its action", refused)
        if isinstance(answer, Incident):
            was = decision.fault
            verdict = f"it fails, where the record has {decision.played}"
            if was:
                same = was.kind is answer.kind
                verdict = "it fails as recorded" if same else f"the {was.kind} fault is now another"
            wrote = output.decode(errors="replace")
            told = answer._replace(
                position=decision.position,
                output=wrote if answer.output.strip() in wrote else answer.output,
            )
            _print(f"\n{where}, {verdict}.\n{tell_incident(entry, told, settings)}")
            return False
        if output:
            printed = output.decode(errors="replace").removesuffix("\n")
            say(f"{where}, it printed:\n{indent(printed, '    ')}")
        if decision.fault:
            _print(
                f"\n{where}, it plays {answer}. The recorded {decision.fault.kind} fault is gone."
            )
        elif _meaning(answer) != _meaning(decision.played):
            differing += 1
            _print(f"{where}, it plays {answer}, where the record has {decision.played}.")
            if differing <= _MOST_POSITIONS:
                _print(indent(decision.position, "    "))
    turns = f"{asked} turn{'' if asked == 1 else 's'}"
    how = f"differs from the record in {differing} of" if differing else "played as recorded, in"
    _print(f"\nIt {how} {turns}.")
    return not differing


def _meaning(action: object) -> object:
    """JSON is the same whatever the order of its keys, and an empty one is no action."""
    if isinstance(action, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(action)
            return None if value in ({}, []) else value
    return action


def _print(text: str) -> None:
    print(printable(text), flush=True)
