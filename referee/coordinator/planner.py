"""Keeps the backlog filled from the stages' formats, and true to their fields."""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from referee.coordinator.backlog import Backlog
from referee.coordinator.challenge_queue import ChallengeQueue
from referee.coordinator.checkpoints import Checkpoints
from referee.coordinator.dispatch import Capacity, Held
from referee.domain.errors import BadInputError
from referee.domain.match import Match, Plan
from referee.domain.result import Result
from referee.domain.versions import Version
from referee.formats.contract import Format, Pause, Situation
from referee.league.finished_stages import is_complete
from referee.league.stage import FormatMaker, StageState, format_of
from referee.ratings.tally import Tally
from referee.store.store import Store

log = logging.getLogger(__name__)

_MOST_HELD_UP = 1_000_000
"""With so many matches waiting for slow bots, the quick ones wait too."""
_LINEUPS_KEPT = 1000
_OPEN_TO_NEWCOMERS = ("ladder", "round-robin", "gauntlet")
_MAKE_WAY_EVERY = 30.0
"""In a rush of uploads, a ladder would else drop each plan before its processes had started."""


class Planner:
    """It goes by the store alone, so whatever else writes there can change the league."""

    def __init__(self, store: Store, backlog: Backlog, make_format: FormatMaker) -> None:
        self._store = store
        self._backlog = backlog
        self._challenges = ChallengeQueue()
        self._make_format = make_format
        self.states: dict[int, StageState] = {}
        self.versions: dict[int, Version] = {}
        self._revision: int | None = None
        self.unchallengeable: set[int] = set()
        """The versions that are left out of the unrated matches that have been asked for so far."""
        self._playable: dict[int, list[int]] = {}
        self._loaded: defaultdict[int, int] = defaultdict(int)
        """For each stage, how many of its plans have been put in the backlog."""
        self._pauses: dict[int, Pause] = {}
        """What each format last said, until there is a reason to ask again."""
        self._outdated: defaultdict[int, int] = defaultdict(int)
        """For each stage, the id below which matches were planned before its latest newcomer."""
        self._made_way_at = -inf
        self._last_lineups: dict[int, NDArray[np.int32]] = {}
        self._awaits_entries = False
        self.faults = 0
        self._checkpoints = Checkpoints(store)

    @property
    def tallies(self) -> list[Tally]:
        return [state.tally for state in self.states.values()]

    def refresh(self) -> bool:
        """Reads what is new of the stages, versions and plans. Whether any field has changed."""
        changed = False
        with self._store.reading():
            seen, self._revision = self._revision, self._store.roster.revision()
            if is_revised := seen != self._revision:
                self.versions = self._store.roster.versions(self.versions)
            self._awaits_entries = bool(self._store.fact("awaits_entries"))
            for stage in self._store.stages.all():
                if stage.id not in self.states:
                    self.states[stage.id] = StageState(self._store, stage, self._make_format)
                    self.faults += self.states[stage.id].count_faults()
                state = self.states[stage.id]
                if state.stage != stage:
                    self._pauses.pop(stage.id, None)
                    if state.stage.format_options != stage.format_options:
                        state.set_format(self._make_format(stage))
                state.stage = stage
                if is_revised:
                    state.see_versions(self.versions)
                self._load(state)
        for id, state in self.states.items():
            if self._playable.get(id) != (playable := self._field(state)):
                if set(playable) - set(self._playable.get(id, playable)):
                    self._make_way(state)
                self._playable[id], changed = playable, True
                self._pauses.pop(id, None)
            if not state.stage.rated:
                # They may since have been cancelled, or a final may have begun.
                self._challenges.take_back(self._backlog.remove_outside(id, []))
                self._withdraw(state, self._challenges.remove_outside(playable) if changed else [])
            elif changed:
                self._withdraw(state, self._backlog.remove_outside(id, playable))
        return changed

    def plan(self, capacity: Capacity, keep_running: bool = False) -> None:
        """With `keep_running` more bots may come, so a format waits for those that it lacks."""
        for id, state in self.states.items():
            if keep_running and self._awaits_entries and state.stage.is_main:
                continue
            while state.format and self._playable[id] and id not in self._pauses:
                wanted = capacity.matches + self._held_up(state, capacity.full)
                if len(self._backlog) > wanted:
                    break
                situation = state.situation(wanted, self._room(state, capacity), capacity.pace)
                answer = (
                    _ask_patiently(state.format, situation)
                    if keep_running
                    else state.format.next(situation)
                )
                if isinstance(answer, Plan):
                    self._store.schedule.add(id, answer)
                    self._load(state)
                    self._last_lineups[id] = answer.lineups[-_LINEUPS_KEPT:]
                else:
                    self._pauses[id] = answer
        self._release_challenges(capacity)

    def review(self, capacity: Capacity) -> None:
        """A ladder drops what a slow bot cannot use, and is asked again as room and pace grow."""
        for id, state in self.states.items():
            if state.stage.format == "ladder" and (capacity.quotas or state.schedule.pending):
                seats = self._backlog.seats(id)
                for version, wanted in capacity.quotas.items():
                    if seats[version] > 2 * (kept := wanted * self._store.settings.seats):
                        self._withdraw(state, self._backlog.remove_beyond(id, version, kept))
                self._pauses.pop(id, None)

    def is_finished(self) -> bool:
        return all(map(self._is_finished, self.states.values()))

    def just_completed(self) -> list[StageState]:
        """The stages that have played their last match, and have not yet been finished."""
        return [
            state
            for id, state in self.states.items()
            if (self._pauses.get(id) is Pause.DONE or not state.stage.open)
            and not state.stage.finished
            and is_complete(state)
        ]

    def plays_rated(self, version: int) -> bool:
        return any(s.stage.rated and version in self._playable[id] for id, s in self.states.items())

    def expected(self) -> int | None:
        total = 0
        for state in self.states.values():
            situation = state.situation()
            if state.format is None or not state.stage.open or self._is_finished(state):
                total += situation.scheduled
            elif (expected := state.format.expected(situation)) is None:
                return None
            else:
                total += expected
            total -= state.void
        return total

    def note_results(self, stored: Mapping[int, Sequence[Result]]) -> None:
        for id, results in stored.items():
            state = self.states[id]
            state.tally.add(self._store.results.as_outcomes(results))
            if state.stage.rated:
                self._challenges.note_rated(len(results))
            self.faults += sum(len(result.faults) for result in results)
            state.see_schedule()
            self._pauses.pop(id, None)

    def note_voids(self, stages: Iterable[int]) -> None:
        for id in set(stages):
            self.states[id].see_schedule()
            self._pauses.pop(id, None)

    def is_rated(self, match: int) -> bool:
        unrated = (state for state in self.states.values() if not state.stage.rated)
        return not any(state.schedule.has_match(match) for state in unrated)

    def withdraw(self, matches: Sequence[Match]) -> None:
        for state in self.states.values():
            self._withdraw(state, [match.id for match in matches])

    def unwanted(self, held: Held) -> set[int]:
        """The ids of those that should not begin: the outdated, and challenges during a final."""
        stages = [state.stage for id, state in self.states.items() if self._playable[id]]
        has_final = any(stage.rated and not stage.is_main for stage in stages)
        waiting = {stage.id for stage in stages if has_final and not stage.rated}
        return self._outdated_among(held) | {match.id for stage, match in held if stage in waiting}

    def put_back(self, held: Held) -> None:
        """Matches that came back unplayed wait again, unless one of their bots has left."""
        by_stage: defaultdict[int, list[Match]] = defaultdict(list)
        for stage, match in held:
            by_stage[stage].append(match)
        gone = self._outdated_among(held)
        for id, matches in by_stage.items():
            self._withdraw(self.states[id], sorted(m.id for m in matches if m.id in gone))
            if current := [match for match in matches if match.id not in gone]:
                self._backlog.put_back(id, current)

    def save(self, last: bool = False) -> None:
        """Saves the totals. Only the `last` time does it wait for them."""
        (self._checkpoints.finish if last else self._checkpoints.advance)(self.states.values())

    def leading_scores(self) -> dict[str, float]:
        """Of the ten leaders, by name, as last saved. Empty unless the league ranks by score."""
        sign = -1 if self._store.fact("lower_is_better") else 1
        leaders = list(self._checkpoints.scores.items())[:10]
        return {self.versions[id].name: sign * merit for id, merit in leaders}

    def _outdated_among(self, held: Held) -> set[int]:
        """The ids of those that seat a bot that has left, or that must make way for a new one."""
        playable = {stage: set(self._playable[stage]) for stage in {stage for stage, _ in held}}
        return {
            match.id
            for stage, match in held
            if match.id < self._outdated[stage] or not playable[stage].issuperset(match.lineup)
        }

    def _release_challenges(self, capacity: Capacity) -> None:
        """They get a share beside the main stage, and wait for a final to end."""
        for id, state in self.states.items():
            if state.stage.rated:
                continue
            busy = [s.stage for s in self.states.values() if s.stage.rated and s.schedule.pending]
            may_play, asked = all(stage.is_main for stage in busy), state.schedule.unfinished
            # Their share is bounded already, and a version may be replaced while they queue.
            self._backlog.urgent = id if busy and may_play else None
            if may_play and (
                matches := self._challenges.release(asked, capacity.matches, bool(busy))
            ):
                self._backlog.put_back(id, matches)

    def _held_up(self, state: StageState, full: Collection[int]) -> int:
        """The matches that wait for a slow bot, if planning further would give others a game."""
        lineups = self._last_lineups.get(state.stage.id)
        if not full or (
            state.stage.format != "ladder"
            and lineups is not None
            and np.isin(lineups, list(full)).any(axis=1).all()
        ):
            return 0
        return min(self._backlog.count_seating(full), _MOST_HELD_UP)

    def _room(self, state: StageState, capacity: Capacity) -> dict[int, int]:
        """None is given until a bot has used half of what it had, so that plans are not tiny."""
        seats = self._backlog.seats(state.stage.id) if capacity.quotas else {}
        return {v: n if 2 * seats[v] < n else 0 for v, n in capacity.quotas.items()}

    def _field(self, state: StageState) -> list[int]:
        if not state.stage.rated:
            if not state.schedule.pending:
                self.unchallengeable.clear()
            return [version for version in state.field if version not in self.unchallengeable]
        settled = state.format is not None and state.format.settled(state.situation())
        return state.field if state.stage.open and not (settled or state.stage.finished) else []

    def _is_finished(self, state: StageState) -> bool:
        if state.schedule.pending:
            return False
        if state.format is None or state.stage.finished or not state.stage.open:
            return True
        if not self._playable[state.stage.id]:
            return state.stage.matches is not None or bool(state.field)
        return self._pauses.get(state.stage.id) is Pause.DONE

    def _load(self, state: StageState) -> None:
        """Call it only when the versions are known: another's plan may seat a new one."""
        id = state.stage.id
        state.see_schedule()
        for plan in state.schedule[self._loaded[id] :]:
            if plan.pending and state.stage.rated:
                self._backlog.add(id, self._store.schedule.pending(plan))
            elif plan.pending:
                self._challenges.add(plan.first_id, self._store.schedule.pending(plan))
        self._loaded[id] = len(state.schedule)

    def _make_way(self, state: StageState) -> None:
        """Drops what has not begun, so that a newcomer does not wait behind it, or miss it all."""
        if state.stage.format == "ladder" and state.stage.matches is None:
            if time.monotonic() - self._made_way_at < _MAKE_WAY_EVERY:
                return
            self._made_way_at = time.monotonic()
        if state.stage.format in _OPEN_TO_NEWCOMERS and state.schedule:
            last = state.schedule[-1]
            self._outdated[state.stage.id] = last.first_id + last.size
            self._withdraw(state, self._backlog.remove_outside(state.stage.id, []))

    def _withdraw(self, state: StageState, ids: list[int]) -> None:
        if ids:
            self._store.schedule.withdraw(ids)
            state.see_schedule()
            self._pauses.pop(state.stage.id, None)


def _ask_patiently(format: Format, situation: Situation) -> Plan | Pause:
    if len(situation.field) < 2 and not situation.schedule:
        return Pause.WAIT
    try:
        return format.next(situation)
    except BadInputError as error:
        log.warning(f"Play waits: {error}", extra={"event": "format_waiting"})
        return Pause.WAIT


def has_work(store: Store, make_format: FormatMaker = format_of) -> bool:
    """Whether it is worth starting Ray. A format's complaint about its options comes out here."""
    planner = Planner(store, Backlog(), make_format)
    planner.refresh()
    planner.plan(Capacity())
    return not planner.is_finished()
