"""Remembers what was erased by its hash alone, so that it is neither stored nor fetched again."""

import hashlib
from collections.abc import Iterable

from seekers_gui.core.urls import host_of
from seekers_gui.store.database import Database

HOST = "erased.invalid"
"""An erased URL keeps its id, which other rows refer to, under an address on this host."""


def key_of(url: str) -> str:
    """The same for http and https."""
    return url.partition("://")[2]


def remember(db: Database, keys: Iterable[tuple[str, int]]) -> None:
    """Notes what must never be fetched again.

    Each is a URL's key or a domain, with the id of the erased URL that stands in for it.
    """
    db.execute_many("INSERT OR IGNORE INTO erased VALUES (?, ?)", ((_digest(key), url_id) for key, url_id in keys))


def stand_in(db: Database, url: str) -> int | None:
    """The id that stands for this URL, if it or its site was erased."""
    if not db.value("SELECT EXISTS (SELECT 1 FROM erased)"):
        return None
    labels = host_of(url).split(".")
    digests = [_digest(key) for key in (key_of(url), *(".".join(labels[at:]) for at in range(len(labels))))]
    found = db.value(f"SELECT url_id FROM erased WHERE digest IN ({', '.join('?' * len(digests))})", digests)
    return None if found is None else int(found)


def remember_writer(db: Database, site: str, names: Iterable[str]) -> None:
    """Notes a writer's names on a site. The empty name stands for the fact that the site has an erased writer."""
    remember(db, ((_writer_key(site, name), 0) for name in ("", *names)))


def has_writers(db: Database, site: str) -> bool:
    return _is_remembered(db, _writer_key(site, ""))


def is_writer(db: Database, site: str, name: str) -> bool:
    return bool(name) and _is_remembered(db, _writer_key(site, name))


def _writer_key(site: str, name: str) -> str:
    return f"writer {site} {name.casefold()}"


def _is_remembered(db: Database, key: str) -> bool:
    return bool(db.value("SELECT 1 FROM erased WHERE digest = ?", (_digest(key),)))


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
