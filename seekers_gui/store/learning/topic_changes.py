"""The log of the user's changes to the topic."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any

from seekers_gui.core.corpus.topic_changes import TopicChange
from seekers_gui.store.database import Database


def add(
    db: Database,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    added_examples: Sequence[int],
    removed_examples: Sequence[int],
    undoes: int | None,
) -> None:
    db.execute(
        """INSERT INTO topic_changes (at, pages, old_values, new_values, added_examples, removed_examples, undoes)
        SELECT ?, count(*), ?, ?, ?, ?, ? FROM pages""",
        (time.time(), *map(json.dumps, (before, after, added_examples, removed_examples)), undoes),
    )


def every(db: Database) -> list[TopicChange]:
    """Lists them all, oldest first."""
    rows = db.rows(
        """SELECT id, at, pages, undoes, old_values, new_values, added_examples, removed_examples
        FROM topic_changes ORDER BY id"""
    )
    changes = []
    for row_id, at, pages, undoes, *values in rows:
        before, after, added, removed = map(json.loads, values)
        changes.append(TopicChange(row_id, at, pages, before, after, added, removed, undoes))
    return changes


def last_standing(db: Database) -> TopicChange | None:
    """The newest that is no undoing, and has not been undone."""
    changes = every(db)
    undone = {change.undoes for change in changes}
    return next((one for one in reversed(changes) if one.undoes is None and one.id not in undone), None)
