"""For a frontier that is larger than memory: the ids of many URLs at once, and their saved priorities."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from seekers_gui.core.states import UrlState
from seekers_gui.store.database import Database

Ids = NDArray[np.int64]
Saved = NDArray[np.float16]
_BLOCK = 1 << 15
_HALF = np.dtype("<f2")


def held(db: Database) -> Ids:
    return _ids(db.value("SELECT group_concat(id, ' ') FROM urls WHERE state = 'held'"))


def at_host(db: Database, host: str, state: UrlState) -> Ids:
    query = "SELECT group_concat(id, ' ') FROM urls WHERE state = ? AND host_id = (SELECT id FROM hosts WHERE name = ?)"
    return _ids(db.value(query, (state, host)))


def queued_by_host(db: Database, below: int) -> Iterator[tuple[str, NDArray[np.int32]]]:
    """The caller may write between hosts. One text for each reads ten times as fast as one row for each URL."""
    query = """SELECT host_id, (SELECT name FROM hosts WHERE id = host_id), group_concat(iif(id < ?, id, NULL), ' ')
        FROM urls WHERE state = 'queued' AND host_id > ? GROUP BY host_id ORDER BY host_id LIMIT 1"""
    host_id = -1
    while rows := db.rows(query, (below, host_id)):
        [(host_id, name, ids)] = rows
        yield name, _ids(ids).astype(np.int32)


def chosen_by_user(db: Database, most: int) -> list[int]:
    """The pinned URLs and the seeds that are queued."""
    return db.column(
        """SELECT id FROM urls INDEXED BY urls_pinned WHERE pinned AND state = 'queued'
        UNION ALL SELECT id FROM urls INDEXED BY urls_seeds WHERE depth = 0 AND state = 'queued' LIMIT ?""",
        (most,),
    )


def with_parents(db: Database, ids: Sequence[int]) -> list[tuple[int, int | None]]:
    """These URLs with their parents, in the order given."""
    return db.rows(
        "SELECT u.id, u.parent_id FROM json_each(?) j CROSS JOIN urls u ON u.id = j.value", (json.dumps(ids),)
    )


def _ids(text: str | None) -> Ids:
    return np.fromstring(text or "", np.int64, sep=" ")


def load_priorities(db: Database, size: int) -> Saved:
    """The saved priorities by URL id, with NaN for a URL that has none.

    They say only which to load next, so they may be lost.
    """
    saved = np.full((size // _BLOCK + 1, _BLOCK), np.nan, _HALF)
    for block, packed in db.execute("SELECT block, priorities FROM saved_priorities WHERE block < ?", (len(saved),)):
        saved[block] = np.frombuffer(packed, _HALF)
    return saved.ravel()


def save_priorities(db: Database, ids: NDArray[np.int64], priorities: NDArray[np.float64]) -> None:
    saved = load_priorities(db, int(ids.max(initial=0)))
    saved[ids] = priorities
    blocks = np.flatnonzero(np.bincount(ids // _BLOCK)).tolist()
    db.execute_many(
        "REPLACE INTO saved_priorities VALUES (?, ?)",
        ((block, saved.reshape(-1, _BLOCK)[block].tobytes()) for block in blocks),
    )
