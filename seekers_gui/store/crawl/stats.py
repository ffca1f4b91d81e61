"""What the engine publishes for the views: its progress, the head of each queue, and the host queues."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from seekers_gui import __version__
from seekers_gui.core.events import HostState, HostStatus, Phase, Progress, QueuedUrl
from seekers_gui.core.privacy import shareable_settings
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import Status
from seekers_gui.store import captures, state
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import Database
from seekers_gui.store.folder import Folder


def publish_progress(db: Database, progress: Progress) -> None:
    with db.transaction():
        state.put(db, "progress", asdict(progress))


def progress(db: Database) -> Progress | None:
    stored = state.get(db, "progress")
    return progress_from(stored) if stored else None


def progress_from(values: dict[str, Any]) -> Progress:
    """Reads a progress that has been through JSON."""
    values |= {name: Status.from_json(values[name]["parts"]) for name in ("status", "notice")}
    values["phase"] = Phase(values["phase"])
    return Progress(**values)


def publish_queues(
    db: Database,
    key_queue: Sequence[QueuedUrl],
    url_queue: Sequence[QueuedUrl],
    statuses: Sequence[HostStatus],
    to_judge: Sequence[int] = (),
) -> None:
    with db.transaction():
        state.put(db, "queues", [[_values(entry) for entry in queue] for queue in (key_queue, url_queue)])
        state.put(db, "hosts", [_values(status) for status in statuses])
        state.put(db, "links_to_judge", list(to_judge))
        note_ranked(db, "")


def note_decision(db: Database) -> None:
    """Notes that the user has decided something that may move the queues."""
    with db.transaction():
        state.put(db, "decisions", state.get(db, "decisions", 0) + 1)


def ranking_basis(folder: Folder, settings: Settings) -> str:
    """A hash of all that the order of the queues follows from."""
    # A flag sets `allow_private` for one run, and the queues that are shown afterwards keep it.
    chosen = shareable_settings(asdict(settings)) | {"allow_private": None}
    db, topic = folder.db, asdict(folder.config.topic())
    model = db.value("SELECT max(version) FROM models")
    counts = state.get(db, "decisions"), state.training_revision(db), captures.newest_visit(db), urls.newest_id(db)
    return hashlib.sha256(json.dumps([__version__, chosen, topic, model, counts]).encode()).hexdigest()


def note_ranked(db: Database, basis: str) -> None:
    """Notes what the published queues were ranked from."""
    with db.transaction():
        state.put(db, "ranked_from", basis)


def are_queues_current(folder: Folder, settings: Settings) -> bool:
    """Whether nothing has changed since the published queues were ranked."""
    return bool(state.get(folder.db, "ranked_from") == ranking_basis(folder, settings))


def queues(db: Database) -> tuple[list[QueuedUrl], list[QueuedUrl]]:
    key_queue, url_queue = state.get(db, "queues", ([], []))
    return [QueuedUrl(*entry) for entry in key_queue], [QueuedUrl(*entry) for entry in url_queue]


def links_to_judge(db: Database) -> list[int]:
    return list(state.get(db, "links_to_judge", []))


def hosts(db: Database) -> list[HostStatus]:
    return [HostStatus(name, HostState(host_state), *rest) for name, host_state, *rest in state.get(db, "hosts", [])]


def _values(record: QueuedUrl | HostStatus) -> list[object]:
    """`astuple` copies every value deeply, which is slow for a thousand rows a second."""
    return [getattr(record, name) for name in record.__match_args__]
