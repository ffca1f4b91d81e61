"""Fetched pages a batch at a time, filtered, searched and sorted."""

from dataclasses import dataclass, field

from seekers_gui.core.filters import PageFilter
from seekers_gui.core.records import Page
from seekers_gui.project.project import Project
from seekers_gui.store import listing, pages
from seekers_gui.store.listing import Order, Place

__all__ = ["Batch", "Listed", "Order", "Query", "Scores", "batch", "scores"]

BINS = 100


@dataclass(frozen=True, slots=True)
class Query:
    choice: PageFilter = field(default_factory=PageFilter)
    order: Order | None = None
    """None puts the best matches first in a search, and else the best scores."""
    descending: bool = True


@dataclass(frozen=True, slots=True)
class Listed:
    page: Page
    place: Place
    snippet: str = ""
    matches: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Batch:
    rows: list[Listed]
    total: int


@dataclass(frozen=True, slots=True)
class Scores:
    counts: list[int]
    cutoff: float
    shifted: bool
    """Whether the user has moved the cut-off from where the model put it."""


def batch(project: Project, query: Query, count: int, after: Listed | None = None) -> Batch:
    db, choice, place = project.db, query.choice, after.place if after else None
    if choice.search.strip():
        return _found(project, query, count, place)
    with db.reading():
        places = listing.places(db, choice, query.order or "score", place, count, descending=query.descending)
        return Batch(_listed(project, places), pages.count(db, choice))


def scores(project: Project) -> Scores:
    return Scores(listing.score_counts(project.db, BINS), project.cutoff(), project.settings().cutoff_shift != 0)


def _found(project: Project, query: Query, count: int, after: Place | None) -> Batch:
    from seekers_gui.project import searching

    ids = searching.ranked_ids(project, query.choice)
    if query.order:
        places = listing.places(project.db, query.choice, query.order, after, count, descending=query.descending)
    else:
        start = ids.index(after[1]) + 1 if after and after[1] in ids else 0
        places = [(None, page_id) for page_id in ids[start : start + count]]
    rows = []
    for row in _listed(project, places):
        snippet = searching.snippet(project, row.page.id, query.choice.search)
        rows.append(Listed(row.page, row.place, snippet.text, snippet.matches))
    return Batch(rows, len(ids))


def _listed(project: Project, places: list[Place]) -> list[Listed]:
    return [Listed(page, place) for place in places if (page := pages.get(project.db, place[1]))]
