"""What the worker may ask about the way in which a bot's matches meet its processes."""

from dataclasses import dataclass
from typing import ClassVar

from referee.domain.work import SharingNote


@dataclass(frozen=True)
class Sharing:
    """The defaults are those of a bot that nothing is known of yet, and are safe for any.

    A process is `used` once it has been told of a match, until it says that it is renewed.
    """

    reason: str = ""
    advice: str = ""
    """What its author could do to have it run faster."""
    is_proven: bool = False
    """Whether a trial has shown that its matches do not meet."""

    name: ClassVar[str] = ""
    description: ClassVar[str] = ""
    tables: ClassVar[int | None] = None
    """The most that a process will ever hold. With a limit, a seat may have several processes."""
    has_match_clock: ClassVar[bool] = True
    """Whether each match begins with a full bank."""

    def admits(self, tables: int, is_used: bool) -> bool:
        """Whether a process that holds so many may be seated at another."""
        return not (tables or is_used)

    def keeps(self, is_used: bool) -> bool:
        """Whether a process that holds none may live on."""
        return True

    @property
    def note(self) -> SharingNote:
        return SharingNote(self.name, self.description, self.reason, self.advice)


UNDECIDED = Sharing()
