"""Audits with their samples, and the known pages that the user holds back to test the crawl."""

import json
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence

from seekers_gui.core.corpus.annotations import LABEL_VALUES, RELEVANT, Annotation, Answer, Coder
from seekers_gui.core.corpus.audits import Audit, Item, Stratum, Whereabouts
from seekers_gui.store import erased
from seekers_gui.store.annotations import log, resolution
from seekers_gui.store.captures import unpack_text
from seekers_gui.store.corpus.snapshots import Frame
from seekers_gui.store.database import Database


def add(
    db: Database,
    frame: Frame,
    strata: Mapping[Stratum, int],
    sample: Sequence[tuple[Stratum, tuple[int, int]]],
    snapshot_id: int | None = None,
) -> int:
    """Stores an audit and returns its number. The sample has each page's id and version."""
    with db.transaction(durable=True):
        sample_id = db.insert("INSERT INTO samples (uid) VALUES (?)", (uuid.uuid4().bytes,))
        db.execute_many(
            # A page may have been erased since the sample was drawn.
            "INSERT INTO sample_pages SELECT ?, ?, id, ?, ? FROM pages WHERE id = ?",
            ((sample_id, place, version, stratum, page) for place, (stratum, (page, version)) in enumerate(sample, 1)),
        )
        drawn_from = (frame.model_version, frame.cutoff, frame.membership, frame.last_text, json.dumps(strata))
        return db.insert(
            """INSERT INTO audits (sample_id, snapshot_id, drawn_at, model_version, cutoff, membership, last_text,
            strata) VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            (sample_id, snapshot_id, time.time(), *drawn_from),
        )


def every(db: Database) -> list[Audit]:
    """Returns the audits, oldest first."""
    rows = db.rows(
        """SELECT number, drawn_at, a.model_version, a.cutoff, a.membership, strata, sample_id, coalesce(s.name, '')
        FROM audits a LEFT JOIN snapshots s ON s.id = a.snapshot_id ORDER BY number"""
    )
    return [
        Audit(number, at, version, cutoff, hashed, json.loads(strata), sample_id, snapshot)
        for number, at, version, cutoff, hashed, strata, sample_id, snapshot in rows
    ]


def items(db: Database, audit: Audit) -> list[Item]:
    rows = db.rows(
        """SELECT i.place, u.url, v.title, i.page_id, v.capture_id FROM sample_pages i
        JOIN urls u ON u.id = i.page_id JOIN versions v ON v.id = i.version_id
        WHERE i.sample_id = ? ORDER BY i.place""",
        (audit.sample_id,),
    )
    return [Item(audit.number, *row) for row in rows]


def text_of(db: Database, item: Item) -> str:
    """The main text that it was drawn with, also if the page has been read again since."""
    query = """SELECT text FROM texts WHERE capture_id = ?
        AND id <= (SELECT last_text FROM audits WHERE number = ?) ORDER BY id DESC"""
    return unpack_text(db.value(query, (item.capture_id, item.audit)))


def strata(db: Database, audit: Audit) -> dict[int, str]:
    """Returns each sampled page's stratum, by its place."""
    return dict(db.rows("SELECT place, stratum FROM sample_pages WHERE sample_id = ?", (audit.sample_id,)))


def add_codes(db: Database, audit: Audit, coder: Coder, codes: Mapping[int, bool]) -> None:
    """Stores a coder's codes, which are given by place."""
    with log.step(db, log.AUDIT) as step:
        coded = (item for item in items(db, audit) if item.place in codes)
        answers = [Answer(one.page_id, LABEL_VALUES[codes[one.place]], capture_id=one.capture_id) for one in coded]
        step.add(RELEVANT, coder, answers, audit.sample_id)


def codes(db: Database, audit: Audit) -> dict[Coder, dict[int, Annotation]]:
    """Returns the codes by coder and by the page's id, with the first coder's first."""
    by_coder: dict[Coder, dict[int, Annotation]] = {}
    for code in resolution.standing(db, RELEVANT, sample_id=audit.sample_id):
        by_coder.setdefault(code.coder, {})[code.url_id] = code
    return by_coder


def replace_known_pages(db: Database, urls: Iterable[str]) -> None:
    kept = [url for url in urls if not erased.stand_in(db, url)]
    with db.transaction(durable=True):
        db.execute("DELETE FROM known_pages")
        db.execute_many("INSERT OR IGNORE INTO known_pages VALUES (?)", zip(kept))


def whereabouts(db: Database) -> dict[str, Whereabouts]:
    examples = {erased.key_of(source) for source in db.column("SELECT source FROM examples WHERE NOT removed")}
    return {
        url: Whereabouts.GIVEN if erased.key_of(url) in examples else _find(db, url)
        for url in db.column("SELECT url FROM known_pages ORDER BY url")
    }


def _find(db: Database, url: str) -> Whereabouts:
    """Lists are careless of the scheme, of www and of a last slash. A copy of the page is as good as the page."""
    bare = erased.key_of(url).removeprefix("www.").removesuffix("/")
    spellings = [
        f"{start}{www}{bare}{end}" for start in ("http://", "https://") for www in ("", "www.") for end in ("", "/")
    ]
    given, relevant, fetched, seen = db.row(
        f"""SELECT max(t.depth = 0 OR t.pinned), max(o.relevant), count(p.id), count(*)
        FROM urls u JOIN urls t ON t.id = coalesce(u.redirect_id, u.id)
        LEFT JOIN pages p ON p.id = t.id LEFT JOIN judged o ON o.id IN (p.id, p.duplicate_of) AND o.duplicate_of IS NULL
        WHERE u.url IN (?{", ?" * len(spellings)})""",
        (url, *spellings),
    )
    tests = {
        Whereabouts.GIVEN: given,
        Whereabouts.IN_CORPUS: relevant,
        Whereabouts.LEFT_OUT: fetched,
        Whereabouts.NOT_FETCHED: seen,
    }
    return next((place for place, holds in tests.items() if holds), Whereabouts.NEVER_SEEN)
