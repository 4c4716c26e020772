"""What a worker is told to do, and what it reports."""

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

from referee.domain.match import Match
from referee.domain.program import Program
from referee.domain.result import Cause, FaultKind, Result, Void

COHORT = 16
"""The most bots that a worker is expected to keep running."""
SLICE_SECONDS = 0.25
"""How long a worker plays for each request, unless workers are many."""

LATENCY_BOUNDS = (1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


class Incident(NamedTuple):
    """A fault, with what its bot's author needs to understand it. It is not public."""

    version: int
    kind: FaultKind
    detail: str
    output: str = ""
    """The traceback, or the last of what the process wrote."""
    match: int | None = None
    """None if no match was forfeited."""
    seat: int | None = None
    move: int | None = None
    position: str = ""
    tables: int = 0
    """How many matches the process was playing, if it lived on and may have mixed them up."""
    cause: Cause | None = None


class Obstacle(NamedTuple):
    """Why a machine cannot run a version now. It is no fault of the bot's."""

    version: int
    detail: str
    advice: str = ""


class Quota(NamedTuple):
    """For a version that takes few tables, because it is slow, large or still starting."""

    wanted: int
    """How many of its matches the worker would like to have waiting."""
    room: int
    """How many more that is than it has."""
    is_slow: bool = True
    """Whether its turns take long, or its start does."""
    is_computing: bool = False


@dataclass
class Timing:
    """How long a version's decisions took. Those of one message are taken to be equally long."""

    seconds: float = 0.0
    counts: list[int] = field(default_factory=lambda: [0] * (len(LATENCY_BOUNDS) + 1))
    """Decisions that took up to each of LATENCY_BOUNDS, and then those that took longer."""
    slowest: float = 0.0

    @property
    def decisions(self) -> int:
        return sum(self.counts)

    @property
    def mean(self) -> float:
        return self.seconds / max(self.decisions, 1)

    def note(self, decisions: int, seconds: float) -> None:
        self.seconds += seconds
        self.counts[bisect_left(LATENCY_BOUNDS, seconds / decisions)] += decisions
        self.slowest = max(self.slowest, seconds / decisions)

    def add(self, other: "Timing") -> None:
        self.seconds += other.seconds
        self.counts = list(map(add, self.counts, other.counts))
        self.slowest = max(self.slowest, other.slowest)


class ProcessStart(NamedTuple):
    """A process that came up."""

    version: int
    seconds: float


class SharingNote(NamedTuple):
    """How a version's matches meet its processes, for its author."""

    name: str
    description: str
    reason: str
    advice: str


@dataclass
class WorkRequest:
    matches: list[Match] = field(default_factory=list)
    programs: dict[int, Program] = field(default_factory=dict)
    """Versions that are new to the worker, or that it should try to start again."""
    benched: frozenset[int] = frozenset()
    """Versions to stop asking. Their matches are returned or abandoned, unless forfeited."""
    recall: bool = False
    """Return every match that has not begun."""
    closing: bool = False
    """There will be no more: let the bots hear of their last matches, and stop them."""
    seconds: float = SLICE_SECONDS
    """How long to play before reporting."""
    urgent: set[int] = field(default_factory=set)
    """The ids of the matches that go ahead of all that wait."""
    unwanted: set[int] = field(default_factory=set)
    """The ids of matches to return, unless they have begun."""

    def recalls(self, match: Match) -> bool:
        return self.recall or match.id in self.unwanted


@dataclass
class WorkReport:
    """What has happened at a worker since its last report, and how it stands."""

    results: list[Result] = field(default_factory=list)
    voids: list[Void] = field(default_factory=list)
    returned: list[Match] = field(default_factory=list)
    """Matches that have not begun."""
    abandoned: list[Match] = field(default_factory=list)
    """Matches whose bot was benched in mid-play. Their cards have been seen."""
    incidents: list[Incident] = field(default_factory=list)
    refusals: list[Incident] = field(default_factory=list)
    """Versions that could not be built or started for a new match. That may be the node's fault."""
    obstacles: list[Obstacle] = field(default_factory=list)
    starts: list[ProcessStart] = field(default_factory=list)
    output: dict[int, bytes] = field(default_factory=dict)
    timings: dict[int, Timing] = field(default_factory=dict)
    memory: dict[int, int] = field(default_factory=dict)
    """The most that a process of each version was seen to hold."""
    sharing: dict[int, SharingNote] = field(default_factory=dict)
    """For each version that a process has just been settled for."""
    capacity: int = 0
    """How many unfinished matches it would like to hold."""
    quotas: dict[int, Quota] = field(default_factory=dict)
    tables: int = 0
    seated: dict[int, int] = field(default_factory=dict)
    """How many tables each version holds."""
    waiting: int = 0
    busy: bool = False
    """Whether it had more to do when its time was up."""
    processes: int = 0

    @property
    def ended(self) -> list[int]:
        """The ids of the matches that began and are over."""
        return [each.id for kind in (self.results, self.voids, self.abandoned) for each in kind]

    def standing(self) -> "WorkReport":
        """Only how the worker stands, without what has happened."""
        return WorkReport(
            capacity=self.capacity,
            quotas=self.quotas,
            tables=self.tables,
            seated=self.seated,
            waiting=self.waiting,
            processes=self.processes,
        )
