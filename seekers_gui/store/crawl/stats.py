"""What the engine publishes for the views: its progress, the head of each queue, and the host queues."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from seekers_gui.core.events import HostState, HostStatus, Phase, Progress, QueuedUrl
from seekers_gui.core.status import Status
from seekers_gui.store import state
from seekers_gui.store.database import Database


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
