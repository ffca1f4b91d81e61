"""Reads stored responses again, and stores the results through the crawl's own stages."""

from concurrent.futures import Future
from dataclasses import replace

from filelock import Timeout

from seekers_gui.core.documents import Flag, UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.fetching import Response
from seekers_gui.core.records import KnownUrl, Page
from seekers_gui.core.settings import Settings
from seekers_gui.engine.learning.embedding import EmbeddingModel, find_embedding_model
from seekers_gui.engine.loading import load_writer
from seekers_gui.engine.pipeline.page_writer import hold_on_links
from seekers_gui.engine.workers.parsing import ParsedPage, parse_page
from seekers_gui.engine.workers.pool import Steps, Workers
from seekers_gui.store import captures, fingerprints, pages, rereading
from seekers_gui.store.corpus import erasing_writers, repeats
from seekers_gui.store.corpus.erasing import BLANK_LINK
from seekers_gui.store.crawl import links, urls
from seekers_gui.store.folder import Folder
from seekers_gui.store.learning import evidence
from seekers_gui.store.rereading import StoredResponse

_LOCK_SECONDS = 60


class Rereader:
    """Puts new readings in the place of old ones. Give it the responses in the order of fetching."""

    def __init__(self, folder: Folder, workers: Workers, report: Report) -> None:
        self._db, self._workers, self._settings = folder.db, workers, folder.config.settings()
        self._embedding = find_embedding_model(self._settings, folder.config.topic(), report, download=False)
        try:
            with folder.training_lock().acquire(timeout=_LOCK_SECONDS):
                self._writer, _ = load_writer(folder, self._settings, self._embedding, report)
        except Timeout as error:
            raise UserError("The model is being trained; read the pages again when that has ended.") from error
        except OSError as error:
            raise folder.unwritable(error) from error

    def read(self, stored: StoredResponse) -> Future[ParsedPage]:
        """Has a worker read the response."""
        db, capture_id = self._db, stored.capture_id
        is_page = pages.get(db, stored.url_id) is not None
        response = captures.response(db, capture_id)
        return self._workers.submit(
            _read,
            response,
            captures.rendered(db, capture_id),
            links.incoming_anchors(db, stored.url_id),
            repeats.of_url(db, response.url),
            self._embedding,
            self._settings,
            is_page,
        )

    def store(self, stored: StoredResponse, reading: ParsedPage) -> None:
        """Stores a reading, within a transaction.

        It passes over a page that was refreshed or erased meanwhile, and a stand-in that waits for the real page.
        """
        db, held_by = self._db, None
        source, page = urls.get(db, stored.url_id), pages.get(db, stored.url_id)
        reading = self._writer.without_erased_writers(source, reading)
        if not reading.response.body:
            erasing_writers.drop_bodies(db, [source.id])
        if not reading.document.is_index:
            if page is None or page.capture_id != stored.capture_id or page.flag == Flag.STAND_IN:
                return
            self._renew_page(source, page, reading)
            held_by = hold_on_links(source, pages.judgement(db, source.id).excluded)
        with rereading.replacing_links(db, source.id):
            targets = self._writer.add_links(source, reading, held_by).targets
        if erased := rereading.erased_among(db, targets):
            evidence.blank_links(db, source.id, erased, BLANK_LINK)
        self._writer.repeats.observe(source, reading)

    def _renew_page(self, source: KnownUrl, old: Page, reading: ParsedPage) -> None:
        db, notes = self._db, rereading.trap_notes(self._db, old.id)
        # The crawl may have known of opt-outs that this response does not tell.
        opt_outs = (*old.opt_outs.split(), *reading.document.opt_outs)
        page = replace(reading, document=replace(reading.document, opt_outs=opt_outs))
        with rereading.replacing_reading(db, old):
            match, _ = self._writer.add_page(source, page, old.score, old.visit_id, old.capture_id)
        # A page that the reader flags gets no hash, so this one was found to be its site's error page by a probe.
        if old.flag == Flag.SOFT_404 and notes.exact:
            pages.flag_group(db, old.id, Flag.SOFT_404)

        has_new_text = notes.exact and page.fingerprint and page.fingerprint.exact != notes.exact
        twin = pages.get(db, match.twin_id)
        earlier_twin_id = twin.id if twin and twin.visit_id < old.visit_id else None
        fingerprints.note_sighting(db, old.id, None if has_new_text else notes.stale, earlier_twin_id)
        fingerprints.note_new_links(db, old.id, notes.first_new_id, notes.leads_on)


def _read(
    response: Response,
    rendered: bytes | None,
    anchors: str,
    repeated_lines: frozenset[int],
    embedding: EmbeddingModel,
    settings: Settings,
    is_page: bool,
) -> Steps[ParsedPage]:
    most_bytes, most_links = settings.max_body_bytes, settings.most_listed_links
    page = yield from parse_page(response, anchors, embedding, most_bytes, most_links, rendered, repeated_lines)
    if page.document.is_index == is_page:
        raise UnreadableError("a page is now read as a sitemap or a feed, or one of these as a page")
    return page
