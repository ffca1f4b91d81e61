"""What a writer is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.corpus.export.record import Record
from seekers_gui.store.database import Database


@dataclass(frozen=True, slots=True)
class Job:
    records: Iterable[Record]
    """Can be read once."""
    draft: Path
    db: Database
    """For the responses and the links, which records don't carry."""
    title: str
    by_site: bool = False
    report: Report = no_report
    notes: list[str] = field(default_factory=list)
    """What the writer has to tell the user."""


def erased(url: str) -> UserError:
    return UserError(f"{url} was erased during the export, so nothing was written; export again.")
