"""Snapshots, and reading the project as it stood at one."""

import hashlib
import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seekers_gui.core.corpus.annotations import REASON
from seekers_gui.core.corpus.audits import Snapshot
from seekers_gui.store import state
from seekers_gui.store.database import Database
from seekers_gui.store.learning import models
from seekers_gui.store.pages import IN_CORPUS, VERSION

_COLUMNS = """id, visit_id, version_id, site, flag, excluded, score, model_version, label, duplicate_of, relevant,
    gone_at, rule_id, unsure, llm_label"""
# The tables that only grow, each with the snapshot's column that has its last id.
_LAST = {
    "visits": "last_visit",
    "captures": "last_capture",
    "texts": "last_text",
    "checks": "last_check",
    "runs": "last_run",
    "watches": "last_watch",
}
_EARLY = {
    table: f"SELECT * FROM main.{table} t WHERE id <= (SELECT {last} FROM snapshots WHERE id = {{id}})"
    for table, last in _LAST.items()
}
_PAGES = f"""SELECT {_COLUMNS}, coalesce(duplicate_of, id) AS original_id
    FROM snapshot_pages WHERE snapshot_id = {{id}}"""
_FROZEN_CODING = "SELECT page_id, variable, value FROM snapshot_codings WHERE snapshot_id = {id}"
# A reason belongs to a label, and labels are frozen because they decide what is in the corpus.
_PRESENT_CODING = f"""{_FROZEN_CODING} AND variable = '{REASON}'
    UNION ALL SELECT page_id, variable, value FROM main.codings c WHERE variable != '{REASON}'
    AND EXISTS (SELECT 1 FROM snapshot_pages WHERE snapshot_id = {{id}} AND id = c.page_id)"""
_AS_IT_STOOD = _EARLY | {
    "pages": _PAGES,
    "judged": _PAGES,
    "links": """SELECT * FROM main.links l WHERE NOT EXISTS (SELECT 1 FROM late_links
        WHERE snapshot_id = {id} AND source_id = l.source_id AND target_id = l.target_id)""",
    "captures": _EARLY["captures"]
    + """ AND NOT EXISTS (SELECT 1 FROM late_redirects WHERE snapshot_id = {id} AND url_id = t.url_id
        AND NOT EXISTS (SELECT 1 FROM snapshot_pages WHERE snapshot_id = {id} AND id = url_id))""",
    "rules": """SELECT id, name, made_at, words, standing, 0 AS undone FROM main.rules
        WHERE id IN (SELECT value FROM snapshots s, json_each(s.rules) WHERE s.id = {id})""",
    "models": "SELECT * FROM main.models WHERE version <= (SELECT model_version FROM snapshots WHERE id = {id})",
    "state": """SELECT 'cutoff' AS name, CAST(cutoff AS TEXT) AS value FROM snapshots WHERE id = {id}
        UNION ALL SELECT 'membership', json_quote(membership) FROM snapshots WHERE id = {id}""",
}


def add(db: Database, name: str, circumstances: dict[str, Any]) -> None:
    """Takes a snapshot. Call it within a transaction."""
    frame = frame_of(db)
    last_ids = ", ".join(f"(SELECT coalesce(max(id), 0) FROM {table})" for table in _LAST)
    snapshot_id = db.insert(
        f"""INSERT INTO snapshots (name, taken_at, model_version, cutoff, membership, circumstances,
        rules, {", ".join(_LAST.values())})
        VALUES (?, ?, ?, ?, ?, ?, (SELECT json_group_array(id) FROM rules WHERE NOT undone), {last_ids})""",
        (name, time.time(), frame.model_version, frame.cutoff, frame.membership, json.dumps(circumstances)),
    )
    db.execute(f"INSERT INTO snapshot_pages (snapshot_id, {_COLUMNS}) SELECT ?, {_COLUMNS} FROM judged", (snapshot_id,))
    db.execute("INSERT INTO snapshot_codings SELECT ?, page_id, variable, value FROM codings", (snapshot_id,))


def every(db: Database) -> list[Snapshot]:
    """Lists them all, oldest first."""
    rows = db.rows(
        f"""SELECT id, name, taken_at, model_version, cutoff, erased,
            (SELECT count(*) FROM snapshot_pages p WHERE snapshot_id = s.id AND {IN_CORPUS})
        FROM snapshots s ORDER BY id"""
    )
    return [Snapshot(*row) for row in rows]


def membership_of(db: Database, snapshot: Snapshot) -> str:
    return str(db.value("SELECT membership FROM snapshots WHERE id = ?", (snapshot.id,)))


def differs_from_corpus(db: Database, snapshot: Snapshot) -> bool:
    """Tells whether today's corpus has other pages than the snapshot's, or other versions of them."""
    then = f"SELECT version_id FROM snapshot_pages p WHERE snapshot_id = :id AND {IN_CORPUS}"
    now = f"SELECT version_id FROM judged p WHERE {IN_CORPUS}"
    query = f"SELECT EXISTS ({then} EXCEPT {now}) OR EXISTS ({now} EXCEPT {then})"
    return bool(db.value(query, {"id": snapshot.id}))


def circumstances(db: Database, snapshot: Snapshot) -> dict[str, Any]:
    return dict(json.loads(db.value("SELECT circumstances FROM snapshots WHERE id = ?", (snapshot.id,))))


def drawn_terms(db: Database) -> list[str]:
    """Lists the drawn terms of every snapshot's record of the topic."""
    return db.column("SELECT term.value FROM snapshots, json_each(circumstances, '$.drawn_terms') term")


def keep_drawn_terms(db: Database, kept: Sequence[str]) -> None:
    """Takes every other drawn term out of each snapshot's record of the topic."""
    db.execute(
        """UPDATE snapshots SET circumstances = json_set(circumstances, '$.drawn_terms', json((
            SELECT json_group_array(value) FROM json_each(circumstances, '$.drawn_terms')
            WHERE value IN (SELECT value FROM json_each(?)))))""",
        (json.dumps(kept),),
    )


def delete(db: Database, snapshot: Snapshot) -> None:
    with db.transaction(durable=True):
        db.execute("DELETE FROM snapshots WHERE id = ?", (snapshot.id,))
        for table in ("snapshot_pages", "snapshot_codings", "late_links", "former_links", "late_redirects"):
            db.execute(f"DELETE FROM {table} WHERE snapshot_id = ?", (snapshot.id,))


def note_late_links(db: Database, source_id: int, targets: Iterable[int]) -> None:
    """Notes the links that a page has gained since it was first fetched."""
    db.execute_many(
        "INSERT OR IGNORE INTO late_links SELECT id, ?, ? FROM snapshots", ((source_id, target) for target in targets)
    )


def keep_former_links(db: Database, source_id: int, anchors: Mapping[int, str]) -> None:
    """Keeps a page's links that are gone or changed, given by target, for the snapshots that have them."""
    db.execute_many(
        """INSERT INTO former_links SELECT id, ?1, ?2, ?3 FROM snapshots s
        WHERE NOT EXISTS (SELECT 1 FROM late_links WHERE snapshot_id = s.id AND source_id = ?1 AND target_id = ?2)""",
        ((source_id, target, anchor) for target, anchor in anchors.items()),
    )
    note_late_links(db, source_id, anchors)


def turn_back(view: Database, snapshot: Snapshot, *, frozen_coding: bool = False) -> None:
    """Makes this thread's queries through `view` see the pages as they stood, with today's codes, tags and notes.

    With `frozen_coding`, those are as they stood too. SQLite looks a name up among the temporary views first, so every
    reader of pages works on a snapshot unchanged.
    """
    coding = _FROZEN_CODING if frozen_coding else _PRESENT_CODING
    for table, query in (_AS_IT_STOOD | {"codings": coding}).items():
        view.execute(f"CREATE TEMP VIEW {table} AS {query.format(id=int(snapshot.id))}")
    if view.value("SELECT 1 FROM former_links WHERE snapshot_id = ?", (snapshot.id,)):
        _restore_former_links(view, snapshot)


def _restore_former_links(view: Database, snapshot: Snapshot) -> None:
    """Copies the snapshot's links into a table, since an outer join can use no index of a view that is a union."""
    view.execute(
        """CREATE TEMP TABLE links_then (
            source_id INTEGER, target_id INTEGER, anchor TEXT, PRIMARY KEY (source_id, target_id)
        ) WITHOUT ROWID"""
    )
    view.execute(
        """INSERT INTO links_then SELECT * FROM temp.links
        UNION ALL SELECT source_id, target_id, anchor FROM former_links WHERE snapshot_id = ?""",
        (snapshot.id,),
    )
    view.execute("CREATE INDEX temp.links_then_by_target ON links_then (target_id)")
    view.execute("DROP VIEW temp.links")
    view.execute("CREATE TEMP VIEW links AS SELECT * FROM links_then")


@dataclass(frozen=True, slots=True)
class Frame:
    """The state of the project that a view of its pages rests on."""

    model_version: int
    cutoff: float
    membership: str
    """A hash of which pages are in the corpus, and which are out."""
    last_text: int


def frame_of(db: Database) -> Frame:
    """Reads the present frame. Call it within a transaction or a reading."""
    model = models.latest(db)
    # A snapshot states its own, which an erasure does not change.
    membership = state.get(db, "membership") or _membership(db)
    last_text = db.value("SELECT coalesce(max(id), 0) FROM texts")
    return Frame(model.version if model else 0, models.cutoff(db), membership, last_text)


def side(db: Database, *, relevant: bool) -> list[tuple[int, int]]:
    """The id and version of each page in the corpus, or left out of it, the best score first. No duplicates."""
    query = "SELECT id, version_id FROM judged WHERE relevant = ? AND duplicate_of IS NULL ORDER BY score DESC, id"
    return db.rows(query, (relevant,))


def _membership(db: Database) -> str:
    # In one row, since each row has to wait for the GIL while another thread is busy.
    sides = db.value(
        f"""SELECT group_concat('(' || capture_id || ', ' || relevant || ')', ', ')
        FROM (SELECT capture_id, relevant FROM judged p {VERSION} WHERE duplicate_of IS NULL ORDER BY p.id)"""
    )
    return hashlib.sha256(f"[{sides or ''}]".encode()).hexdigest()
