"""What the models read: each page's features and those of its links."""

import json
import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from seekers_gui.core.documents import Link
from seekers_gui.store.captures import pack_text, unpack_text
from seekers_gui.store.database import IDS, Database, bind_ids

_ID = np.dtype("<u4")
_BATCH = 2000
_IS_UNLABELLED = "label IS NULL AND duplicate_of IS NULL"


@dataclass(frozen=True, slots=True)
class PastVisit:
    """A stored visit, from which the link model learns again."""

    url_id: int
    outcome: str
    redirect_id: int | None
    worth: float
    links: bytes
    targets: list[int]


def pack_links(links: Sequence[Link]) -> bytes:
    return pack_text(json.dumps([(link.url, link.anchor, link.context) for link in links], ensure_ascii=False))


def add(
    db: Database, url_id: int, space: str, page: bytes | None, links: bytes, targets: Sequence[int], link_texts: bytes
) -> None:
    db.execute(
        "REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?)",
        (url_id, space, page, links, np.array(targets, _ID).tobytes(), link_texts),
    )


def outdated(db: Database, space: str) -> list[int]:
    return db.column("SELECT id FROM evidence WHERE space < :space OR space > :space", {"space": space})


def links_of(db: Database, url_id: int) -> list[Link]:
    packed = db.value("SELECT link_texts FROM evidence WHERE id = ?", (url_id,))
    return [Link(*link) for link in json.loads(unpack_text(packed))]


def blank_links(db: Database, url_id: int, targets: Container[int], blank: Link) -> None:
    """Puts `blank` in place of the links to these targets, and has the features made again."""
    own = np.frombuffer(db.value("SELECT targets FROM evidence WHERE id = ?", (url_id,)), _ID).tolist()
    pairs = list(zip(links_of(db, url_id), own, strict=True))
    # An anchor is also among the words around its neighbours.
    anchors = re.compile(
        "|".join(re.escape(link.anchor) for link, target in pairs if target in targets and link.anchor)
    )
    links = [
        blank if target in targets else link._replace(context=anchors.sub("", link.context)) for link, target in pairs
    ]
    db.execute("UPDATE evidence SET space = '', link_texts = ? WHERE id = ?", (pack_links(links), url_id))


def clear_link_texts(db: Database, url_id: int, names: Collection[str]) -> None:
    """Drops the words around a page's links and the anchors that have these names, and has the features made again."""
    if db.value("SELECT 1 FROM evidence WHERE id = ?", (url_id,)):
        links = [
            Link(link.url) if any(name in link.anchor for name in names) else Link(link.url, link.anchor)
            for link in links_of(db, url_id)
        ]
        db.execute("UPDATE evidence SET space = '', link_texts = ? WHERE id = ?", (pack_links(links), url_id))


def set_page(db: Database, url_id: int, page: bytes) -> None:
    db.execute("UPDATE evidence SET page = ? WHERE id = ?", (page, url_id))


def renew(db: Database, url_id: int, space: str, page: bytes | None, links: bytes) -> None:
    db.execute("UPDATE evidence SET space = ?, page = ?, links = ? WHERE id = ?", (space, page, links, url_id))


def replace_page(db: Database, url_id: int, old: bytes, new: bytes) -> None:
    """Replaces its features, unless they have changed since `old` was read."""
    db.execute("UPDATE evidence SET page = ? WHERE id = ? AND page = ?", (new, url_id, old))


def page_features(db: Database, ids: Iterable[int]) -> dict[int, bytes]:
    query = f"SELECT id, page FROM evidence WHERE id IN {IDS} AND page NOT NULL"
    return dict(db.rows(query, bind_ids(ids)))


def page_features_after(db: Database, visit_id: int) -> Iterator[tuple[int, list[int], list[bytes]]]:
    """Pages in batches, in the order of fetching: the last one's visit, their ids, and their features."""
    query = f"""SELECT p.visit_id, p.id, e.page FROM pages p JOIN evidence e ON e.id = p.id
        WHERE p.visit_id > ? ORDER BY p.visit_id LIMIT {_BATCH}"""
    while rows := db.rows(query, (visit_id,)):
        visit_id = rows[-1][0]
        yield visit_id, [row[1] for row in rows], [row[2] for row in rows]


def unlabelled_ids(db: Database) -> npt.NDArray[np.int64]:
    """The pages that are fit to train on, in the order of fetching. That the user is unsure of one changes nothing."""
    return _unlabelled(db, "excluded = ''")


def _unlabelled(db: Database, condition: str) -> npt.NDArray[np.int64]:
    """Read straight through and as one text, a million take a fifth of the time."""
    query = f"SELECT group_concat(visit_id << 32 | id, ' ') FROM pages WHERE {_IS_UNLABELLED} AND {condition}"
    return np.sort(np.fromstring(db.value(query) or "", np.int64, sep=" ")) & 0xFFFFFFFF


def promising_after(db: Database, visit_id: int, least_score: float) -> tuple[int, list[int]]:
    """The last visit of a page, and the later pages that are labelled or may be relevant; labelled ones first."""
    last = db.value("SELECT coalesce(max(visit_id), 0) FROM pages")
    query = """SELECT id FROM pages WHERE visit_id > ? AND duplicate_of IS NULL
        AND (label NOT NULL OR excluded = '' AND score >= ?) ORDER BY label IS NULL, visit_id"""
    return last, db.column(query, (visit_id, least_score))


def scores(db: Database, ids: Sequence[int]) -> list[float]:
    """The scores of these pages, in the order given."""
    query = "SELECT coalesce(score, 0) FROM json_each(?) j LEFT JOIN pages p ON p.id = j.value ORDER BY j.key"
    return db.column(query, (json.dumps(ids),))


def ids_to_ask(db: Database) -> list[int]:
    """The pages that are fit to suggest, in the order of fetching."""
    return list(_unlabelled(db, "excluded IN ('', 'listing') AND NOT unsure").tolist())


def worths(db: Database, ids: Sequence[int]) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.float32]]:
    """These pages' ids and worths, in the order of their ids."""
    query = f"SELECT id, worth FROM judged WHERE id IN {IDS} ORDER BY id"
    table = np.array(db.rows(query, bind_ids(ids)), float).reshape(-1, 2)
    return table[:, 0].astype(np.int64), table[:, 1].astype(np.float32)


def features_where_score_is_worth(db: Database, ids: Sequence[int]) -> dict[int, bytes]:
    """The features of those among these pages that are worth what they score, in the order of their ids."""
    query = f"""SELECT id, page FROM judged CROSS JOIN evidence USING (id) WHERE id IN {IDS}
        AND fixed_worth IS NULL AND duplicate_of IS NULL AND page NOT NULL ORDER BY id"""
    return dict(db.rows(query, bind_ids(ids)))


def latest_visited(db: Database, count: int) -> list[int]:
    return db.column("SELECT url_id FROM visits ORDER BY id DESC LIMIT ?", (count,))


def in_visiting_order(db: Database, ids: Sequence[int], last_visit: int) -> list[int]:
    """Sorts by their visits those URLs whose last visit is no later than this one."""
    return db.column(
        f"""SELECT url_id FROM visits WHERE url_id IN {IDS}
        GROUP BY url_id HAVING max(id) <= :last ORDER BY max(id)""",
        bind_ids(ids) | {"last": last_visit},
    )


def past_visits(db: Database, among: Sequence[int] | None) -> Iterator[PastVisit]:
    """The last visit of each of these URLs, or of all, in order: all that the link model needs to learn again."""
    chosen = f"SELECT max(id) FROM visits WHERE url_id IN {IDS} GROUP BY url_id"
    last = "v.id = (SELECT max(id) FROM visits WHERE url_id = v.url_id)" if among is None else f"v.id IN ({chosen})"
    rows = db.execute(
        f"""SELECT v.url_id, v.outcome, u.redirect_id, coalesce(p.worth, 0), e.links, e.targets
        FROM visits v CROSS JOIN urls u ON u.id = v.url_id
        LEFT JOIN judged p ON p.id = v.url_id LEFT JOIN evidence e ON e.id = v.url_id
        WHERE u.state IN ('fetched', 'failed', 'redirected') AND {last} ORDER BY v.id""",
        bind_ids(among or ()),
    )
    for url_id, outcome, redirect_id, worth, links, targets in rows:
        yield PastVisit(url_id, outcome, redirect_id, worth, links or b"", np.frombuffer(targets or b"", _ID).tolist())
