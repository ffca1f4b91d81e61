"""What a crawl met, read back as a small web that can be crawled again."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from seekers_gui.core.documents import LinkKind
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import IDS, Database, bind_ids
from seekers_gui.store.learning import labels


@dataclass(slots=True)
class RecordedPage:
    """A stored page, with what a replay needs to score it."""

    title: str
    features: bytes
    document: int
    """The same for all of a set of duplicates."""
    excluded: str
    label: bool | None
    importance: float
    """By the project's present judgement: the label or else the score, and 0 if it is left out."""
    hot: bool
    fixed_worth: float | None = None
    """What it is worth whatever its score."""


@dataclass(slots=True)
class RecordedVisit:
    """What fetching one URL came to in the real crawl."""

    seconds: float
    failed: bool
    counted: bool
    page: RecordedPage | None
    links: bytes
    targets: list[int]
    """After redirects, as are all ids here."""
    anchors: dict[int, str] = field(default_factory=dict)
    """For the targets that were visited."""
    found: list[int] = field(default_factory=list)
    """Visited URLs that it brought to light, with those that are none of its links, such as a sitemap."""
    kind: str = LinkKind.PAGE


@dataclass(frozen=True, slots=True)
class Recording:
    """A finished crawl as a small web that can be crawled again."""

    seeds: list[int]
    visits: dict[int, RecordedVisit]
    urls: dict[int, str]
    """Those that were visited, and those that they link to. Plain texts travel quickly to another process."""


def read(db: Database, most_visits: int) -> Recording:
    """The first visits of the project."""
    with db.reading():
        ends = dict(db.rows("SELECT id, redirect_id FROM urls WHERE redirect_id NOT NULL"))
        visits = _visits(db, most_visits, ends)
        wanted = {*visits, *(target for visit in visits.values() for target in visit.targets)}
        known = dict(db.rows(f"SELECT id, url FROM urls WHERE id IN {IDS}", bind_ids(wanted)))
        seeds = dict.fromkeys(ends.get(seed.id, seed.id) for seed in urls.seeds(db))
        _add_finds(db, visits, ends)
    return Recording([seed for seed in seeds if seed in visits], visits, known)


def _visits(db: Database, most: int, ends: dict[int, int]) -> dict[int, RecordedVisit]:
    given = labels.current(db)
    rows = db.execute(
        """SELECT v.url_id, u.kind, v.counted, u.state = 'failed', e.page, e.links, e.targets,
            (SELECT elapsed FROM captures WHERE url_id = v.url_id),
            (SELECT title FROM versions WHERE id = p.version_id), o.id, p.excluded,
            iif(o.relevant OR o.excluded = '', o.worth, 0), o.relevant, p.fixed_worth
        FROM visits v CROSS JOIN urls u ON u.id = v.url_id LEFT JOIN evidence e ON e.id = v.url_id
        LEFT JOIN judged p ON p.id = v.url_id LEFT JOIN judged o ON o.id = p.original_id
        WHERE u.state IN ('fetched', 'failed') AND v.id = (SELECT min(id) FROM visits WHERE url_id = v.url_id
            AND outcome != 'redirect')
        ORDER BY v.id LIMIT ?""",
        (most,),
    )
    visits = {}
    for url_id, kind, counted, failed, features, links, packed, seconds, title, document, excluded, *judged in rows:
        page, (importance, hot, fixed_worth) = None, judged
        if document and features:
            page = RecordedPage(
                title, features, document, excluded, given.get(url_id), importance, bool(hot), fixed_worth
            )
        targets = [ends.get(target, target) for target in np.frombuffer(packed or b"", "<u4").tolist()]
        visits[url_id] = RecordedVisit(
            seconds or 0.0, bool(failed), bool(counted), page, links or b"", targets, kind=kind
        )
    return visits


def _add_finds(db: Database, visits: dict[int, RecordedVisit], ends: dict[int, int]) -> None:
    children = defaultdict(list)
    for url_id, parent in db.execute(
        "SELECT id, parent_id FROM urls WHERE state IN ('fetched', 'failed', 'redirected')"
    ):
        children[parent].append(ends.get(url_id, url_id))
    for url_id, visit in visits.items():
        visit.found = [child for child in children[url_id] if child in visits]
        anchors = db.rows("SELECT target_id, anchor FROM links WHERE source_id = ?", (url_id,))
        visit.anchors = {target: anchor for target, anchor in anchors if target in visits}
