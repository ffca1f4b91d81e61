"""Pages as the records of an export."""

import dataclasses
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.corpus.export.record import Record, RecordMaker, erased
from seekers_gui.project.check.reading import prepare_texts, unstored_texts
from seekers_gui.project.check.sets import prepare_index
from seekers_gui.project.project import OpenProject
from seekers_gui.project.publish.snapshots import viewing
from seekers_gui.store import captures, pages
from seekers_gui.store.database import Database, WriteError

_BATCH = 100


@dataclass(frozen=True, slots=True)
class ChosenRecords:
    count: int
    records: Iterator[Record]
    db: Database
    """The project as the records show it."""


def prepare(project: OpenProject, choice: PageFilter, report: Report = no_report, snapshot: str = "") -> None:
    """Does the slow work ahead of `selecting`, during which SQLite's log cannot be emptied."""
    prepare_search(project, choice, report, snapshot)
    # The main text decides what a search finds in the corpus, so all of the corpus needs it.
    wanted = dataclasses.replace(choice, search="") if choice.corpus else choice
    with viewing(project, snapshot, choice.as_of) as view:
        capture_ids = [page.capture_id for page in pages.each(view, wanted)]
    with suppress(WriteError):
        prepare_texts(project, capture_ids, report)
    prepare_search(project, choice, report, snapshot)


def prepare_search(project: OpenProject, choice: PageFilter, report: Report, snapshot: str) -> None:
    if snapshot and choice.search.strip():
        raise UserError(
            "A snapshot cannot be narrowed by a search, whose results change as the crawl goes on; "
            "leave out the search or the snapshot.",
            "search",
        )
    prepare_index(project, choice, report)


@contextmanager
def selecting(project: OpenProject, choice: PageFilter, snapshot: str = "") -> Iterator[ChosenRecords]:
    """The pages as they stand now or stood at a snapshot, in the order of fetching, whatever changes meanwhile.

    It reads through a connection of its own, so the caller may write to `project.db` between records.
    """
    with viewing(project, snapshot, choice.as_of) as view:
        yield ChosenRecords(pages.count(view, choice), _records(project, view, choice), view)


def _records(project: OpenProject, view: Database, choice: PageFilter) -> Iterator[Record]:
    maker = RecordMaker(view)
    chosen = pages.each(view, choice)
    while batch := list(itertools.islice(chosen, _BATCH)):
        missing = [page.capture_id for page in batch if captures.lacks_main_text(view, page.capture_id)]
        unstored = unstored_texts(project, missing) if missing else {}
        for page in batch:
            if main := unstored.get(page.capture_id):
                found = {
                    name: getattr(main, name) or getattr(page, name) for name in ("published", "headline", "author")
                }
                yield maker.record(
                    page if captures.is_frozen(view, page.capture_id) else dataclasses.replace(page, **found), main
                )
                continue
            # A text that was made just now is newer than the view. It never changes once it is made.
            is_new = page.capture_id in missing
            main = captures.main_text(project.db if is_new else view, page.capture_id)
            if main is None:
                raise erased(page.url)
            yield maker.record(pages.with_metadata_from(project.db, page) if is_new else page, main)
