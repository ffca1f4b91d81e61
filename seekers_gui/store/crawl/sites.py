"""The seeds with the user's columns, the budgets that were added to sites, and the counts for each site."""

import json
from collections.abc import Iterable, Sequence

from seekers_gui.core.sites import BestPage, Seed, SeedRow
from seekers_gui.store.database import IDS, Database, bind_ids
from seekers_gui.store.pages import HEADLINE, IN_CORPUS, VERSION

# A URL that was fetched before it was listed keeps its depth, so only its row tells that it is a seed.
SEED_IDS = "SELECT id FROM urls WHERE depth = 0 AND seed_id IS NULL UNION SELECT url_id FROM seed_rows"
_URL = "(SELECT url FROM urls WHERE id = p.id)"
_HOST = "CROSS JOIN hosts h ON h.id = u.host_id"


def seeds(db: Database, ids: Sequence[int] | None = None) -> list[Seed]:
    """The seeds that the user gave. A snapshot passes the `ids` of those that it had."""
    chosen = f"({SEED_IDS})" if ids is None else IDS
    rows = db.rows(
        f"""SELECT u.id, u.url, t.url FROM urls u CROSS JOIN urls t ON t.id = coalesce(u.redirect_id, u.id)
        WHERE u.id IN {chosen} AND +u.state != 'erased' ORDER BY u.id""",
        bind_ids(ids or ()),
    )
    return [Seed(*row) for row in rows]


def deep_seeds(db: Database) -> list[int]:
    """The targets of seeds' redirects that the crawl had already reached by links."""
    return db.column(
        f"""SELECT t.id FROM urls u CROSS JOIN urls t ON t.id = coalesce(u.redirect_id, u.id)
        WHERE u.id IN ({SEED_IDS}) AND t.depth > 0"""
    )


def note_seeds(db: Database, urls: Iterable[str]) -> None:
    db.execute_many(
        """INSERT INTO seed_rows (url_id, cells) SELECT id, '{}' FROM urls u WHERE url = ? AND (depth OR seed_id)
        AND NOT EXISTS (SELECT 1 FROM seed_rows WHERE url_id = u.id)""",
        zip(urls),
    )


def add_rows(db: Database, rows: Sequence[SeedRow]) -> None:
    """Stores the rows of a table, after their seeds.

    They take the place of earlier rows for the same URLs, and of those that lacked only a URL.
    """
    values = [{"url": row.url, "cells": json.dumps(row.cells, ensure_ascii=False)} for row in rows]
    db.execute_many("DELETE FROM seed_rows WHERE url_id = (SELECT id FROM urls WHERE url = :url)", values)
    db.execute_many("DELETE FROM seed_rows WHERE url_id IS NULL AND cells = :cells", values)
    db.execute_many(
        """INSERT INTO seed_rows (url_id, cells) SELECT id, :cells FROM urls WHERE url = :url
        UNION ALL SELECT NULL, :cells WHERE :url = ''""",
        values,
    )


def seed_rows(db: Database) -> list[SeedRow]:
    """The rows of the user's tables, in the order given."""
    query = "SELECT u.url, cells FROM seed_rows r LEFT JOIN urls u ON u.id = r.url_id ORDER BY r.id"
    return [SeedRow(url or "", json.loads(cells)) for url, cells in db.rows(query)]


def extra_budgets(db: Database) -> dict[str, int]:
    return dict(db.rows("SELECT site, pages FROM extra_budgets"))


def add_budget(db: Database, names: Iterable[str], pages: int) -> None:
    db.execute_many(
        "INSERT INTO extra_budgets VALUES (?, ?) ON CONFLICT DO UPDATE SET pages = pages + excluded.pages",
        ((name, pages) for name in names),
    )


def over_budget(db: Database, domain: str) -> list[tuple[int, str]]:
    return db.rows(
        """SELECT id, url FROM urls WHERE state = 'held' AND +cause = 'site-budget'
        AND host_id IN (SELECT id FROM hosts WHERE site = ?)""",
        (domain,),
    )


def pages_on(db: Database, domain: str) -> list[tuple[int, str]]:
    return db.rows("SELECT id, url FROM pages CROSS JOIN urls USING (id) WHERE site = ?", (domain,))


def visited_urls(db: Database) -> list[str]:
    """The URL of each visit that counts against a budget."""
    return db.column("SELECT u.url FROM visits v CROSS JOIN urls u ON u.id = v.url_id WHERE v.counted")


def page_counts(db: Database, *, by_url: bool) -> list[tuple[str, str, int]]:
    """Counts pages by site or URL.

    It tells how many were `fetched`, are a `copy` of a relevant page, or else are flagged so.
    """
    key = _URL if by_url else "p.site"
    # Most pages are of neither sort, and the index of sites counts them.
    return db.rows(
        f"""SELECT {key}, 'fetched', count(*) FROM pages p GROUP BY 1
        UNION ALL SELECT {key}, 'copy', 1 FROM judged p WHERE duplicate_of NOT NULL AND relevant
        UNION ALL SELECT +{key}, flag, count(*) FROM judged p WHERE flag != '' AND NOT relevant GROUP BY 1, 2"""
    )


def failure_counts(db: Database, *, by_url: bool) -> list[tuple[str, str, int]]:
    """Counts, by site or URL and by cause, the pages that could not be fetched at their last try."""
    return db.rows(
        f"""SELECT {"u.url" if by_url else "h.site"}, v.outcome, count(*)
        FROM visits v CROSS JOIN urls u ON u.id = v.url_id {_HOST}
        WHERE v.counted AND v.outcome != 'page' AND v.outcome NOT IN ('index', 'erased')
            AND NOT EXISTS (SELECT 1 FROM visits WHERE url_id = v.url_id AND id > v.id)
        GROUP BY 1, 2"""
    )


def last_outcome(db: Database, url: str) -> str | None:
    """How a URL's last visit ended, or None if it has had none."""
    outcome: str | None = db.value(
        "SELECT outcome FROM visits WHERE url_id = (SELECT id FROM urls WHERE url = ?) ORDER BY id DESC LIMIT 1", (url,)
    )
    return outcome


def waiting_counts(db: Database, *, by_url: bool) -> list[tuple[str, str, int]]:
    """Counts by site or URL how many are `queued`, `dropped`, or held for each cause. A site may come more than once.

    A sitemap or a feed counts only while a crawl could still get to it.
    """
    key, count, source = ("u.url", "1", "urls u") if by_url else ("h.site", "count", f"url_counts u {_HOST}")
    return db.rows(
        f"""SELECT {key}, iif(u.state = 'held', u.cause, u.state), {count} FROM {source}
        WHERE u.state IN ('queued', 'held', 'dropped')
            AND (u.state = 'queued' OR u.kind = 'page' OR u.cause = 'site-budget')"""
    )


def troubles(db: Database) -> list[tuple[str, str]]:
    """The cause for which each host was last put off. Its URLs stay queued, so no visit tells of this."""
    return db.rows("SELECT name, cause FROM hosts WHERE cause != ''")


def queued_if_all_troubled(db: Database) -> list[tuple[str, int]]:
    """How many URLs each site has queued, the most first. Empty if any is on a host without trouble."""
    rows = db.rows(
        f"""SELECT h.site, sum(count), min(h.cause != '') FROM url_counts u {_HOST} WHERE u.state = 'queued'
        GROUP BY 1 ORDER BY 2 DESC, 1"""
    )
    return [(site, count) for site, count, _ in rows] if all(troubled for *_, troubled in rows) else []


def corpus_best_first(db: Database, *, by_url: bool) -> list[tuple[str, int]]:
    """Lists each page's site or URL, and its id. Those that the user has labelled lead."""
    return db.rows(
        f"""SELECT {_URL if by_url else "p.site"}, id FROM judged p
        WHERE {IN_CORPUS} ORDER BY label IS NULL, score DESC, id"""
    )


def best_pages(db: Database, ids: Sequence[int]) -> dict[int, BestPage]:
    rows = db.rows(f"SELECT p.id, {_URL}, {HEADLINE} FROM pages p {VERSION} WHERE p.id IN {IDS}", bind_ids(ids))
    return {page_id: BestPage(url, title) for page_id, url, title in rows}
