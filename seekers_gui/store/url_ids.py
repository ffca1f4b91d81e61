"""The ids of many URLs at once, for a frontier that is larger than memory."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from seekers_gui.core.states import UrlState
from seekers_gui.store.database import Database

Ids = NDArray[np.int64]


def held(db: Database) -> Ids:
    return _ids(db.value("SELECT group_concat(id, ' ') FROM urls WHERE state = 'held'"))


def at_host(db: Database, host: str, state: UrlState) -> Ids:
    query = "SELECT group_concat(id, ' ') FROM urls WHERE state = ? AND host_id = (SELECT id FROM hosts WHERE name = ?)"
    return _ids(db.value(query, (state, host)))


def queued_by_host(db: Database, below: int) -> Iterator[tuple[str, NDArray[np.int32]]]:
    """One text for each host reads ten times as fast as one row for each URL."""
    query = """SELECT name,
        (SELECT group_concat(id, ' ') FROM urls WHERE state = 'queued' AND host_id = h.id AND +id < ?) FROM hosts h"""
    return ((name, _ids(ids).astype(np.int32)) for name, ids in db.execute(query, (below,)) if ids)


def chosen_by_user(db: Database, most: int) -> list[int]:
    """The pinned URLs and the seeds that are queued."""
    return db.column(
        """SELECT id FROM urls INDEXED BY urls_pinned WHERE pinned AND state = 'queued'
        UNION ALL SELECT id FROM urls INDEXED BY urls_seeds WHERE depth = 0 AND state = 'queued' LIMIT ?""",
        (most,),
    )


def with_parents(db: Database, ids: Sequence[int]) -> list[tuple[int, int | None]]:
    """In the order given."""
    return db.rows(
        "SELECT u.id, u.parent_id FROM json_each(?) j CROSS JOIN urls u ON u.id = j.value", (json.dumps(ids),)
    )


def _ids(text: str | None) -> Ids:
    return np.fromstring(text or "", np.int64, sep=" ")
