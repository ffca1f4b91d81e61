"""Puts a new reading of a stored response in the place of the old one."""

import dataclasses

from seekers_gui.core.documents import Document, Flag, MainText
from seekers_gui.core.records import Page
from seekers_gui.core.settings import Settings
from seekers_gui.store import captures, pages, rules
from seekers_gui.store.database import Database

_READ = ("title", "headline", "author", "media_type", "language", "published", "licence", "truncated")


def is_held(db: Database, page: Page) -> bool:
    """Whether a snapshot or an audit needs its present reading."""
    audited = db.value("SELECT 1 FROM sample_pages WHERE page_id = ? AND version_id = ?", (page.id, page.version_id))
    return bool(audited) or captures.is_frozen(db, page.capture_id)


def renew(db: Database, read: Page, document: Document, main: MainText | None, settings: Settings) -> None:
    """Call it within a transaction. It does nothing to a page that was refreshed or erased since it was `read`."""
    page = pages.get(db, read.id)
    if page is None or page.version_id != read.version_id:
        return
    is_spare = not is_held(db, page)
    values = dataclasses.asdict(page) | {name: getattr(document, name) for name in _READ}
    values |= {
        # The crawl knew more than the response tells: the site's own error page, and the site's opt-outs.
        "flag": Flag.SOFT_404 if page.flag == Flag.SOFT_404 else document.flag or "",
        "opt_outs": " ".join(sorted({*page.opt_outs.split(), *document.opt_outs})),
        "characters": len(document.text),
        "rendered": pages.is_rendered(db, page),
        "canonical_id": db.value("SELECT canonical_id FROM pages WHERE id = ?", (page.id,)),
    }
    pages.add(db, pages.NewPage(**{name: values[name] for name in pages.NewPage.__match_args__}), settings)
    rules.apply(db, [page.id])
    if is_spare:
        db.execute("DELETE FROM versions WHERE id = ?", (page.version_id,))
        db.execute(f"DELETE FROM texts WHERE id = {captures.TEXT_OF.format('?')}", (page.capture_id,))
    captures.add_fast_text(db, page.capture_id, captures.pack_text(document.text))
    if main:
        captures.set_main_text(db, page.capture_id, main)
    db.execute("UPDATE evidence SET space = '' WHERE id = ?", (page.id,))
