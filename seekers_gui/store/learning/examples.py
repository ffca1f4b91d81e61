"""The examples and counter-examples, which can be too long for the topic's file."""

import json
from collections.abc import Iterable

from seekers_gui.core.documents import Example
from seekers_gui.core.records import TopicExample
from seekers_gui.store.database import Database


def add(db: Database, entries: Iterable[TopicExample]) -> list[int]:
    """Returns their ids."""
    query = """INSERT INTO examples (source, title, text, cited_urls, structure, relevant, from_label)
        VALUES (?, ?, ?, ?, ?, ?, ?)"""
    ids = []
    for entry in entries:
        example = entry.example
        # A file's name can hold bytes that are no Unicode.
        texts = [text.encode(errors="replace").decode() for text in (example.source, example.title, example.text)]
        texts += json.dumps(example.cited_urls), example.structure
        ids.append(db.insert(query, (*texts, entry.relevant, entry.from_label)))
    return ids


def set_removed(db: Database, ids: Iterable[int], *, removed: bool) -> None:
    db.execute_many("UPDATE examples SET removed = ? WHERE id = ?", ((removed, example_id) for example_id in ids))


def delete_removed(db: Database) -> None:
    db.execute("DELETE FROM examples WHERE removed")


def every(db: Database, *, with_removed: bool = False) -> list[TopicExample]:
    rows = db.rows(
        """SELECT source, title, text, cited_urls, structure, relevant, from_label, id FROM examples
        WHERE removed <= ? ORDER BY id""",
        (with_removed,),
    )
    return [
        TopicExample(
            Example(source, title, text, tuple(json.loads(cited)), structure), bool(relevant), bool(from_label), row_id
        )
        for source, title, text, cited, structure, relevant, from_label, row_id in rows
    ]


def features(db: Database, space: str) -> dict[int, bytes]:
    """The features of the examples that have been read in this feature space."""
    return dict(db.rows("SELECT id, features FROM examples WHERE space = ?", (space,)))


def set_features(db: Database, example_id: int, space: str, packed: bytes) -> None:
    db.execute("UPDATE examples SET space = ?, features = ? WHERE id = ?", (space, packed, example_id))
