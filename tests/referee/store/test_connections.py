"""Checkpoints, and a database that cannot be opened."""

import os
import resource
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest

from referee.store.database import Database, StoreError


@pytest.fixture
def path(tmp_path):
    Database(tmp_path / "old.sqlite", create=True).close()
    return tmp_path / "old.sqlite"


def test_the_wal_stays_short_and_nobody_can_write_during_a_checkpoint(path, monkeypatch):
    connect, could_write = sqlite3.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(path, timeout=0)) as rival, suppress(sqlite3.OperationalError):
                could_write.append(False)
                rival.execute("BEGIN IMMEDIATE")
                could_write[-1] = True

    def traced(*args, **how):
        connection = connect(*args, **how)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    with closing(Database(path)) as writer:
        assert writer.value("PRAGMA wal_autocheckpoint") == 0
        writer.skip_disk_sync()
        for number in range(30):
            with writer.writing():
                writer.run("INSERT INTO moves VALUES (?, zeroblob(1 << 20))", number)
            assert path.with_name("old.sqlite-wal").stat().st_size < 10 * 2**20
    assert could_write == [False] * 3


@pytest.mark.parametrize("spare", [0, 1, 2])
def test_a_lack_of_descriptors_is_named(path, spare):
    limits, taken = resource.getrlimit(resource.RLIMIT_NOFILE), []
    resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 20, limits[1]))
    try:
        with suppress(OSError):
            while True:
                taken.append(os.dup(0))
        for _ in range(spare):
            os.close(taken.pop())
        with pytest.raises(StoreError, match="too many open files"):
            Database(path)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        for descriptor in taken:
            os.close(descriptor)
