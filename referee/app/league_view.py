"""Reads a league's data folder, whether or not the league is running."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from referee.domain.default_folder import DATA_ROOT
from referee.domain.errors import BadInputError, suggest
from referee.domain.progress import Progress
from referee.domain.result import Finish, Result
from referee.domain.versions import Stage, Version, current_version, split_version
from referee.experiments.fault_explanation import Explanation, advice_for, explain
from referee.league.reports.calls import all_calls, calls_in
from referee.league.reports.collusion import collusion
from referee.league.reports.records import Records, latest_notes
from referee.league.reports.split import split_standings
from referee.league.reports.standings import breakdown, find_stage, standings
from referee.league.reports.status import LeagueStatus, status_of
from referee.league.reports.tuning_progress import TuningRecord, read_tuning, tuning_report
from referee.league.stage import StageState
from referee.league.suite.folder import Suite
from referee.store.backup import back_up
from referee.store.history import PastRatings
from referee.store.roster import Roster
from referee.store.search import Wanted
from referee.store.store import Store


class BotLog(NamedTuple):
    version: Version
    faults: list[Explanation]
    notes: list[dict[str, Any]]
    output: str

    def as_json(self) -> dict[str, Any]:
        version, faults = self.version, [fault.model_dump(mode="json") for fault in self.faults]
        about = {"bot": version.name, "status": version.status.value, "reason": version.reason}
        return about | {"faults": faults, "notes": self.notes, "output": self.output}


class LeagueView:
    """One connection, for one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.folder, self.code_store, self.settings = store.folder, store.code_store, store.settings
        self.game: str = store.fact("game")
        """The game's own name. `settings.game` may be a path on this machine."""
        self.rules_version: int = store.fact("rules_version")

    @staticmethod
    @contextmanager
    def open(folder: Path) -> Iterator["LeagueView"]:
        """It never writes to the league."""
        if Suite.exists(folder):
            games = ", ".join(game.name for game in Suite.read(folder).games)
            raise BadInputError(f"{folder} has several games. Choose one with --game: {games}.")
        with Store.open(folder, read_only=True) as store:
            yield LeagueView(store)

    @property
    def paused(self) -> bool:
        return bool(self._store.fact("paused"))

    @property
    def matches_played(self) -> int:
        return self._store.results.last_arrival()

    def status(self) -> LeagueStatus:
        return status_of(self._store)

    def report(
        self,
        stage: str | None,
        retired: bool,
        *added: str,
        rank_by: str | None = None,
        by: str | None = None,
    ) -> dict[str, Any]:
        """`croupier standings --json`. It can add collusion, head_to_head and by_position."""
        with self._store.reading():
            state = StageState(self._store, find_stage(self._store, stage), rank_by=rank_by)
            report = standings(self._store, state, retired)
            bots = [row["bot"] for row in report["standings"]]
            if by is not None:
                report["split"] = split_standings(self._store, state, by, bots)
            if "collusion" in added:
                report["collusion"] = collusion(self._store, state)["flags"]
        parts = breakdown(state, bots) if added else {}
        return report | {key: part for key, part in parts.items() if key in added}

    def records(self, bot: str | None = None, finish: Finish | None = None) -> Records:
        """With every bot's private notes, for whoever holds the data folder.

        `bot` keeps the matches of any of its versions, or with a number those of one.
        """
        versions = None
        if bot is not None:
            one, is_numbered = _find_version(bot, self._store.roster), split_version(bot)[1]
            others = () if is_numbered else self.versions().values()
            versions = {one.id, *(other.id for other in others if other.bot == one.bot)}
        return Records(self._store, lambda version: True, Wanted(versions, finish=finish))

    def model_calls(self, bot: str | None = None) -> Iterator[dict[str, Any]]:
        wanted = _find_version(bot, self._store.roster).hash if bot else None
        calls = (call for call in all_calls(self._store) if wanted in (None, call["version"]))
        return ({"game": self.game} | call for call in calls)

    def calls_in(self, match: int, may_read: Callable[[Version], bool]) -> list[dict[str, Any]]:
        return calls_in(self._store, match, may_read)

    def log_of(self, bot: str) -> BotLog:
        """`bot` means the version that plays now, or else the newest. `bot@1` is the first."""
        store = self._store
        with store.reading():
            version = _find_version(bot, store.roster)
            logs, advice = store.logs, advice_for(version.program, store.settings.game)
            faults = [explain(each, self.settings, advice) for each in logs.incidents(version.id)]
            return BotLog(version, faults, latest_notes(store, version.id), logs.output(version.id))

    def back_up(self, destination: Path) -> None:
        back_up(self.folder, destination)

    def versions(self) -> dict[int, Version]:
        return self._store.roster.versions()

    def stages(self) -> list[Stage]:
        return self._store.stages.all()

    def stages_entered_by(self, version: Version) -> list[Stage]:
        return [s for s in self.stages() if version.id in self._store.stages.entered(s.id)]

    def stage_state(self, stage: Stage) -> StageState:
        return StageState(self._store, stage)

    def count_plans(self, stage: Stage) -> int:
        return len(self._store.schedule.plans(stage.id))

    def result(self, match: int) -> tuple[int, Result] | None:
        """With the id of its stage."""
        return self._store.results.get(match)

    def book(self) -> tuple[str, ...]:
        return self._store.book()

    def past_progress(self, most: int = -1) -> list[Progress]:
        return self._store.history.snapshots(most)

    def past_ratings(self, stage: Stage, rank_by: str = "place") -> list[PastRatings]:
        return self._store.history.ratings(stage.id, rank_by)

    def tuning(self) -> tuple[TuningRecord, dict[str, Any]] | None:
        """The search and its report, or None for an ordinary league."""
        record = read_tuning(self._store)
        return (record, tuning_report(self._store, record)) if record else None


def only_league() -> Path:
    """The one league that is kept under the current folder, or else comparison or tuning."""
    leagues = sorted(
        path for path in DATA_ROOT.glob("*") if Store.exists(path) or Suite.exists(path)
    ) or sorted(filter(Store.exists, DATA_ROOT.glob("*/*")))
    if len(leagues) == 1:
        return leagues[0]
    if not leagues:
        raise BadInputError(f"There is no league in ./{DATA_ROOT}. Name its folder with --data.")
    raise BadInputError(f"Choose a league with --data: {', '.join(map(str, leagues))}.")


def _find_version(text: str, roster: Roster) -> Version:
    name, number = split_version(text.removeprefix("sample:"))
    bots = roster.bots()
    if name not in bots:
        advice = suggest(name, sorted(bots)) if bots else "It has no bots yet."
        raise BadInputError(f"There is no bot {name!r} in this league. {advice}")
    versions = [version for version in roster.versions().values() if version.bot == name]
    if number is None:
        return current_version(bots[name], versions) or versions[-1]
    if not 1 <= number <= len(versions):
        raise BadInputError(f"{name!r} has versions 1 to {len(versions)}, not {number}.")
    return versions[number - 1]
