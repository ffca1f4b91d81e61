"""Which part of a large project a crawl holds in memory. The rest of the frontier waits on the disk."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seekers_gui.core.states import HostMode
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.slots import Ids, as_ids
from seekers_gui.store import captures
from seekers_gui.store.crawl import spill, urls
from seekers_gui.store.crawl.spill import Saved
from seekers_gui.store.database import Database
from seekers_gui.store.learning import evidence


@dataclass(frozen=True, slots=True)
class Room:
    """The limits on how much of a project a crawl holds in memory."""

    whole_urls: int = 700_000
    whole_visits: int = 70_000
    """A project within both is loaded whole."""
    urls: int = 200_000
    parents: int = 20_000
    """Of a larger one, the best URLs are loaded until one of these is reached, with the pages that found them."""
    latest_visits: int = 10_000
    """These are loaded too, for what they teach."""
    most_urls: int = 1_000_000
    most_visits: int = 100_000
    seconds: float = 3600.0
    """When a crawl has grown to one of these, it chooses again."""


ROOM = Room()

# A host is asked for one URL at a time, so its later ones are needed later.
_DISCOUNT = 0.02
_STUCK_SECONDS = 600.0
_STUCK_SETBACK = 10.0
_BATCH = 5000
_FIRST_SHARE = 0.025

_Ids = NDArray[np.int32]
_Merits = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class WorkingSet:
    """The queued and the visited URLs that have been chosen for memory."""

    urls: Ids
    """In the order of their ids."""
    visited: list[int]
    """Those whose visits the link model learns from."""


def fits_whole(db: Database) -> bool:
    return urls.newest_id(db) <= ROOM.whole_urls and captures.newest_visit(db) <= ROOM.whole_visits


def first_urls(db: Database, saved: Saved) -> list[int]:
    """The URLs to fetch from while the working set is being loaded.

    They are the user's own, and the best as last ranked.
    """
    # Priorities are not negative, so their bits sort as they do, and many times as fast.
    ranks = np.where(np.isnan(saved), -1, saved.view(np.int16))
    ranked = np.cumsum(np.bincount(ranks[ranks >= 0], minlength=1)[::-1])
    least = max(len(ranked) - 1 - int(ranked.searchsorted(ROOM.urls * _FIRST_SHARE)), 0)
    best = np.concatenate([np.flatnonzero(ranks > least), np.flatnonzero(ranks == least)])
    return [*spill.chosen_by_user(db, ROOM.urls // 10), *best[: math.ceil(ROOM.urls * _FIRST_SHARE)].tolist()]


def choosing(db: Database, frontier: Frontier, saved: Saved, now: float) -> Generator[None, None, WorkingSet]:
    """Chooses the working set in short steps, between which the store may change."""
    unranked, best = [np.zeros(0, np.int32)], _Best(ROOM.urls)
    for ids, merits in _by_host(db, frontier, saved, now):
        unranked.append(ids[np.isnan(merits)])
        best.add(ids, np.nan_to_num(merits, nan=-np.inf))
        yield
    chosen, parents = dict.fromkeys(spill.chosen_by_user(db, ROOM.urls // 10)), set[int]()
    # URLs without a saved priority were added by hand, or found just before a kill. They get up to half of the room.
    yield from _take(db, np.sort(np.concatenate(unranked))[::-1], chosen, parents, share=0.5)
    yield from _take(db, best.in_order(), chosen, parents, share=1)
    visited = {*parents, *evidence.latest_visited(db, ROOM.latest_visits)}
    return WorkingSet(as_ids(sorted({*chosen, *visited})), list(visited))


def worst_first(db: Database, frontier: Frontier, now: float) -> Ids:
    """Lists all queued URLs, the least promising first. Those that were never ranked come last."""
    hosts = list(_by_host(db, frontier, spill.load_priorities(db, urls.newest_id(db)), now))
    ids, merits = (np.concatenate([np.zeros(0, np.int32), *(host[at] for host in hosts)]) for at in (0, 1))
    return as_ids(ids[np.argsort(merits, kind="stable")])


def _by_host(db: Database, frontier: Frontier, saved: Saved, now: float) -> Iterator[tuple[_Ids, _Merits]]:
    """Gives a host's queued URLs, and how soon each may be wanted.

    That is NaN where it was never ranked, unless the host is stuck.
    """
    for name, ids in spill.queued_by_host(db, len(saved)):
        priorities = saved[ids].astype(np.float32)
        order = np.argsort(-priorities, kind="stable")
        merits = priorities[order] - _DISCOUNT * np.log2(np.arange(1, len(ids) + 1, dtype=np.float32))
        host = frontier.met(name)
        if host and (host.mode != HostMode.OPEN or frontier.politeness.earliest(host) > now + _STUCK_SECONDS):
            merits = np.nan_to_num(merits) - _STUCK_SETBACK
        yield ids[order], merits.astype(np.float32)


class _Best:
    """The URLs of the highest merit so far, and among equals the first."""

    def __init__(self, count: int) -> None:
        self._count, self._size = count, 0
        self._ids, self._merits = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        self._least: float | None = None

    def add(self, ids: _Ids, merits: _Merits) -> None:
        better = slice(None) if self._least is None else merits > self._least
        self._ids.append(ids[better])
        self._merits.append(merits[better])
        self._size += len(self._ids[-1])
        if self._size > 2 * self._count:
            self.in_order()
            self._least = float(self._merits[0][-1])

    def in_order(self) -> _Ids:
        ids, merits = np.concatenate(self._ids), np.concatenate(self._merits)
        kept = np.argsort(-merits, kind="stable")[: self._count]
        self._ids, self._merits, self._size = [ids[kept]], [merits[kept]], len(kept)
        return self._ids[0]


def _take(db: Database, ids: _Ids, chosen: dict[int, None], parents: set[int], share: float) -> Iterator[None]:
    for start in range(0, len(ids), _BATCH):
        for url_id, parent_id in spill.with_parents(db, ids[start : start + _BATCH].tolist()):
            if len(chosen) >= share * ROOM.urls or len(parents) >= share * ROOM.parents:
                return
            chosen[url_id] = None
            if parent_id:
                parents.add(parent_id)
        yield
