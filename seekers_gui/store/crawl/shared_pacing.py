"""Lets the crawls of one user take turns at a host, through a small database outside any project."""

import contextlib
import sqlite3
from pathlib import Path
from typing import NamedTuple

import platformdirs

_REQUEST_SECONDS = 120.0
"""No request lasts longer, so a crawl that was killed holds up the others no longer than this."""
_POLL_SECONDS = 0.25
_ROUNDING = 0.001
_DAY = 86400.0
_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS turns (host TEXT PRIMARY KEY, owner TEXT, at REAL, delay REAL, is_open) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS rests (host TEXT PRIMARY KEY, owner TEXT, at REAL, until REAL, cause TEXT, detail TEXT)
        WITHOUT ROWID"""


class Rest(NamedTuple):
    """A wait that a host has asked for with Retry-After. It ends at a Unix time, so that it outlasts a restart."""

    until: float
    cause: str
    detail: str


class SharedPacing:
    """The turns and rests of hosts, as all of the user's crawls see them.

    The times of turns are seconds since the computer started, which no change of its clock moves.
    If the file cannot be used, as on a full disk, each crawl still keeps its own pace.
    """

    def __init__(self, owner: str, now: float, unix_time: float) -> None:
        self._owner = owner
        self._connection = sqlite3.connect(":memory:")
        with contextlib.suppress(OSError, sqlite3.Error):
            path = platformdirs.user_state_path("seekers", ensure_exists=True) / "pacing.sqlite"
            _remove_if_damaged(path)
            self._connection = sqlite3.connect(path, timeout=1, isolation_level=None)
            self._connection.executescript(_SCHEMA)
            # A later time is from before a restart of the computer.
            self._connection.execute("DELETE FROM turns WHERE at > ?1 + 60 OR at + delay < ?1 - ?2", (now, _DAY))
            self._connection.execute("DELETE FROM rests WHERE until < ?", (unix_time,))
            # The clock was fast then.
            self._connection.execute("UPDATE rests SET until = until - at + ?1, at = ?1 WHERE at > ?1", (unix_time,))

    def share_rest(self, host: str, rest: Rest, unix_time: float) -> None:
        """Tells the other projects of a rest, unless they know of a longer one."""
        with contextlib.suppress(sqlite3.Error):
            self._connection.execute(
                """REPLACE INTO rests SELECT ?1, ?2, ?3, ?4, ?5, ?6
                    WHERE NOT EXISTS (SELECT 1 FROM rests WHERE host = ?1 AND until > ?4)""",
                (host, self._owner, unix_time, *rest),
            )

    def rest_of(self, host: str, unix_time: float) -> Rest | None:
        """The rest that a host has asked of another project, if it still lasts."""
        with contextlib.suppress(sqlite3.Error):
            query = "SELECT until, cause, detail FROM rests WHERE host = ? AND owner != ? AND until > ?"
            for row in self._connection.execute(query, (host, self._owner, unix_time)).fetchall():
                return Rest(*row)
        return None

    def claim(self, host: str, delay: float, now: float) -> float:
        """Takes the turn and returns 0, or else returns the seconds after which to try again."""
        with contextlib.suppress(sqlite3.Error), self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            last = connection.execute("SELECT owner, at, delay, is_open FROM turns WHERE host = ?", (host,)).fetchone()
            if last and (wait := self._wait(delay, now, *last)) > 0:
                return wait
            connection.execute("REPLACE INTO turns VALUES (?, ?, ?, ?, 1)", (host, self._owner, now, delay))
        return 0.0

    def release(self, host: str, delay: float, now: float) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._connection.execute(
                "UPDATE turns SET at = ?, delay = ?, is_open = 0 WHERE host = ? AND owner = ? AND is_open",
                (now, delay, host, self._owner),
            )

    def _wait(self, delay: float, now: float, owner: str, at: float, their_delay: float, is_open: bool) -> float:
        if owner == self._owner:
            return 0.0 if is_open else at + min(delay, their_delay) - now - _ROUNDING
        return min(at + _REQUEST_SECONDS - now, _POLL_SECONDS) if is_open else at + max(delay, their_delay) - now


def _remove_if_damaged(path: Path) -> None:
    """The file is written without care for power cuts, and a damaged one would end all sharing for good."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=1)) as connection:
            is_damaged = connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        is_damaged = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    if is_damaged:
        for ending in ("-wal", "-shm", ""):
            Path(f"{path}{ending}").unlink(missing_ok=True)
