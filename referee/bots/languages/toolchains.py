"""Which languages and build tools this machine has."""

from functools import cache
from typing import NamedTuple

from referee.bots.errors import MachineError
from referee.bots.languages.language import Language, Tool
from referee.bots.languages.registry import LANGUAGES, TOOLS


class Toolchain(NamedTuple):
    language: str
    """Or the name of a build tool."""
    available: bool
    detail: str
    """The suffixes of its files, or why it is missing. It names no path, so it may be public."""
    remedy: str | None = None
    """For whoever keeps the machine."""


@cache
def toolchains() -> tuple[Toolchain, ...]:
    return tuple(map(_look_for, TOOLS))


def _look_for(tool: Tool) -> Toolchain:
    try:
        for needed in (tool, tool.runs_on if isinstance(tool, Language) else None):
            if needed and needed.runtime:
                needed.runtime()
    except MachineError as error:
        return Toolchain(tool.name, False, error.detail, error.output.strip())
    detail = ", ".join(tool.suffixes) if isinstance(tool, Language) else "for C and C++ projects"
    return Toolchain(tool.name, True, detail)


def languages_here() -> list[str]:
    missing = {each.language for each in toolchains() if not each.available}
    return [language.name for language in LANGUAGES if language.name not in missing]
