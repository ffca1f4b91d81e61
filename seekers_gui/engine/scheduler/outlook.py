"""What the queues hold, and when the next request can be made. Asking changes nothing."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from seekers_gui.core.events import HostStatus, QueuedUrl
from seekers_gui.core.urls import host_of
from seekers_gui.engine.scheduler.url_queue import UrlQueue, described
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.store.database import Database

_PREFETCHED_HOSTS = 8
_HEAD_ROWS = 100
_HOST_ROWS = 1000


@dataclass(frozen=True, slots=True)
class QueueStats:
    """The lengths of the two queues, and the waiting host whose time comes first."""

    key_queue: int
    url_queue: int
    """It includes all URLs that are on the disk."""
    next_host: HostStatus | None

    @property
    def queued(self) -> int:
        return self.key_queue + self.url_queue


class Outlook:
    """A view of the scheduler's queues for the loop, the learner and the window."""

    def __init__(self, db: Database, frontier: Frontier, queue: UrlQueue, clock: Callable[[], float]) -> None:
        self._db = db
        self._frontier = frontier
        self._queue = queue
        self._clock = clock

    def seconds_to_wait(self, only: Collection[int] | None = None) -> float:
        """How long it is until a host may be asked, or one that has one of these URLs. It may be infinite."""
        if only is not None:
            turns = (self._frontier.turn_of(self._queue.slots.of(url_id)) for url_id in only)
            return min(turns, default=math.inf) - self._clock()
        return 0.0 if self._frontier.has_ready_host() else self.next_wake() - self._clock()

    def next_wake(self) -> float:
        """The time at which the next waiting host becomes ready."""
        return self._frontier.next_wake()

    def rivals(self) -> int:
        """How many ready hosts are about as promising as the best."""
        return self._frontier.rivals(self._frontier.politeness.settings.connections)

    def best_links(self, count: int, skip: Collection[int]) -> list[int]:
        """The ids of the best queued links whose place a label could change."""
        return list(self._queue.best_links(count, skip).tolist())

    def sure_links(self, most_a_host: float = math.inf) -> int:
        """Counts the queued URLs that the user or a language model wants fetched."""
        return int(self._frontier.counts_by_host(self._queue.sure()).clip(max=most_a_host).sum())

    def hosts_to_look_up(self) -> list[str]:
        upcoming = self._frontier.upcoming_hosts(_PREFETCHED_HOSTS)
        return [host_of(f"//{host.name}") for host in upcoming if not host.address]

    def stats(self) -> QueueStats:
        key_queue, url_queue = self._frontier.lengths()
        return QueueStats(key_queue, url_queue + self._queue.spilled, self._frontier.next_host(self._clock()))

    def heads(self) -> tuple[list[QueuedUrl], list[QueuedUrl], list[HostStatus], list[int]]:
        """The best of the KeyQueue and of the URL queue, the most active hosts, and the links most worth judging."""
        key_queue, url_queue = (described(self._db, self._queue, head) for head in self._frontier.heads(_HEAD_ROWS))
        to_judge = self._queue.worth_judging(_HEAD_ROWS).tolist()
        return key_queue, url_queue, self._frontier.statuses(self._clock(), _HOST_ROWS), to_judge
