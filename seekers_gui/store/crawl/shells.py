"""Pages that need JavaScript, and were fetched while nothing could render them."""

from seekers_gui.core.documents import Flag
from seekers_gui.store import captures, state
from seekers_gui.store.crawl import urls
from seekers_gui.store.database import Database

_SINCE = "without_browser_since"
"""The last visit before those that had no browser. Null while there is one; a project that lacks it never had one."""
# A page of this size that is truncated has met no limit, so its list goes on behind a button.
_CUT_LISTS = """SELECT id FROM versions
    WHERE truncated AND NOT rendered AND media_type = 'text/html' AND characters < 200000"""
# No run has fetched an imported page, and the live web must not take its place.
_WAITING = f"""FROM pages WHERE visit_id > ? AND (flag = '{Flag.NEEDS_JAVASCRIPT}' OR version_id IN ({_CUT_LISTS}))
    AND (SELECT run_id FROM visits WHERE id = visit_id)"""


def begin_waiting(db: Database) -> None:
    if state.get(db, _SINCE, 0) is None:
        with db.transaction():
            state.put(db, _SINCE, captures.newest_visit(db))


def waiting_by_site(db: Database) -> dict[str, int]:
    """The site with the most comes first."""
    return dict(
        db.rows(f"SELECT site, count(*) {_WAITING} GROUP BY site ORDER BY 2 DESC, 1", (state.get(db, _SINCE, 0),))
    )


def requeue_waiting(db: Database) -> None:
    """Queues the shells that wait for a browser.

    So it does the URLs with a route (`#/birds`), which without a browser counted as redirects to their page.
    """
    if (since := state.get(db, _SINCE, 0)) is None:
        return
    query = f"""SELECT id {_WAITING} UNION SELECT u.id FROM visits v CROSS JOIN urls u ON u.id = v.url_id
        WHERE v.id > ? AND v.outcome = 'redirect' AND v.status IS NULL
            AND u.state = 'redirected' AND instr(u.url, '#')"""
    with db.transaction():
        for url_id in db.column(query, (since, since)):
            urls.requeue(db, url_id)
        state.put(db, _SINCE, None)
