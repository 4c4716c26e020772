"""A later release's migration, applied to this one's data."""

import sqlite3
from contextlib import closing

import pytest

from referee.store import database
from referee.store.database import Database

ADD_COLUMN = "ALTER TABLE owners ADD COLUMN motto TEXT NOT NULL DEFAULT 'none; yet';\n"


@pytest.fixture
def path(tmp_path):
    with closing(Database(tmp_path / "old.sqlite", create=True)) as old:
        old.run("INSERT INTO owners (name) VALUES ('ann')")
    return old.path


@pytest.fixture
def next_migration(path, monkeypatch):
    file = path.with_name("next.sql")
    monkeypatch.setattr(database, "_MIGRATIONS", [*database._MIGRATIONS, file])
    return file


def test_older_data_is_brought_up_to_date_once(path, next_migration):
    next_migration.write_text(ADD_COLUMN)
    for _ in range(2):
        with closing(Database(path)) as new:
            assert new.rows("SELECT name, motto FROM owners") == [("ann", "none; yet")]


def test_a_migration_that_fails_changes_nothing(path, next_migration):
    before = path.read_bytes()
    next_migration.write_text(f"{ADD_COLUMN}DROP TABLE missing;\n")
    with pytest.raises(sqlite3.OperationalError, match="missing"):
        Database(path)
    assert path.read_bytes() == before
