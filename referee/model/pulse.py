"""How a league stands at one moment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pulse:
    """Stored as JSON, so fields are only ever added."""

    at: float = 0.0
    began_at: float = 0.0
    """When this run began. Rates make sense only between pulses of one run."""
    state: str = "starting"
    """starting, running, waiting (for bots or workers), paused, stopped or finished."""
    matches: int = 0
    """Stored, in all runs and all stages; so too `decisions` and `faults`."""
    decisions: int = 0
    faults: int = 0
    expected: int | None = None
    """The matches that there will be in all, or None if there is no end."""
    queued: int = 0
    """Matches that are scheduled and have not begun."""
    tables: int = 0
    workers: int = 0
    busy: int = 0
    processes: int = 0
