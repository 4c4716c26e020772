"""What an organiser decides about a league. Times are in seconds and sizes in bytes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

SandboxMode = Literal["auto", "required", "off"]


class Section(BaseModel):
    """Settings that cannot be changed once read, and among which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class ClockSettings(Section):
    per_move: float = 0.1
    bank: float = 2.0
    startup: float = 10.0


class Limits(Section):
    """What one bot process, with all its children, may use."""

    memory: int = 2**30
    processes: int = 128
    open_files: int = 256
    scratch: int = 64 * 2**20
    output: int = 2**20


class Benching(Section):
    """A bot is benched once it has `faults` faults that make up `share` of its latest matches."""

    faults: int = 10
    share: float = 0.5


class Settings(Section):
    """A league, without its bots. `seats` and `options` are resolved."""

    name: str = "league"
    game: str
    seats: int
    options: dict[str, Any] = {}
    format: str = "round-robin"
    format_options: dict[str, Any] = {}
    matches: int = 1000
    duplicate: bool = False
    seed: int | None = None
    anchor: str | None = None
    clock: ClockSettings = ClockSettings()
    limits: Limits = Limits()
    bench: Benching = Benching()
    sandbox: SandboxMode = "auto"
    tables: int = 4096
    """The most tables that one worker keeps open."""
    keep_moves: Literal["all", "faults"] | float = "all"
