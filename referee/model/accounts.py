"""Those who take part in a hosted league, and what they send."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator

from referee.model.names import check_name
from referee.model.program import Program

ORGANISER = "organiser"


def check_entrant_name(text: str) -> str:
    """Like a bot's, but it may be an address. Raises ValueError."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    check_name(name.replace("@", "-"))
    if name.casefold() == ORGANISER:
        raise ValueError(f"{ORGANISER!r} is not an entrant's name")
    return name


EntrantName = Annotated[str, AfterValidator(check_entrant_name)]


@dataclass(frozen=True)
class Account:
    id: int
    """What bots and versions know as their owner."""
    name: str
    details: dict[str, str]
    """The other columns of its row in the roster."""
    extension: float | None
    """When entries close for this entrant, if that is later than for the rest."""
    finalist: str | None
    """The bot that it has named for the final."""
    has_token: bool

    @property
    def is_organiser(self) -> bool:
        return self.name == ORGANISER

    def may_manage(self, owner: int | None) -> bool:
        """Whether it may replace a bot of that owner, and read its code and logs."""
        return self.is_organiser or owner == self.id


class SubmissionState(StrEnum):
    QUEUED = "queued"
    BUILDING = "building"
    CHECKING = "checking"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    """It passed, but its owner had made a later choice by then."""
    WITHDRAWN = "withdrawn"

    @property
    def is_open(self) -> bool:
        return self in (SubmissionState.QUEUED, SubmissionState.BUILDING, SubmissionState.CHECKING)


@dataclass(frozen=True)
class Submission:
    id: int
    owner: int
    bot: str
    program: Program
    received_at: float
    state: SubmissionState
    version: int | None
    """The version that it became, once it has passed."""
    summary: str
    report: str
    """The compiler's message, or what the check found. It is not public."""
    failures: int
    """How often a failure of ours has kept it from a verdict."""
