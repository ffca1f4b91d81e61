"""Small named values, commands for the running crawl, and the log of runs."""

import dataclasses
import json
import time
from collections.abc import Sequence
from typing import Any

from seekers_gui import __version__
from seekers_gui.core.events import Command, RunOptions
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import Status
from seekers_gui.store.database import Database


def get(db: Database, name: str, default: Any = None) -> Any:
    stored = db.value("SELECT value FROM state WHERE name = ?", (name,))
    return default if stored is None else json.loads(stored)


def put(db: Database, name: str, value: Any) -> None:
    db.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))


def training_revision(db: Database) -> int:
    """Counts the changes to what the model learns from: labels, examples and terms."""
    return int(get(db, "training_revision", 0))


def advance_training_revision(db: Database) -> None:
    put(db, "training_revision", training_revision(db) + 1)


def send(db: Database, command: Command, arguments: Sequence[int | str] = ()) -> None:
    with db.transaction():
        db.execute("INSERT INTO commands (name, arguments) VALUES (?, ?)", (command, json.dumps(list(arguments))))


def has_commands(db: Database) -> bool:
    return db.value("SELECT 1 FROM commands") is not None


def take_commands(db: Database) -> list[tuple[Command, list[Any]]]:
    if not has_commands(db):
        return []
    with db.transaction():
        rows = db.rows("SELECT name, arguments FROM commands ORDER BY id")
        db.execute("DELETE FROM commands")
    return [(Command(name), json.loads(arguments)) for name, arguments in rows]


def try_writing(db: Database) -> None:
    """Raises unless the disk has room for a few pages."""
    with db.transaction():
        put(db, "trial", " " * (1 << 20))
    with db.transaction():
        db.execute("DELETE FROM state WHERE name = 'trial'")


def last_run_was_killed(db: Database) -> bool:
    return bool(db.value("SELECT ended_at IS NULL FROM runs ORDER BY id DESC LIMIT 1"))


def last_run_settings(db: Database) -> dict[str, Any]:
    """The last run's settings, with the flags that held for that run alone. `proxy` says only whether there was one."""
    return dict(json.loads(db.value("SELECT settings FROM runs ORDER BY id DESC LIMIT 1") or "{}"))


def start_run(db: Database, settings: Settings, options: RunOptions) -> int:
    # A proxy's address may hold a password, and runs are quoted in reports.
    recorded = dataclasses.asdict(settings) | {"proxy": bool(settings.proxy)}
    limits = {name: value for name, value in dataclasses.asdict(options).items() if name not in recorded}
    return db.insert(
        "INSERT INTO runs (started_at, app_version, settings, limits) VALUES (?, ?, ?, ?)",
        (time.time(), __version__, json.dumps(recorded), json.dumps(limits)),
    )


def last_limits(db: Database) -> tuple[dict[str, Any], float]:
    """The last run's mode and limits, and the seconds from its start to its end or its last visit."""
    limits, seconds = db.row(
        """SELECT limits, coalesce(ended_at, (SELECT at FROM visits ORDER BY id DESC LIMIT 1), 0) - started_at
        FROM runs ORDER BY id DESC LIMIT 1"""
    ) or ("{}", 0)
    return json.loads(limits), max(seconds, 0)


def end_run(db: Database, run_id: int, reason: Status) -> None:
    db.execute("UPDATE runs SET ended_at = ?, reason = ? WHERE id = ?", (time.time(), json.dumps(reason.parts), run_id))
