"""A league's stages, and the versions entered in each."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from referee.model.roster import Stage
from referee.store.database import Database


class Stages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Stage]:
        rows = self._db.rows(
            "SELECT id, name, format, format_options, matches, duplicate, open "
            "FROM stages ORDER BY id"
        )
        return [
            Stage(id, name, format, json.loads(options), matches, bool(duplicate), bool(open))
            for id, name, format, options, matches, duplicate, open in rows
        ]

    def named(self, name: str) -> Stage | None:
        return next((stage for stage in self.all() if stage.name == name), None)

    def put(
        self,
        name: str,
        format: str | None,
        format_options: Mapping[str, Any],
        matches: int | None,
        duplicate: bool,
    ) -> Stage:
        """Adds an open stage, or changes the one of that name."""
        self._db.run(
            """INSERT INTO stages (name, format, format_options, matches, duplicate, open)
               VALUES (?1, ?2, ?3, ?4, ?5, 1) ON CONFLICT (name)
               DO UPDATE SET format = ?2, format_options = ?3, matches = ?4, duplicate = ?5""",
            name,
            format,
            json.dumps(format_options),
            matches,
            duplicate,
        )
        return next(stage for stage in self.all() if stage.name == name)

    def set_open(self, stage: int, open: bool) -> None:
        self._db.run("UPDATE stages SET open = ? WHERE id = ?", open, stage)

    def enter(self, stage: int, versions: Iterable[int]) -> None:
        self._db.run_many(
            "INSERT OR IGNORE INTO entries (stage_id, version_id) VALUES (?, ?)",
            [(stage, version) for version in versions],
        )

    def entered(self, stage: int) -> list[int]:
        """In order of entry. The stage's field is those of them that are active."""
        rows = self._db.rows("SELECT version_id FROM entries WHERE stage_id = ? ORDER BY id", stage)
        return [version for (version,) in rows]
