"""Queries for the window's views."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.store import pages
from seekers_gui.store.database import IDS, Database, bind_ids

Order = Literal["title", "status", "score", "fetched", "site", "published", "author", "language", "type"]
Place = tuple[object, int]
"""A page's sort key and id: the next batch starts after it, however many pages have come meanwhile."""

_KEYS: dict[Order, str] = {
    "title": f"lower({pages.HEADLINE})",
    "score": "p.score",
    "fetched": "p.visit_id",
    "site": "p.site",
    "published": "v.published",
    "author": "lower(v.author)",
    "language": "v.language",
    "type": "v.media_type",
    "status": """CASE WHEN p.label NOT NULL THEN 5 * p.label WHEN p.duplicate_of THEN 3 WHEN p.excluded != '' THEN 2
        WHEN p.relevant THEN 4 ELSE 1 END""",
}
_OF_THE_VERSION = ("title", "published", "author", "language", "type")


@dataclass(frozen=True, slots=True)
class HostFigures:
    """What the store knows of a host: the user's decisions, and what its URLs came to."""

    mode: str
    own_delay: float
    has_rules: bool | None
    """Whether it has a robots.txt; None until that has been read."""
    forbidden: int
    errors: int
    fetched: int
    relevant: int


def revision(db: Database) -> int:
    """Changes when a connection other than this thread's commits."""
    return int(db.value("PRAGMA data_version"))


def open_warnings(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM warnings WHERE state = 'open'"))


def places(
    db: Database, choice: PageFilter, order: Order, after: Place | None, count: int, *, descending: bool
) -> list[Place]:
    condition, parameters = pages.where(choice)
    key, direction = _KEYS[order], "DESC" if descending else "ASC"
    source = f"judged p {pages.VERSION}" if order in _OF_THE_VERSION else "judged p"
    if after:
        condition += f" AND ({key}, p.id) {'<' if descending else '>'} (:key, :id)"
        parameters |= {"key": after[0], "id": after[1]}
    return db.rows(
        f"SELECT {key}, p.id FROM {source} WHERE {condition} ORDER BY 1 {direction}, 2 {direction} LIMIT :count",
        parameters | {"count": count},
    )


def media_types(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT media_type FROM versions ORDER BY 1")


def score_counts(db: Database, bins: int) -> list[int]:
    """Counts the scores of the pages that the cut-off decides about, in bins of equal width from 0 to 1."""
    counts = dict(
        db.rows(
            """SELECT max(0, min(CAST(score * :bins AS INTEGER), :bins - 1)), count(*) FROM pages
            WHERE label IS NULL AND llm_label IS NULL AND excluded = '' AND duplicate_of IS NULL GROUP BY 1""",
            {"bins": bins},
        )
    )
    return [counts.get(at, 0) for at in range(bins)]


def harvest(db: Database) -> str:
    """A digit for each page in the order of fetching: 1 if it is in the corpus, else 0."""
    digits = f"SELECT {pages.IN_CORPUS} AS digit FROM judged p ORDER BY p.visit_id LIMIT -1"
    return str(db.value(f"SELECT group_concat(digit, '') FROM ({digits})") or "")


def harvest_rate(db: Database, window: int) -> float:
    """Returns the share of the last `window` pages that are in the corpus."""
    latest = f"SELECT {pages.IN_CORPUS} AS digit FROM judged p ORDER BY p.visit_id DESC LIMIT ?"
    return float(db.value(f"SELECT avg(digit) FROM ({latest})", (window,)) or 0)


def corpus_by_site(db: Database) -> dict[str, int]:
    """The largest first."""
    # The plus has the table read straight through, which is quicker than going by the index of sites.
    return dict(
        db.rows(f"SELECT site, count(*) FROM judged p WHERE {pages.IN_CORPUS} GROUP BY +site ORDER BY 2 DESC, 1")
    )


def still_queued(db: Database, ids: Sequence[int]) -> dict[int, bool]:
    """Whether each is pinned."""
    query = f"SELECT id, pinned FROM urls WHERE id IN {IDS} AND +state = 'queued'"
    return {url_id: bool(pinned) for url_id, pinned in db.rows(query, bind_ids(ids))}


def host_count(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM hosts"))


def host_figures(db: Database, names: Sequence[str]) -> dict[str, HostFigures]:
    query = "SELECT host_id, sum(count) FROM url_counts WHERE {} GROUP BY 1"
    forbidden = dict(db.rows(query.format("state = 'held' AND cause = 'robots'")))
    errors = dict(db.rows(query.format("state = 'failed'")))
    rows = db.rows(
        f"""SELECT h.id, h.name, h.mode, h.delay, (SELECT max(length(body) > 0) FROM robots WHERE host_id = h.id),
            (SELECT json_array(count(*), total({pages.IN_CORPUS})) FROM urls u INDEXED BY urls_by_state
            CROSS JOIN judged p ON p.id = u.id WHERE u.state = 'fetched' AND u.host_id = h.id)
        FROM hosts h WHERE h.name IN (SELECT value FROM json_each(?))""",
        (json.dumps(names),),
    )
    return {
        name: HostFigures(
            *(mode, delay, None if rules is None else bool(rules), forbidden.get(host_id, 0), errors.get(host_id, 0)),
            *map(int, json.loads(found)),
        )
        for host_id, name, mode, delay, rules, found in rows
    }
