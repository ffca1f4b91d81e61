"""Full-text search. What takes a project blocks, so the window calls it from a worker thread."""

from contextlib import suppress
from dataclasses import dataclass

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.records import Page
from seekers_gui.corpus.snippets import Snippet, snippet_of
from seekers_gui.project.check.reading import prepare_texts
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.corpus import indexing, search, search_syntax
from seekers_gui.store.database import WriteError

_MOST_TEXTS_TO_WAIT_FOR = 300


@dataclass(frozen=True, slots=True)
class Hit:
    page: Page
    snippet: Snippet


@dataclass(frozen=True, slots=True)
class SearchHits:
    total: int
    hits: list[Hit]


def update_index(project: OpenProject, report: Report = no_report) -> None:
    """Call it before using a filter with `search`. It is quick when little has changed."""
    prepare_corpus_texts(project, report)
    indexing.update(project.db, report, crawling=project.is_crawling())


def prepare_corpus_texts(project: OpenProject, report: Report) -> None:
    """Makes the corpus's main texts, if few are missing."""
    missing = search.corpus_without_main_text(project.db, _MOST_TEXTS_TO_WAIT_FOR + 1)
    # More would hold the search up for long. Their fast text serves until the crawl or an export has cleaned them.
    if 0 < len(missing) <= _MOST_TEXTS_TO_WAIT_FOR:
        with suppress(WriteError):
            prepare_texts(project, missing, report)


def ranked_ids(project: OpenProject, choice: PageFilter, report: Report = no_report) -> list[int]:
    """Every page that matches `choice.search` and the rest of the filter, the best first."""
    update_index(project, report)
    return search.ranked_ids(project.db, choice)


def snippet(project: OpenProject, page_id: int, typed: str) -> Snippet:
    return snippet_of(project.db, page_id, typed)


def searched_phrases(typed: str) -> list[str]:
    """What a page that was found may hold. One that ends in a star is the beginning of a word."""
    return search_syntax.wanted_terms(typed)


def find(project: OpenProject, choice: PageFilter, count: int, report: Report = no_report) -> SearchHits:
    ids = ranked_ids(project, choice, report)
    best = pages.get_many(project.db, ids[:count])
    return SearchHits(len(ids), [Hit(page, snippet(project, page.id, choice.search)) for page in best])
