"""A fault, explained to its bot's author. It quotes the bot, so it is not for the public."""

import re
from pathlib import PurePosixPath
from textwrap import indent

from pydantic import BaseModel

from referee.bots.hints import hint
from referee.model.quantities import show_bytes
from referee.model.report import Incident
from referee.model.result import FaultKind
from referee.model.settings import Settings
from referee.model.text import printable

_TOLD_BY_OUTPUT = (FaultKind.STARTUP, FaultKind.CRASH, FaultKind.ERROR)
"""With other kinds, a traceback in the output is an earlier one, and would mislead."""
ONE_MATCH_ADVICE = (
    "Keep each match's state apart, in `self` or by `table`, or put `tables: 1` in bot.yaml."
)
_FRAME = re.compile(r'File "([^"\n]+)", line (\d+) in (\S+)')


class Explanation(BaseModel, frozen=True):
    kind: FaultKind
    detail: str
    match: int | None = None
    """None if no match was forfeited."""
    seat: int | None = None
    move: int | None = None
    position: str = ""
    output: str = ""
    """The traceback, or the last of what the bot or its build wrote."""
    hint: str | None = None


def explain(incident: Incident, settings: Settings) -> Explanation:
    found = hint(incident.output) if incident.kind in _TOLD_BY_OUTPUT else None
    advice = " ".join(filter(None, [_whereabouts(incident), _advice(incident, settings)]))
    told = found or advice
    if incident.tables > 1:
        mixed = f"It was playing {incident.tables:,} matches at once, and may have mixed them up."
        told = f"{told}\n{mixed} {ONE_MATCH_ADVICE}".strip()
    return Explanation(
        kind=incident.kind,
        detail=incident.detail,
        match=incident.match,
        seat=incident.seat,
        move=incident.move,
        position=printable(incident.position),
        output=printable(incident.output),
        hint=told or None,
    )


def tell_fault(fault: Explanation) -> str:
    where = f" in match {fault.match}, seat {fault.seat}, after {fault.move} moves"
    parts = [f"{fault.kind}{'' if fault.match is None else where}: {fault.detail}"]
    if fault.position:
        parts += ["  It saw:", indent(fault.position, "    ")]
    if fault.output.strip():
        parts += ["  It wrote:", indent(fault.output.rstrip(), "    ")]
    if fault.hint:
        parts += [f"  Hint: {line}" for line in fault.hint.splitlines()]
    return printable("\n".join(parts))


def _whereabouts(incident: Incident) -> str | None:
    """The innermost of the bot's own lines, in the stack that Python writes at a signal."""
    _, marker, stack = incident.output.rpartition("(most recent call first):")
    for file, line, function in _FRAME.findall(stack if marker else ""):
        if file.endswith(("/croupier/wire/tables.py", "/croupier/wire/client.py")):
            break
        if not re.search("^<|/lib/python|/packages/", file):
            return printable(f"It was at {PurePosixPath(file).name}, line {line}, in {function}.")
    return None


def _advice(incident: Incident, settings: Settings) -> str | None:
    clock, detail = settings.clock, incident.detail
    match incident.kind:
        case FaultKind.TIMEOUT:
            return (
                f"Its clock holds {clock.bank:g} s at most, and gains {clock.per_move:g} s with "
                "each answer. CPU time on other threads and between turns is charged too. "
                "Look for an endless loop, or think for less than view.per_move."
            )
        case FaultKind.ILLEGAL:
            return "Answer with one of the legal actions, on every path through your code."
        case FaultKind.PROTOCOL:
            return "Compare what it sends with the protocol, which referee.proto specifies."
        case FaultKind.MEMORY:
            return (
                f"It may hold {show_bytes(settings.limits.memory)}, and needed more with just one "
                "match. Keep less, or have the league raise limits.memory."
            )
    if detail.startswith("exited with status 0 while starting"):
        return "It ended without calling the referee. A Python bot's last line is run(YourBot)."
    if detail.startswith("did not "):
        return "Load less at the start, and see that it gets as far as run(YourBot)."
    if "no one turn" in detail:
        return (
            "Asked for the same turns again, it answered them. Look at on_end, at other threads, "
            "and at whatever its matches share."
        )
    if detail.startswith("exited") and incident.kind is FaultKind.CRASH:
        return "A bot must keep running between moves and matches. Look for a call to exit."
    if detail.startswith(("killed by SIGSEGV", "killed by SIGBUS")):
        return "It touched memory that is not its own. Look for a bad index or endless recursion."
    return None
