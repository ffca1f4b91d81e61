"""Where the pages came from: the live web, archives, and the user's own files."""

from collections.abc import Mapping
from typing import Any

from seekers_gui.core.corpus.filters import iso_time
from seekers_gui.core.sources import WebArchive, source_of
from seekers_gui.core.urls import is_web_url
from seekers_gui.store import imports
from seekers_gui.store.database import Database

LIVE, ARCHIVE, FILE = "live", "archive", "file"


def sources_of(db: Database, *, anonymous: bool) -> list[dict[str, Any]]:
    """Counts each source's pages. An anonymous datasheet names no file, since a name may tell whose it is."""
    sources = []
    for count in imports.by_source(db):
        kind = _kind_of(count.source)
        sources.append(
            {
                "kind": kind,
                "name": "withheld" if anonymous and kind == FILE else count.source,
                "pages": count.pages,
                "corpus": count.corpus,
                "first_capture": count.first_capture and iso_time(count.first_capture),
                "last_capture": count.last_capture and iso_time(count.last_capture),
            }
        )
    return sources


def archive_of(settings: Mapping[str, Any]) -> dict[str, Any] | None:
    """Describes the archive that a run read, or returns None if it read the live web."""
    source = source_of(settings.get("archive", ""), settings.get("archive_date", ""), settings.get("archive_days", 0))
    if not isinstance(source, WebArchive):
        return None
    return {"address": source.prefix, "day": source.day and source.day.isoformat(), "window_days": source.window_days}


def _kind_of(source: str) -> str:
    if not source:
        return LIVE
    return ARCHIVE if is_web_url(source) else FILE
