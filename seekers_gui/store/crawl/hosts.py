"""Hosts, their robots.txt, and what each site has been asked today."""

from collections.abc import Iterable
from dataclasses import dataclass

from seekers_gui.core.records import StoredHost
from seekers_gui.core.states import HostMode
from seekers_gui.core.urls import authority_of, host_of, site_of
from seekers_gui.store.database import Database

_SELECT = "SELECT name, mode, delay, crawl_delay, not_before, failures, trouble, cause FROM hosts"


@dataclass(frozen=True, slots=True)
class StoredRobots:
    """An origin's robots.txt and TDMRep file, as they were fetched."""

    fetched_at: float
    status: int
    body: bytes
    tdmrep: bytes | None = None


def add(db: Database, url: str) -> str:
    """Adds the URL's host if it is new, and returns its name."""
    name = authority_of(url)
    db.execute("INSERT OR IGNORE INTO hosts (name, site) VALUES (?, ?)", (name, site_of(host_of(url))))
    return name


def get(db: Database, name: str) -> StoredHost | None:
    row = db.row(f"{_SELECT} WHERE name = ?", (name,))
    return StoredHost(*row) if row else None


def with_history(db: Database) -> list[StoredHost]:
    """The hosts that have been asked, or that the user has decided about."""
    return [StoredHost(*row) for row in db.rows(f"{_SELECT} WHERE not_before > 0 OR mode != 'open' OR delay > 0")]


def of_site(db: Database, site: str) -> list[str]:
    return db.column("SELECT name FROM hosts WHERE site = ?", (site,))


def save_pacing(db: Database, hosts: Iterable[StoredHost]) -> None:
    """Leaves alone what the user decides, since another process may just have changed it."""
    db.execute_many(
        "UPDATE hosts SET crawl_delay = ?, not_before = ?, failures = ?, trouble = ?, cause = ? WHERE name = ?",
        ((host.crawl_delay, host.not_before, host.failures, host.trouble, host.cause, host.name) for host in hosts),
    )


def unpark(db: Database, names: Iterable[str]) -> None:
    db.execute_many(
        "UPDATE hosts SET not_before = 0, failures = 0, trouble = '', cause = '' WHERE name = ?", zip(names)
    )


def set_mode(db: Database, name: str, mode: HostMode) -> None:
    db.execute("UPDATE hosts SET mode = ? WHERE name = ?", (mode, name))


def set_delay(db: Database, name: str, delay: float) -> None:
    db.execute("UPDATE hosts SET delay = ? WHERE name = ?", (delay, name))


def robots(db: Database, origin: str) -> StoredRobots | None:
    row = db.row("SELECT fetched_at, status, body, tdmrep FROM robots WHERE origin = ?", (origin,))
    return StoredRobots(*row) if row else None


def save_robots(db: Database, origin: str, stored: StoredRobots) -> None:
    # A host that serves only scripts has no URL that would have added it.
    name = add(db, origin)
    db.execute(
        "REPLACE INTO robots SELECT ?, id, ?, ?, ?, ? FROM hosts WHERE name = ?",
        (origin, stored.fetched_at, stored.status, stored.body, stored.tdmrep, name),
    )


def origins_that_answered(db: Database) -> list[str]:
    """Some whose robots.txt has been read and that may be asked, the latest first."""
    return db.column(
        """SELECT origin FROM robots JOIN hosts h ON h.id = host_id WHERE mode = 'open' AND cause != 'refusing'
        ORDER BY fetched_at DESC LIMIT 1000"""
    )


def has_answered(db: Database, name: str) -> bool:
    return bool(db.value("SELECT 1 FROM robots WHERE host_id = (SELECT id FROM hosts WHERE name = ?)", (name,)))


def latest_start(db: Database) -> float:
    """The latest start of any run, by the clock as it was set then."""
    return float(db.value("SELECT coalesce(max(started_at), 0) FROM runs"))


def requests_on(db: Database, day: int) -> dict[str, int]:
    return dict(db.rows("SELECT site, requests FROM site_days WHERE day = ?", (day,)))


def save_requests(db: Database, day: int, requests: Iterable[tuple[str, int]]) -> None:
    db.execute_many("REPLACE INTO site_days VALUES (?, ?, ?)", ((site, day, count) for site, count in requests))


def yield_of(db: Database, site: str) -> tuple[int, int]:
    """Counts a site's pages, and the relevant ones among them."""
    pages, relevant = db.row("SELECT count(*), total(relevant) FROM judged WHERE site = ?", (site,))
    return pages, int(relevant)


def visits_by_site(db: Database, last_visit: int) -> dict[str, int]:
    return dict(
        db.rows(
            """SELECT h.site, count(*) FROM visits v JOIN urls u ON u.id = v.url_id JOIN hosts h ON h.id = u.host_id
            WHERE v.counted AND v.id <= ? GROUP BY h.site""",
            (last_visit,),
        )
    )
