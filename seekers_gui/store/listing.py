"""Queries for the window's views."""

from seekers_gui.store.database import Database


def revision(db: Database) -> int:
    """Changes when a connection other than this thread's commits."""
    return int(db.value("PRAGMA data_version"))


def open_warnings(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM warnings WHERE state = 'open'"))
