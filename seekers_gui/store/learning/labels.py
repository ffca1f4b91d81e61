"""The labels that the models learn from, as the resolution of the log has them."""

from collections.abc import Iterable

from seekers_gui.core.corpus.annotations import LINK, RELEVANT
from seekers_gui.store.database import IDS, Database, bind_ids

_GIVEN = "variable = ? AND value IN ('relevant', 'irrelevant') AND NOT inherited AND by_model = ?"


def current(db: Database, *, by_model: bool = False) -> dict[int, bool]:
    """Returns the labels that people gave to pages, oldest first, without those that duplicates inherit.

    With `by_model` it returns a language model's, for the pages that no person has labelled.
    """
    return _holding(db, RELEVANT, by_model)


def of_links(db: Database, *, by_model: bool = False) -> dict[int, bool]:
    """Returns the labels of links, as `current` does those of pages."""
    return _holding(db, LINK, by_model)


def counts(db: Database) -> tuple[int, int]:
    """Returns how many pages people have labelled relevant, and how many irrelevant."""
    given = dict(db.rows(f"SELECT value, count(*) FROM resolved WHERE {_GIVEN} GROUP BY value", (RELEVANT, False)))
    return given.get("relevant", 0), given.get("irrelevant", 0)


def ever_given(db: Database, page_ids: Iterable[int]) -> bool:
    """Tells whether any of the pages has or had a label."""
    query = f"SELECT 1 FROM annotations WHERE url_id IN {IDS} AND variable = 'relevant' AND sample_id IS NULL"
    return bool(db.value(query, bind_ids(page_ids)))


def _holding(db: Database, variable: str, by_model: bool) -> dict[int, bool]:
    rows = db.rows(f"SELECT url_id, value FROM resolved WHERE {_GIVEN} ORDER BY annotation_id", (variable, by_model))
    return {url_id: value == "relevant" for url_id, value in rows}
