"""The counts of the corpus's words, kept so that only new texts need to be read."""

import json
from typing import Any

from seekers_gui.store import pages
from seekers_gui.store.captures import WITH_TEXT, unpack_text
from seekers_gui.store.corpus.repeats import RepeatedLines
from seekers_gui.store.database import Database

TextKey = int
"""The id of a row of `texts`, which is negative while its text is rough."""


def corpus_texts(db: Database) -> dict[TextKey, str]:
    """Returns the corpus's texts, each with its site."""
    return dict(
        db.rows(f"SELECT iif(t.is_rough, -t.id, t.id), p.site FROM judged p {WITH_TEXT} WHERE {pages.IN_CORPUS}")
    )


def text(db: Database, key: TextKey, repeated: RepeatedLines) -> str | None:
    """Returns the text without the repeated lines, or None if it has been replaced since."""
    row = db.row(
        """SELECT t.text, t.loose_lines, p.site FROM texts t CROSS JOIN captures c ON c.id = t.capture_id
        CROSS JOIN pages p ON p.id = c.url_id WHERE t.id = ? AND t.is_rough = ?""",
        (abs(key), key < 0),
    )
    return repeated.removed_from(unpack_text(row[0]), row[1], row[2]) if row else None


def load(db: Database) -> dict[str, Any]:
    return dict(json.loads(db.value("SELECT counts FROM word_counts") or "{}"))


def save(db: Database, counts: dict[str, Any]) -> None:
    db.execute("REPLACE INTO word_counts (rowid, counts) VALUES (1, ?)", (json.dumps(counts),))
