"""Bots' versions and a league's stages, as they are stored."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from referee.model.program import Program

MAIN_STAGE = "main"
UNRATED_STAGE = "unrated"
FINAL_STAGE = "final"


class Status(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"
    """Replaced, removed or not yet let in. Its results still count."""
    BENCHED = "benched"
    FAILED = "failed"
    """It could not be built or started."""


@dataclass(frozen=True)
class Version:
    id: int
    bot: str
    number: int
    hash: str
    program: Program
    status: Status
    reason: str
    """Why it is benched or failed. It is public."""
    owner: int | None
    created_at: float

    @property
    def name(self) -> str:
        """`mine`, then `mine@2`. It never changes."""
        return self.bot if self.number == 1 else f"{self.bot}@{self.number}"


@dataclass(frozen=True)
class Stage:
    id: int
    name: str
    format: str | None
    """None for a stage whose matches are asked for one by one."""
    format_options: dict[str, Any]
    matches: int | None
    """None if it is open-ended."""
    duplicate: bool
    open: bool
    """Whether its matches are being played."""

    @property
    def rated(self) -> bool:
        return self.format is not None


@dataclass(frozen=True)
class Bot:
    name: str
    owner: int | None
    """None for a bot of the league file."""
    chosen: int | None
    """The version that its owner wants played. None if the bot is withdrawn or has no owner."""
    decided_at: float
    """When that choice was made. For a submission, that is when it was received."""
    held: str | None
    """Why the organiser has benched it, whatever its version."""
