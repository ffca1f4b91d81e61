"""Warnings about traps and sites, and what the user decided about each."""

import json
import time
from collections.abc import Iterable

from seekers_gui.core.records import Alarm, StoredWarning
from seekers_gui.core.states import WarningKind, WarningState
from seekers_gui.store.database import Database


def raise_alarm(db: Database, alarm: Alarm) -> None:
    """A pattern that already has a warning keeps it, with the user's decision."""
    db.execute(
        """INSERT OR IGNORE INTO warnings (kind, pattern, site, evidence, action, samples, raised_at)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        (alarm.kind, alarm.pattern, alarm.site, alarm.evidence, alarm.action, json.dumps(alarm.samples), time.time()),
    )


def every(db: Database) -> list[StoredWarning]:
    """Lists them all, newest first."""
    rows = db.rows(
        """SELECT id, kind, pattern, site, evidence, action, samples, state, raised_at,
            (SELECT count(*) FROM urls INDEXED BY urls_held
            WHERE urls.state = 'held' AND cause IN ('trap', 'publisher') AND detail = pattern)
        FROM warnings ORDER BY id DESC"""
    )
    return [
        StoredWarning(
            row_id, Alarm(WarningKind(kind), pattern, site, evidence, action, tuple(json.loads(samples))), *rest
        )
        for row_id, kind, pattern, site, evidence, action, samples, *rest in rows
    ]


def patterns(db: Database, decision: WarningState) -> set[str]:
    return set(db.column("SELECT pattern FROM warnings WHERE state = ?", (decision,)))


def stands(db: Database, pattern: str) -> bool:
    return bool(db.value("SELECT state != 'released' FROM warnings WHERE pattern = ?", (pattern,)))


def withdraw(db: Database, alarm: Alarm) -> None:
    """A warning that the user has decided stays."""
    withdraw_patterns(db, [alarm.pattern])


def withdraw_patterns(db: Database, false_patterns: Iterable[str]) -> None:
    db.execute_many("DELETE FROM warnings WHERE pattern = ? AND state = 'open'", zip(false_patterns))


def withdraw_all_but(db: Database, kind: WarningKind, standing: Iterable[str]) -> None:
    query = """SELECT id FROM warnings
        WHERE kind = ? AND state = 'open' AND pattern NOT IN (SELECT value FROM json_each(?))"""
    if ids := db.column(query, (kind, json.dumps(list(standing)))):
        with db.transaction():
            db.execute_many("DELETE FROM warnings WHERE id = ?", zip(ids))


def decide(db: Database, warning: StoredWarning, decision: WarningState) -> None:
    db.execute("UPDATE warnings SET state = ? WHERE id = ?", (decision, warning.id))
    if decision == WarningState.RELEASED:
        db.execute(
            """UPDATE urls SET state = 'queued', cause = '', detail = ''
            WHERE state = 'held' AND cause IN ('trap', 'publisher') AND detail = ?""",
            (warning.alarm.pattern,),
        )
