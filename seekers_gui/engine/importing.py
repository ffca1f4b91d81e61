"""Stores responses that no crawl has fetched, through the crawl's own stages."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from seekers_gui.core.documents import Flag
from seekers_gui.core.events import Report
from seekers_gui.core.fetching import Response
from seekers_gui.core.records import KnownUrl, Page
from seekers_gui.core.states import Outcome, UrlState
from seekers_gui.core.urls import is_web_url
from seekers_gui.engine.learning.embedding import find_embedding_model
from seekers_gui.engine.loading import load_writer
from seekers_gui.engine.pipeline.erased_writers import has_erased_text, without_erased_writers
from seekers_gui.engine.pipeline.page_writer import hold_on_links
from seekers_gui.engine.workers.parsing import ParsedPage, parse_page
from seekers_gui.engine.workers.pool import Workers
from seekers_gui.extract import limits
from seekers_gui.store import captures, history, imports, pages, state
from seekers_gui.store.corpus import repeats, snapshots
from seekers_gui.store.crawl import doubts, links, urls
from seekers_gui.store.database import DamagedError, MovedError, WriteError
from seekers_gui.store.folder import Folder

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class ImportedBatch:
    """What has become of a batch of responses."""

    pages: int = 0
    versions: int = 0
    erased: int = 0
    """How many were passed over, since they have the text of an erased page."""
    failed: list[str] = field(default_factory=list)
    """The addresses of those that Seekers has failed on."""


class PageImporter:
    """Reads, scores and stores responses as pages. Its user holds the training lock."""

    def __init__(self, folder: Folder, workers: Workers, report: Report) -> None:
        self._db, self._workers, self._settings = folder.db, workers, folder.config.settings()
        self._embedding = find_embedding_model(self._settings, folder.config.topic(), report, download=True)
        self._writer, self._scorer = load_writer(folder, self._settings, self._embedding, report)

    def read(self, response: Response) -> Future[ParsedPage]:
        """Has a worker read the response."""
        known = urls.find(self._db, response.url)
        anchors = links.incoming_anchors(self._db, known.id) if known else ""
        most_links = self._settings.most_listed_links
        repeated = repeats.of_url(self._db, response.url)
        return self._workers.submit(
            parse_page, response, anchors, self._embedding, limits.FILE_BYTES, most_links, None, repeated
        )

    def store(self, batch: Sequence[ParsedPage], *, keep_paths: bool) -> ImportedBatch:
        """Stores pages in one transaction. One whose address has a page already becomes a version of that page.

        With `keep_paths`, each page keeps the path by which a crawl has found it.
        """
        db, stored, featuriser = self._db, ImportedBatch(), self._scorer.featuriser
        allowed = [page for page in batch if not has_erased_text(db, page)]
        stored.erased = len(batch) - len(allowed)
        batch = [without_erased_writers(db, featuriser, page.response.head.url, page) for page in allowed]
        scores = self._scorer.score([page.features for page in batch if page.features])
        with db.transaction():
            for page, score in zip(batch, scores, strict=True):
                url = page.response.head.url
                known = urls.find(db, url)
                current = known and pages.get(db, known.id)
                try:
                    with db.savepoint():
                        if known and current and current.flag != Flag.STAND_IN:
                            self._store_version(known, current, page, score)
                            stored.versions += 1
                        else:
                            self._store_page(known if known and keep_paths else imports.add_url(db, url), page, score)
                            stored.pages += 1
                except (WriteError, DamagedError, MovedError):
                    raise
                # One page would otherwise end this import, and every one after it.
                except Exception:
                    _log.exception("%s was not stored", url)
                    stored.failed.append(url)
            # The model has not seen these pages, so it is trained again even after a kill.
            state.advance_training_revision(db)
        urls.tally(db)
        return stored

    def _store_page(self, known: KnownUrl, page: ParsedPage, score: float) -> None:
        db, status = self._db, page.response.head.status
        urls.set_state(db, known.id, UrlState.FETCHED)
        doubts.remove(db, [known.id], of_revisit=False)
        capture_id = captures.add(db, known.id, page.response)
        visit_id = captures.add_visit(db, known.id, imports.NO_RUN, time.time(), Outcome.PAGE, status, counted=True)
        self._write(known, page, score, visit_id, capture_id)

    def _store_version(self, known: KnownUrl, current: Page, page: ParsedPage, score: float) -> None:
        db = self._db
        capture_id = captures.add(db, known.id, page.response)
        if not _supersedes(page, current):
            self._writer.add_to_history(known, page, score, current.visit_id, capture_id)
            return
        history.retire_version(db, known.id, page.response.head.fetched_at)
        earlier_links = links.targets_of(db, known.id)
        self._write(known, page, score, current.visit_id, capture_id)
        snapshots.note_late_links(db, known.id, links.targets_of(db, known.id) - earlier_links)

    def _write(self, known: KnownUrl, page: ParsedPage, score: float, visit_id: int, capture_id: int) -> None:
        self._writer.add_page(known, page, score, visit_id, capture_id)
        self._writer.add_links(known, page, hold_on_links(known, pages.judgement(self._db, known.id).excluded))
        self._writer.repeats.observe(known, page)


def _supersedes(page: ParsedPage, current: Page) -> bool:
    """Whether an imported version takes the place of a page's present one. None replaces what a crawl has fetched.

    Among captures the newest wins, but not if it is a parked domain's notice or the like. A table's row replaces only
    what the same table had said before.
    """
    head = page.response.head
    if not current.source or is_web_url(current.source):
        return False
    if head.captured_at is None or current.captured_at is None:
        return head.source == current.source and head.captured_at == current.captured_at
    return (not page.document.flag, head.captured_at) > (not current.flag, current.captured_at)
