"""The bot processes of one worker."""

from collections.abc import Collection, Iterator
from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from referee.domain.match import Match
from referee.domain.work import COHORT
from referee.worker.config import WorkerConfig
from referee.worker.driver import BotDriver, WorkerContext
from referee.worker.pacing import TableLimit
from referee.worker.sharing.contract import UNDECIDED, Sharing
from referee.worker.sharing_choice import SharingChoice

MOST_PROCESSES = 200
_STARTS_AT_ONCE = 16
_MOST_IN_PLAY, _ADMIT_EVERY = 2 * COHORT, 2.0
"""With so many bots in play, and work for quick ones, one match at a time gets new ones. While any
has yet to start or to pass its trial, it is one match in so long."""
_LOOK_AGAIN = 0.02
_LONGEST_IDLE = 120.0
_KEPT_WARM = 1200 * 10**6
"""Bytes. Past so many, idle processes are kept only for the cohort and for bots slow to start."""
_STARTS_WAITED = 10
"""Such a process is still kept for so many times the CPU time of its start."""
_TRIALS_AT_ONCE = 4
_FOR_BATCHES = 8
"""So many processes of a bot that plays alone let the other seats' turns share messages."""
_START_SHARE = 0.1
"""A seat's processes are doubled so seldom that starting one takes this share of the time."""

NO_PROCESS = -1
"""In a line-up, a seat that the worker's caller plays."""


class Key(NamedTuple):
    """Different lanes, and different seats of one line-up, never share a process.

    So none is dealt the same cards twice, or two hands of one deal.
    """

    version: int
    lane: int
    copy: int
    """Which of that version's seats in the line-up."""
    spare: bool = False
    """A bot that accepts few tables plays slow bots in a second process, or they would fill it."""
    extra: int = 0
    """A bot that plays one match at a time may have further processes, which count from 1."""


def keys_of(match: Match) -> list[Key]:
    lineup, lane = match.lineup, match.lane
    return [Key(v, lane, lineup[:at].count(v)) for at, v in enumerate(lineup) if v != NO_PROCESS]


class ProcessPool:
    """Holds processes while they fit in memory, and lets the longest idle go first."""

    def __init__(self, config: WorkerConfig, context: WorkerContext) -> None:
        self.programs = context.programs
        self.drivers: dict[Key, BotDriver] = {}
        self.choice = SharingChoice(context)
        self._extras: dict[BotDriver, list[BotDriver]] = {}
        """By the first of a seat's processes, for which matches wait."""
        self._grown_at: WeakKeyDictionary[BotDriver, float] = WeakKeyDictionary()
        self._config = config
        self._context = context
        self._admitted_at = self._full_until = 0.0
        self._limits: dict[Key, TableLimit] = {}
        self._sizes: dict[int, int] = {}
        """The memory of each version that has been up."""
        self._start_costs: dict[int, float] = {}
        self._slow: set[int] = set()
        self._narrow: set[int] = set()
        """Quick versions that have a limit of their own."""

    def __iter__(self) -> Iterator[BotDriver]:
        return iter(list(self.drivers.values()))

    def running(self) -> list[BotDriver]:
        """With those that are on trial."""
        return [*self.drivers.values(), *(trial.driver for trial in self.choice.trials.values())]

    def drivers_for(self, match: Match) -> list[BotDriver] | None:
        """One for each bot's seat, not all started, or None while the match must wait for room."""
        keys = keys_of(self.hosted(match))
        if self._narrow and not self._slow.isdisjoint(match.lineup):
            keys = [key._replace(spare=key.version in self._narrow) for key in keys]
        if not all(map(self.drivers.__contains__, keys)):
            if monotonic() < self._full_until:
                return None
            if not self._make_room(keep=keys):
                self._full_until = monotonic() + _LOOK_AGAIN
                return None
            self.drivers |= {key: self._make_driver(key) for key in keys if key not in self.drivers}
            self._admitted_at = monotonic()
        return [self.drivers[key] for key in keys]

    def with_room(self, first: BotDriver) -> BotDriver | None:
        """One of a seat's processes that can take a match now."""
        if first.has_room:
            return first
        return next((each for each in self._extras.get(first, ()) if each.has_room), None)

    def call_for(self, first: BotDriver, lineup: list[BotDriver]) -> BotDriver | None:
        """`with_room`, for a match that has these. If there is none, it starts making room."""
        if found := self.with_room(first):
            return found
        for driver in [first, *self._extras.get(first, ())][: first.reserved]:
            driver.start()
        if first.sharing is not UNDECIDED:
            if first.sharing.tables:
                self._grow(first, lineup)
        elif first.is_live and not first.session.is_starting:
            first.share(self.choice.earned(first.version, self._has_room_for_trial))
            first.start()
        return self.with_room(first)

    def step_trials(self) -> bool:
        choice = self.choice
        return bool(choice.trials) and choice.step({d.version for d in self if d.reserved})

    def hosted(self, match: Match) -> Match:
        """With each trial of a tuning replaced by its host, if it has one."""
        if not (hosts := self._context.hosts):
            return match
        lineup = tuple(hosts.get(self.programs[v].trial_of or 0, v) for v in match.lineup)
        return match._replace(lineup=lineup)

    def review(self) -> None:
        """Stops what has long been idle, and notes what has been learnt of each version."""
        for key, driver in list(self.drivers.items()):
            if driver.is_live and not driver.session.is_starting:
                self._sizes[key.version] = driver.usage.memory
                self._start_costs.setdefault(key.version, driver.usage.cpu)
            if self._is_idle(driver) and monotonic() - driver.used_at > _LONGEST_IDLE:
                self._drop(key)
        self._trim()
        limits = [(driver.version, driver.session.limit) for driver in self]
        widest = max((limit.concurrency for _, limit in limits), default=0)
        for _, limit in limits:
            limit.keep_up_with(widest)
        self._slow = {version for version, limit in limits if limit.is_slow}
        self._narrow = {version for version, limit in limits if limit.declared} - self._slow

    def stop(self, versions: Collection[int]) -> None:
        for driver in self:
            if driver.version in versions and driver.version not in self._context.hosts.values():
                driver.close()

    def close(self) -> None:
        self.choice.step(waiting=set())
        self._extras.clear()
        while self.drivers:
            self.drivers.popitem()[1].close()

    def _trim(self) -> None:
        """A large field visits every bot in turn, and would otherwise fill the memory."""
        if (excess := self._held() - _KEPT_WARM) <= 0:
            return
        by_age = sorted(self.drivers.items(), key=lambda item: item[1].used_at)
        cohort = list(dict.fromkeys(key.version for key, _ in reversed(by_age)))[:COHORT]
        for key, driver in by_age:
            wait = _STARTS_WAITED * self._start_costs.get(key.version, 0)
            is_cold = key.version not in cohort and monotonic() - driver.used_at > wait
            if excess > 0 and is_cold and self._is_idle(driver):
                excess -= driver.usage.memory
                self._drop(key)

    def _has_room_for_trial(self) -> bool:
        trials = len(self.choice.trials)
        return not trials or (trials < _TRIALS_AT_ONCE and self._held() < self._config.memory / 2)

    def _grow(self, first: BotDriver, lineup: list[BotDriver]) -> None:
        """Gives a bot that plays one match at a time more processes, where they would be of use."""
        now = monotonic()
        if (now - self._grown_at.setdefault(first, now)) * _START_SHARE < first.start_seconds:
            return
        self._grown_at[first] = now
        if not self.programs[first.version].code:
            return
        extras = self._extras.setdefault(first, [])
        has, size = 1 + len(extras), max(self._sizes.get(first.version, 0), first.most_memory, 1)
        # Other bots must not be evicted for them.
        fitting = (3 * self._config.memory // 4 - self._held()) // size
        spare = MOST_PROCESSES // 2 - len(self.drivers)
        count = min(has, self._useful(lineup) - has, first.reserved, fitting, spare)
        key = next(key for key, driver in self.drivers.items() if driver is first)
        keys = (key._replace(extra=number) for number in range(1, MOST_PROCESSES))
        for new in [each for each in keys if each not in self.drivers][: max(count, 0)]:
            self.drivers[new] = self._make_driver(new, first.sharing)
            extras.append(self.drivers[new])

    def _useful(self, lineup: list[BotDriver]) -> int:
        """How many matches of these bots are worth playing at once."""
        sessions = [driver.session for driver in lineup]
        if waiting := [s for s in sessions if s.limit.is_slow and not s.effort.is_computing]:
            return max(_FOR_BATCHES, *(session.limit.concurrency for session in waiting))
        if any(session.effort.is_thinking for session in sessions):
            return self._config.cores // max(driver.threads for driver in lineup)
        return 1 if all(driver.sharing.tables for driver in lineup) else _FOR_BATCHES

    def _drop(self, key: Key) -> None:
        driver = self.drivers.pop(key)
        self._extras.pop(driver, None)
        if key.extra:
            self._extras[self.drivers[key._replace(extra=0)]].remove(driver)
        driver.close()

    def _is_idle(self, driver: BotDriver) -> bool:
        return not (driver.session.tables or driver.reserved or self._extras.get(driver))

    def _make_driver(self, key: Key, sharing: Sharing = UNDECIDED) -> BotDriver:
        program, config = self.programs[key.version], self._config
        if key not in self._limits:
            self._limits[key] = TableLimit(config.settings, program.tables, config.first_tables)
        driver = BotDriver(self._context, key.version, program, self._limits[key])
        driver.share(sharing)
        driver.start()
        return driver

    def _make_room(self, keep: list[Key]) -> bool:
        """One match may always be played, whatever it needs."""
        starting = [driver for driver in self if driver.session.is_starting]
        if len(starting) >= _STARTS_AT_ONCE or self._is_crowded():
            return False
        while self._held() >= self._config.memory or len(self.drivers) >= MOST_PROCESSES:
            idle = [key for key, d in self.drivers.items() if self._is_idle(d) and key not in keep]
            if not idle:
                return all(map(self._is_idle, self))
            self._drop(min(idle, key=lambda key: self.drivers[key].used_at))
        unknown = self._config.settings.limits.memory // 4
        to_come = sum(
            max(self._sizes.get(d.version, unknown) - d.usage.memory, 0) for d in starting
        )
        return self._held() + to_come < self._config.memory

    def _is_crowded(self) -> bool:
        """Whether quick bots have work enough. Another would only slow them, and take memory.

        A field of new bots would else spend all its time on starts, and finish no match.
        """
        sessions = ((driver.version, driver.session) for driver in self)
        busy = {v for v, s in sessions if s.is_starting or s.is_on_the_clock or s.can_advance}
        if len(busy := busy - self._slow) > COHORT and self._held() > _KEPT_WARM:
            return True
        in_play = {driver.version for driver in self if driver.session.tables or driver.reserved}
        is_settled = not any(
            d.session.is_starting or (d.reserved and d.sharing is UNDECIDED) for d in self
        )
        is_due = is_settled or monotonic() - self._admitted_at > _ADMIT_EVERY
        return bool(busy) and len(in_play) >= _MOST_IN_PLAY and not is_due

    def _held(self) -> int:
        return sum(driver.usage.memory for driver in self.running())
