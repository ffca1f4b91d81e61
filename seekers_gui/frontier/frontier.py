"""The host queues: a heap of waiting hosts by time feeds a heap of ready hosts by their best URL.

URLs are known by small whole numbers here, which in a crawl are their slots.
"""

import functools
import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from seekers_classifiers.columns import with_room
from seekers_gui.core.events import HostState, HostStatus
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import HostMode
from seekers_gui.core.urls import host_of, site_of
from seekers_gui.frontier import selection
from seekers_gui.frontier.backlog import NOT_QUEUED, Backlog, Sorted, sort_by_host
from seekers_gui.frontier.politeness import Host, Politeness
from seekers_gui.frontier.slots import Ids, Scores

SLOW_SECONDS = 1.0
"""Nothing waits for a host that takes longer than this to answer."""
_AS_GOOD = 0.8
_RENDERINGS_A_HOST = 3


class _Place(Enum):
    IDLE = auto()
    WAITING = auto()
    READY = auto()
    LEASED = auto()


@dataclass(slots=True, eq=False)
class HostQueue(Host):
    """A host with its queued URLs, and its place in the frontier's heaps."""

    number: int = 0
    backlog: Backlog = field(default_factory=Backlog)
    place: _Place = _Place.IDLE
    stamp: int = 0
    """Voids the host's older entries in the heaps."""
    best: float = NOT_QUEUED
    best_id: int = 0
    leased_at: float = 0.0
    failed_ids: tuple[int, ...] = ()
    """The last URLs on which it failed."""
    claims: int = 0
    """Requests of pages' scripts that wait for it. They go before its queue."""
    renderings: int = 0
    """Its pages that are in the browser, or wait for it."""


@dataclass(frozen=True, slots=True)
class Lease:
    """The sole right to ask a host, until it is released."""

    host: HostQueue
    url_id: int


class Frontier:
    """The queued URLs of all hosts. It hands out the best one whose host may be asked."""

    def __init__(self, settings: Settings) -> None:
        self.politeness = Politeness(settings)
        self.site_visits = Counter[str]()
        self._by_name: dict[str, HostQueue] = {}
        self._hosts: list[HostQueue] = []
        self._priorities = np.zeros(0)
        self._host_numbers = np.zeros(0, np.int32)
        self._waiting: list[tuple[float, int, int]] = []
        self._ready: list[tuple[int, float, int, int, int]] = []
        self._recent: set[HostQueue] = set()
        self._pruned_at = 0.0
        self._in_reach: Callable[[Host], bool] | None = None
        self._leased = 0
        shared = self.politeness.source.shared_host
        self._shared_host = self.host(shared) if shared else None

    def configure(self, settings: Settings) -> None:
        self.politeness.settings = settings
        self._reschedule_all()

    def confine(self, in_reach: Callable[[Host], bool] | None) -> None:
        """Other hosts are not leased until this is called with None."""
        self._in_reach = in_reach
        self._reschedule_all()

    def host(self, name: str) -> HostQueue:
        if name not in self._by_name:
            self._by_name[name] = HostQueue(name, site_of(host_of(f"//{name}")), number=len(self._hosts))
            self._hosts.append(self._by_name[name])
        return self._by_name[name]

    def server_of(self, host: HostQueue) -> HostQueue:
        """Returns the host that gets a host's requests, and is paced for them. In an archive, all share one."""
        return self._shared_host or host

    def met(self, name: str) -> HostQueue | None:
        return self._by_name.get(name)

    def know(self, ids: Sequence[int], hosts: Iterable[str]) -> None:
        """Notes the hosts of new URLs. Each URL must be known before it is put."""
        self._priorities = with_room(self._priorities, max(ids) + 1, NOT_QUEUED)
        self._host_numbers = with_room(self._host_numbers, max(ids) + 1)
        self._host_numbers[ids] = [self.host(name).number for name in hosts]

    def put(self, ids: Ids, priorities: Scores) -> None:
        """Queues URLs, or moves them."""
        self._priorities[ids] = priorities
        numbers = self._host_numbers[ids].tolist()
        for url_id, priority, number in zip(ids.tolist(), priorities.tolist(), numbers, strict=True):
            if priority != NOT_QUEUED:
                self._hosts[number].backlog.push(url_id, priority)
        for number in set(numbers):
            host = self._hosts[number]
            if self._find_best(host) and (host.place is not _Place.WAITING or host.best == NOT_QUEUED):
                self.reschedule(host)

    def remove(self, ids: Ids) -> None:
        self.put(ids, np.full(len(ids), NOT_QUEUED))

    def sorting(self, ids: Ids, priorities: Scores) -> Callable[[], Sorted]:
        """The work of giving all queued URLs new places, for any thread. Give its result to `adopt`."""
        return functools.partial(
            sort_by_host, ids, priorities, self._host_numbers[ids], len(self._hosts), self._priorities.copy()
        )

    def adopt(self, ranked: Sorted) -> None:
        """A URL that was put or leased since the sorting began stays as it is now."""
        now = self._priorities
        before = with_room(ranked.before, len(now), NOT_QUEUED)[: len(now)]
        moved = np.flatnonzero(now != before)
        self._priorities = np.full(len(now), NOT_QUEUED)
        self._priorities[ranked.ids] = ranked.priorities
        self._priorities[moved] = NOT_QUEUED
        for host in self._hosts:
            host.backlog = ranked.backlogs.get(host.number) or Backlog()
            self._find_best(host)
        self._reschedule_all()
        self.put(moved, now[moved])

    def lease(self, now: float) -> Lease | None:
        """The best URL whose host may be asked now, unless it is worth waiting for a better one."""
        self._wake(now)
        while self._ready and self._shared_turn() <= now:
            visits, _, _, number, stamp = self._ready[0]
            host = self._hosts[number]
            if stamp != host.stamp:
                heapq.heappop(self._ready)
            elif self.politeness.earliest(host) > now or visits != self._share(host):
                self.reschedule(host)
                self._wake(now)
            elif self._better_is_coming(host.best, now):
                return None
            else:
                return self._hand_out(host, self._next_of(host), now)
        return None

    def turn_of(self, url_id: int) -> float:
        """The time at which a queued URL's host may be asked, or infinity if that cannot be told."""
        host = self._hosts[self._host_numbers[url_id]]
        free = self._priorities[url_id] != NOT_QUEUED and host.place in (_Place.WAITING, _Place.READY)
        return max(self.politeness.earliest(host), self._shared_turn()) if free else math.inf

    def lease_url(self, url_id: int, now: float) -> Lease | None:
        """Leases a host for this URL, whatever its rank."""
        host = self._hosts[self._host_numbers[url_id]]
        return self._hand_out(host, url_id, now) if self.turn_of(url_id) <= now else None

    def lease_host(self, host: HostQueue, now: float) -> bool:
        """Leases a host for a request that is in no queue. Returns whether the host may be asked now."""
        if host.place is _Place.LEASED or max(self.politeness.earliest(host), self._shared_turn()) > now:
            return False
        self._mark_leased(host, now)
        return True

    def release(self, host: HostQueue) -> None:
        """Tell `politeness` first what was asked and how the host answered."""
        host.place = _Place.IDLE
        self._leased -= 1
        self.reschedule(host)

    def occupy(self, host: HostQueue, claims: int, renderings: int) -> None:
        host.claims += claims
        host.renderings += renderings
        self.reschedule(host)

    def reschedule(self, host: HostQueue) -> None:
        """Puts a host in its place in the heaps. Call it after a change to a host's mode or pacing."""
        if host.place is _Place.LEASED:
            return
        host.stamp += 1
        is_open = host.mode == HostMode.OPEN and (self._in_reach is None or self._in_reach(host))
        is_free = not host.claims and host.renderings < _RENDERINGS_A_HOST
        host.place = _Place.WAITING if host.best != NOT_QUEUED and is_open and is_free else _Place.IDLE
        if host.place is _Place.WAITING:
            heapq.heappush(self._waiting, (self.politeness.earliest(host), host.number, host.stamp))

    def next_wake(self) -> float:
        """The time at which the next waiting host becomes ready, or infinity if none waits."""
        if self._shared_host and self._has_ready():
            return self._shared_turn()
        return max(self._first_waiting(), self._shared_turn())

    def has_ready_host(self) -> bool:
        """Whether a host may be asked, whatever the time. Hosts that share a server wait for `next_wake`."""
        return self._shared_host is None and self._has_ready()

    def rivals(self, most: int) -> int:
        """How many ready hosts are about as promising as the best tenth, of those at the top of the heap."""
        top = [-best for _, best, _, number, stamp in self._ready[:most] if stamp == self._hosts[number].stamp]
        scores = sorted(selection.score_of(best) for best in top if best < selection.SEEDS)
        least = _AS_GOOD * scores[len(scores) * 9 // 10] if scores else 0
        return len(top) - sum(score < least for score in scores)

    def upcoming_hosts(self, count: int) -> list[HostQueue]:
        """Ready hosts from the top of the heap, which are roughly the next to be leased."""
        return [self._hosts[entry[3]] for entry in self._ready[:count]]

    def queued(self, among: Ids | None = None) -> Ids:
        return np.flatnonzero(self._priorities >= 0) if among is None else among[self._priorities[among] >= 0]

    def priorities_of(self, ids: Ids) -> Scores:
        return self._priorities[ids]

    def counts_by_host(self, ids: Ids) -> Ids:
        return np.bincount(self._host_numbers[ids])

    def of_site(self, site: str) -> Ids:
        """A site's URLs, queued or not."""
        return np.flatnonzero(np.isin(self._host_numbers, [host.number for host in self._hosts if host.site == site]))

    def lengths(self) -> tuple[int, int]:
        """The lengths of the KeyQueue and of the URL queue."""
        key = int(np.count_nonzero(self._priorities >= selection.KEY_QUEUE))
        return key, int(np.count_nonzero(self._priorities >= 0)) - key

    def heads(self, count: int) -> list[list[tuple[int, float]]]:
        """The ids and priorities of the best of the KeyQueue, and of the URL queue."""
        key = self._priorities >= selection.KEY_QUEUE
        heads = []
        for ids in (np.flatnonzero(key), np.flatnonzero((self._priorities >= 0) & ~key)):
            if len(ids) > count:
                ids = ids[self._priorities[ids] >= np.partition(self._priorities[ids], -count)[-count]]
            best = ids[np.argsort(-self._priorities[ids], kind="stable")[:count]]
            heads.append(list(zip(best.tolist(), self._priorities[best].tolist(), strict=True)))
        return heads

    def statuses(self, now: float, count: int) -> list[HostStatus]:
        """The hosts that were asked last or that the user has decided about, then those with the best URLs."""
        lengths = np.bincount(self._host_numbers[self.queued()], minlength=len(self._hosts))
        chosen = heapq.nlargest(
            count,
            self._hosts,
            key=lambda host: (host.mode != HostMode.OPEN, max(host.answered_at, host.not_before, 0), host.best),
        )
        return [self._status(host, now, int(lengths[host.number])) for host in chosen]

    def next_host(self, now: float) -> HostStatus | None:
        """The waiting host whose time comes first, with `trouble` saying why it waits. Its queue is not counted."""
        if self.next_wake() == math.inf:
            return None
        host = self._shared_host or self._hosts[self._waiting[0][1]]
        if self._shared_host and self._shared_turn() < self.next_wake():
            host = self._hosts[self._waiting[0][1]]
        return replace(self._status(host, now, 0), trouble=self.politeness.why_it_waits(host))

    def _status(self, host: HostQueue, now: float, queued: int) -> HostStatus:
        rules = self.politeness
        next_fetch, trouble = max(rules.earliest(host), 0), rules.trouble(host).detail
        return HostStatus(host.name, self._state(host, now), queued, next_fetch, rules.delay(host), trouble)

    def _state(self, host: HostQueue, now: float) -> HostState:
        if host.mode != HostMode.OPEN:
            return HostState(host.mode)
        if host.place is _Place.LEASED:
            return HostState.FETCHING
        if self.politeness.is_parked(host, now):
            return HostState.PARKED
        if host.best == NOT_QUEUED:
            return HostState.EMPTY
        if self.politeness.earliest(host) <= now:
            return HostState.READY
        return HostState.CAPPED if self.politeness.is_capped(host) else HostState.WAITING

    def _find_best(self, host: HostQueue) -> bool:
        """Returns whether it has changed."""
        before = host.best, host.best_id
        host.best, host.best_id = host.backlog.head(self._priorities)
        return (host.best, host.best_id) != before

    def _shared_turn(self) -> float:
        """When the server that all hosts share may be asked. It gets one request at a time, like any host."""
        if self._shared_host is None:
            return -math.inf
        if self._leased or self._shared_host.mode != HostMode.OPEN:
            return math.inf
        return self.politeness.earliest(self._shared_host)

    def _first_waiting(self) -> float:
        while self._waiting and self._waiting[0][2] != self._hosts[self._waiting[0][1]].stamp:
            heapq.heappop(self._waiting)
        return self._waiting[0][0] if self._waiting else math.inf

    def _has_ready(self) -> bool:
        while self._ready and self._ready[0][4] != self._hosts[self._ready[0][3]].stamp:
            heapq.heappop(self._ready)
        return bool(self._ready)

    def _mark_leased(self, host: HostQueue, now: float) -> None:
        host.place = _Place.LEASED
        host.leased_at = self.server_of(host).leased_at = now
        host.stamp += 1
        self._leased += 1

    def _wake(self, now: float) -> None:
        while self._first_waiting() <= now:
            host = self._hosts[heapq.heappop(self._waiting)[1]]
            host.place = _Place.READY
            heapq.heappush(self._ready, (self._share(host), -host.best, host.best_id, host.number, host.stamp))

    def _share(self, host: HostQueue) -> int:
        """The visits that put a host behind others. In a survey the sites take turns, however little they yield."""
        return self.site_visits[host.site] if self.politeness.settings.survey else 0

    def _next_of(self, host: HostQueue) -> int:
        """Picks a host's next URL.

        Only a part of a failing host may be broken, so it is tried on the URL found farthest from its failures.
        """
        if not (host.failures and host.failed_ids):
            return host.best_id
        ids = self.queued(np.flatnonzero(self._host_numbers == host.number))
        return int(ids[np.abs(ids[:, None] - np.array(host.failed_ids)).min(axis=1).argmax()])

    def _hand_out(self, host: HostQueue, url_id: int, now: float) -> Lease:
        self._priorities[url_id] = NOT_QUEUED
        self._find_best(host)
        self._mark_leased(host, now)
        self._recent.add(host)
        return Lease(host, url_id)

    def _better_is_coming(self, priority: float, now: float) -> bool:
        settings = self.politeness.settings
        if settings.strategy != "learned" or settings.survey:
            self._recent.clear()
            return False
        if now != self._pruned_at:
            horizon, self._pruned_at = settings.delay + SLOW_SECONDS, now
            self._recent = {host for host in self._recent if now - host.leased_at < horizon}
        least = selection.least_worth_awaiting(priority)
        return least < 1 and any(
            least < host.best < selection.SEEDS
            and selection.score_of(host.best) > least
            and self._is_free_soon(host, now)
            for host in self._recent
        )

    def _is_free_soon(self, host: HostQueue, now: float) -> bool:
        delay = self.politeness.settings.delay
        if host.reply_seconds > SLOW_SECONDS or self.politeness.delay(host) > delay or host.mode != HostMode.OPEN:
            return False
        if host.place is _Place.LEASED:
            return now - host.leased_at < SLOW_SECONDS
        return host.place is _Place.WAITING and not host.failures and self.politeness.earliest(host) <= now + delay

    def _reschedule_all(self) -> None:
        self._waiting.clear()
        self._ready.clear()
        for host in self._hosts:
            self.reschedule(host)
