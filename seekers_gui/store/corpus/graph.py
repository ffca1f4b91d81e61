"""The nodes and links of the Graph view."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from seekers_gui.core.corpus.graph import Indexes, Node
from seekers_gui.store.database import Database
from seekers_gui.store.pages import HEADLINE, IN_CORPUS, of_version

_TITLE_CHARACTERS = 200
_LINKS_A_PAGE = 1000


def has_corpus_of(db: Database, pages: int, sites: int) -> bool:
    """Whether the corpus has at least so many pages. The query ends as soon as it has seen that many."""
    query = f"SELECT DISTINCT {{}} FROM judged p WHERE {IN_CORPUS} LIMIT 1 OFFSET ?"
    return bool(db.row(query.format("id"), (pages - 1,)) and db.row(query.format("+site"), (sites - 1,)))


def page_ids(db: Database, site: str, *, topical: bool) -> list[int]:
    """The labelled ones first, then the best."""
    wanted = f"({IN_CORPUS} OR label NOT NULL)" if topical else "duplicate_of IS NULL"
    narrowed = "site = :site" if site else "1"
    query = f"SELECT id FROM judged p WHERE {wanted} AND {narrowed} ORDER BY label IS NULL, score DESC"
    return db.column(query, {"site": site})


def page_nodes(db: Database, ids: Sequence[int], most: int) -> list[Node]:
    """The first of these pages with those on their paths from the seeds, about `most` in all, by order of finding."""
    kept: set[int] = set()
    parents = _lineage(db, ids[:most], "NULL")
    for url_id in takewhile(lambda _: len(kept) < most, ids[:most]):
        kept.update([url_id, *takewhile(lambda above: above not in kept, _ancestors(parents, url_id))])
    caption = of_version(f"substr({HEADLINE}, 1, {_TITLE_CHARACTERS})")
    rows = _lineage(db, list(kept), f"{caption}, u.url, p.score, p.relevant, p.label, u.depth")
    nodes = []
    for url_id, (_, title, url, score, relevant, label, depth) in rows.items():
        if title is not None:
            parent = next((above for above in _ancestors(rows, url_id) if rows[above][1] is not None), None)
            is_relevant = None if label is None else bool(label)
            nodes.append(Node(url_id, title, url, score, bool(relevant), is_relevant, parent, is_seed=depth == 0))
    return nodes


def site_nodes(db: Database, most: int) -> tuple[list[Node], list[Indexes], int]:
    """The sites with most pages in the corpus, the ids of those pages for each, and how many more sites have some."""
    # The plus has the table read straight through, which is quicker than going by the index of sites.
    corpus = db.rows(
        f"SELECT site, group_concat(id, ' ') FROM judged p WHERE {IN_CORPUS} GROUP BY +site ORDER BY count(*) DESC, 1"
    )
    totals = "SELECT min(id), count(*) FROM pages WHERE site = ?"
    chosen = sorted(((name, *db.row(totals, (name,)), ids) for name, ids in corpus[:most]), key=lambda site: site[1])
    names = {site[0] for site in chosen}
    rows = _lineage(db, [site[1] for site in chosen], "p.site, u.depth")
    nodes, members = [], [_numbers(site[3]) for site in chosen]
    for (name, first, fetched, _), ids in zip(chosen, members, strict=True):
        earlier = (rows[above][1] for above in _ancestors(rows, first))
        parent = next((other for other in earlier if other != name and other in names), None)
        nodes.append(Node(name, name, "", len(ids) / fetched, True, None, parent, rows[first][2] == 0, len(ids)))
    return nodes, members, len(corpus) - len(chosen)


def links_from(db: Database, ids: Sequence[int]) -> tuple[Indexes, Indexes]:
    """Sources and targets. One text for each source reads ten times as fast as one row for each link."""
    texts = db.column(
        f"""SELECT (SELECT group_concat(target_id, ' ') FROM
            (SELECT target_id FROM links WHERE source_id = value LIMIT {_LINKS_A_PAGE})) FROM json_each(?)""",
        (json.dumps(list(ids)),),
    )
    counts = [text.count(" ") + 1 if text else 0 for text in texts]
    return np.repeat(np.array(ids, np.int64), counts), _numbers(" ".join(filter(None, texts)))


def _numbers(text: str) -> Indexes:
    return np.fromstring(text, np.int64, sep=" ")


def _lineage(db: Database, ids: Sequence[int], columns: str) -> dict[int, tuple[Any, ...]]:
    """The parent and these columns, for the URLs and all their ancestors. A redirect or a feed has no page."""
    rows = db.rows(
        f"""WITH RECURSIVE line (id) AS (
            SELECT value FROM json_each(?) UNION SELECT parent_id FROM line CROSS JOIN urls USING (id)
        )
        SELECT u.id, u.parent_id, {columns} FROM line CROSS JOIN urls u USING (id) LEFT JOIN judged p ON p.id = u.id""",
        (json.dumps(list(ids)),),
    )
    return {row[0]: row[1:] for row in sorted(rows)}


def _ancestors(rows: dict[int, tuple[Any, ...]], url_id: int) -> Iterator[int]:
    """The nearest first."""
    seen = {url_id}
    while (url_id := rows[url_id][0]) in rows and url_id not in seen:
        seen.add(url_id)
        yield url_id
