"""The texts of pages from formats 1 and 2 whose main text was never made. Each is replaced once."""

from seekers_gui.core.documents import Document
from seekers_gui.store import captures, rules
from seekers_gui.store.database import Database

_ROUGH = "capture_id = :capture AND is_rough"
_VERSIONS = """capture_id = :capture AND id IN (
    WITH page (id) AS (SELECT url_id FROM captures WHERE id = :capture)
    SELECT version_id FROM pages WHERE id IN page
    UNION ALL SELECT version_id FROM old_versions WHERE page_id IN page)"""


def exist(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM texts WHERE is_rough"))


def is_rough(db: Database, capture_id: int) -> bool:
    return bool(db.value(f"SELECT 1 FROM texts WHERE {_ROUGH}", {"capture": capture_id}))


def keep(db: Database, capture_id: int) -> None:
    """Makes the rough text final, since the response cannot be read any more."""
    db.execute(f"UPDATE texts SET is_rough = 0 WHERE {_ROUGH}", {"capture": capture_id})


def replace(db: Database, capture_id: int, document: Document) -> None:
    """Stores today's text. The date, author and headline stay as they were if a snapshot has the page."""
    values = {
        "capture": capture_id,
        "text": captures.pack_text(document.text),
        "comments": captures.pack_text(document.comments),
        "published": document.published,
        "headline": document.headline,
        "author": document.author,
    }
    query = f"UPDATE texts SET is_rough = 0, text = :text, comments = :comments WHERE {_ROUGH}"
    if not db.execute(query, values).rowcount:
        return
    if document.truncated:
        db.execute(f"UPDATE versions SET truncated = 1 WHERE {_VERSIONS}", values)
    if not captures.is_frozen(db, capture_id):
        db.execute(
            f"""UPDATE versions SET published = coalesce(nullif(:published, ''), published),
                headline = coalesce(nullif(:headline, ''), headline), author = coalesce(nullif(:author, ''), author)
            WHERE {_VERSIONS}""",
            values,
        )
        rules.apply_to_capture(db, capture_id)
