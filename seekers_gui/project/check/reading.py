"""Reading one page, and how it was found."""

import contextlib
import heapq
from collections.abc import Iterable, Sequence

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import MainText, UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.records import KnownUrl, Page
from seekers_gui.core.urls import normalize
from seekers_gui.project.project import OpenProject
from seekers_gui.store import captures, erased, pages
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import WriteError


def get_page(project: OpenProject, page_id: int) -> Page | None:
    return pages.get(project.db, page_id)


def best_pages(project: OpenProject, count: int) -> list[Page]:
    """Of the corpus."""
    return heapq.nlargest(count, pages.each(project.db, PageFilter(corpus=True)), key=lambda page: page.score)


def known_url(project: OpenProject, typed: str) -> KnownUrl | None:
    """Finds a URL however it was spelled, also without its scheme."""
    typed = typed.strip()
    spellings = [typed] if "://" in typed else [f"https://{typed}", f"http://{typed}"]
    found = (urls.find(project.db, url) for url in map(normalize, spellings) if url)
    return next(filter(None, found), None)


def was_erased(project: OpenProject, typed: str) -> bool:
    url = normalize(typed.strip() if "://" in typed else f"https://{typed.strip()}")
    return bool(url and erased.stand_in(project.db, url))


def page_at(project: OpenProject, typed: str) -> Page:
    """The page that a URL gave, after its redirects."""
    known = known_url(project, typed)
    page = known and pages.get(project.db, known.redirect_id or known.id)
    if not page:
        raise UserError(
            f"{typed} is not a fetched page of this project.", hint="`seekers why` tells what became of a URL"
        )
    return page


def text_of(project: OpenProject, page: Page) -> MainText:
    """The main text, which is made now if need be."""
    unstored = unstored_texts(project, [page.capture_id])
    return unstored.get(page.capture_id) or captures.main_text(project.db, page.capture_id) or MainText("")


def unstored_texts(project: OpenProject, capture_ids: Sequence[int]) -> dict[int, MainText]:
    """Makes the main texts that are missing, and returns those that a full or read-only disk does not take."""
    from seekers_gui.engine.workers.main_text import start_reading

    with contextlib.suppress(WriteError):
        prepare_texts(project, capture_ids)
        return {}
    db, limit = project.db, project.settings().max_body_bytes
    jobs = {
        one: start_reading(db, project.workers, one, limit) for one in capture_ids if captures.lacks_main_text(db, one)
    }
    return {
        one: MainText(captures.fast_text(db, one)) if isinstance(job.exception(), UnreadableError) else job.result()
        for one, job in jobs.items()
    }


def prepare_texts(project: OpenProject, capture_ids: Iterable[int], report: Report = no_report) -> None:
    """Makes the main texts that are missing."""
    from seekers_gui.engine.workers.main_text import make_main_texts

    make_main_texts(project.db, project.workers, capture_ids, project.settings().max_body_bytes, report)
