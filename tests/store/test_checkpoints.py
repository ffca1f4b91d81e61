"""No writer may get in while a checkpoint runs, since older versions of SQLite then lose commits."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from seekers_gui.store import database

LOG_BYTES = database._LOG_BYTES
ROW_BYTES = 1 << 20


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "crawl.sqlite"
    path.touch()
    with closing(database.Database(path)) as db:
        db.create("CREATE TABLE blobs (blob)")
        yield db


def write(db, size):
    for _ in range(size // ROW_BYTES):
        with db.transaction():
            db.execute("INSERT INTO blobs VALUES (zeroblob(?))", (ROW_BYTES,))


def test_a_checkpoint_shuts_out_writers_but_not_readers(db):
    seen = []

    def meddle(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(db.path, timeout=0)) as other:
                seen.append(other.execute("SELECT count(*) > 0 FROM blobs").fetchone())
                try:
                    other.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    seen.append(str(error))

    db.expect_many_writes()
    db.execute("SELECT 1").connection.set_trace_callback(meddle)
    empty = db.path.stat().st_size
    write(db, LOG_BYTES - ROW_BYTES)
    assert db.path.stat().st_size == empty
    write(db, 3 * ROW_BYTES)
    assert seen == [(1,), "database is locked"]
    assert db.path.stat().st_size > LOG_BYTES - ROW_BYTES


def test_the_log_shrinks_once_a_long_read_has_ended(db):
    log = Path(f"{db.path}-wal")
    with closing(database.Database(db.path)) as reader, reader.reading():
        reader.value("SELECT count(*) FROM blobs")
        write(db, LOG_BYTES + 4 * ROW_BYTES)
        assert reader.value("SELECT count(*) FROM blobs") == 0
        assert log.stat().st_size > LOG_BYTES
    write(db, 2 * ROW_BYTES)
    assert log.stat().st_size <= LOG_BYTES
    assert db.value("SELECT count(*) FROM blobs") == LOG_BYTES // ROW_BYTES + 6
