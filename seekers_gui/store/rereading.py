"""Clears away what an earlier reading of a stored response has left, as far as no snapshot or audit needs it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from seekers_gui.core.records import Page
from seekers_gui.core.states import Hold
from seekers_gui.store import captures
from seekers_gui.store.corpus import snapshots
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import IDS, Database, bind_ids

_RESPONSES = """SELECT p.visit_id, p.id, v.capture_id FROM pages p CROSS JOIN versions v ON v.id = p.version_id
    WHERE p.visit_id > :after
    UNION ALL SELECT v.id, v.url_id, (
        SELECT max(id) FROM captures WHERE url_id = v.url_id AND status BETWEEN 200 AND 299 AND body != :no_body
    ) AS capture_id FROM visits v WHERE v.id > :after AND v.outcome = 'index' AND capture_id NOT NULL
    ORDER BY 1 LIMIT :most"""


@dataclass(frozen=True, slots=True)
class StoredResponse:
    """The response that a page, a sitemap or a feed was read from."""

    visit_id: int
    url_id: int
    capture_id: int


@dataclass(frozen=True, slots=True)
class TrapNotes:
    """What the trap detectors noted of a page when it was fetched, with the hash of the text that they saw."""

    exact: bytes | None = None
    stale: bool | None = None
    first_new_id: int = 0
    leads_on: bool = False


def responses_after(db: Database, visit_id: int, most: int) -> list[StoredResponse]:
    """Returns the next responses to read, in the order of fetching."""
    rows = db.rows(_RESPONSES, {"after": visit_id, "most": most, "no_body": captures.NO_BODY})
    return [StoredResponse(*row) for row in rows]


def trap_notes(db: Database, page_id: int) -> TrapNotes:
    row = db.row("SELECT exact, stale, first_new_id, leads_on FROM fingerprints WHERE id = ?", (page_id,))
    return TrapNotes(*row) if row else TrapNotes()


def is_held(db: Database, page: Page) -> bool:
    """Tells whether a snapshot or an audit needs the page's present reading."""
    audited = db.value("SELECT 1 FROM sample_pages WHERE page_id = ? AND version_id = ?", (page.id, page.version_id))
    return bool(audited) or captures.is_frozen(db, page.capture_id)


@contextmanager
def replacing_reading(db: Database, page: Page) -> Iterator[None]:
    """Deletes the page's present version and text, unless they are held. Store the new ones within the block."""
    is_spare = not is_held(db, page)
    if is_spare:
        db.execute(f"DELETE FROM texts WHERE id = {captures.TEXT_OF.format('?')}", (page.capture_id,))
    yield
    if is_spare:
        db.execute("DELETE FROM versions WHERE id = ?", (page.version_id,))


@contextmanager
def replacing_links(db: Database, source_id: int) -> Iterator[None]:
    """Takes a page's links away, so that the block can store them anew. Snapshots keep the links that they had.

    A page that was revisited keeps its links besides, since they may come from another of its responses.
    """
    before = _anchors_by_target(db, source_id)
    if not db.value("SELECT 1 FROM checks WHERE url_id = ?", (source_id,)):
        db.execute("DELETE FROM links WHERE source_id = ?", (source_id,))
    yield
    after = _anchors_by_target(db, source_id)
    snapshots.keep_former_links(db, source_id, dict(before.items() - after.items()))
    snapshots.note_late_links(db, source_id, after.keys() - before.keys())
    _hold_unlinked(db, before.keys() - after.keys())


def erased_among(db: Database, url_ids: Iterable[int]) -> set[int]:
    return set(db.column(f"SELECT id FROM urls WHERE id IN {IDS} AND +state = 'erased'", bind_ids(url_ids)))


def _anchors_by_target(db: Database, source_id: int) -> dict[int, str]:
    return dict(db.rows("SELECT target_id, anchor FROM links WHERE source_id = ?", (source_id,)))


def _hold_unlinked(db: Database, url_ids: Iterable[int]) -> None:
    """Holds the waiting URLs that nothing leads to any more. A later link lets them go again."""
    query = f"""SELECT id FROM urls u WHERE id IN {IDS} AND depth > 0 AND NOT pinned
        AND NOT EXISTS (SELECT 1 FROM links WHERE target_id = u.id)
        AND NOT EXISTS (SELECT 1 FROM pages WHERE canonical_id = u.id)"""
    for url_id in db.column(query, bind_ids(url_ids)):
        urls.hold(db, url_id, Hold.NOFOLLOW, "")
