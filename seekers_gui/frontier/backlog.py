"""One host's URLs, best first."""

import heapq
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from seekers_gui.frontier.slots import Ids, Scores

NOT_QUEUED = -1.0


class Backlog:
    """A sorted run from the last ranking of all URLs, and a heap of what has come since.

    Nothing is ever removed or changed in place: an entry is void once its URL's priority is another.
    """

    def __init__(self, ids: Ids | None = None, priorities: Scores | None = None) -> None:
        self._ids = np.zeros(0, np.int64) if ids is None else ids
        self._priorities = np.zeros(0) if priorities is None else priorities
        self._position = 0
        self._recent: list[tuple[float, int]] = []

    def push(self, url_id: int, priority: float) -> None:
        heapq.heappush(self._recent, (-priority, url_id))

    def head(self, priorities: Scores) -> tuple[float, int]:
        """The best URL's priority and id. Among equals, the one that was found first."""
        recent = self._recent
        while recent and priorities[recent[0][1]] != -recent[0][0]:
            heapq.heappop(recent)
        best = recent[0] if recent else (-NOT_QUEUED, 0)
        while self._position < len(self._ids):
            url_id, priority = int(self._ids[self._position]), float(self._priorities[self._position])
            if priorities[url_id] == priority:
                best = min(best, (-priority, url_id))
                break
            self._position += 1
        return -best[0], best[1]


@dataclass(frozen=True, slots=True)
class Sorted:
    """The queued URLs in a new order, ready for the frontier to adopt."""

    ids: Ids
    priorities: Scores
    backlogs: dict[int, Backlog]
    """By the host's number."""
    before: Scores
    """The priority of every URL when the sorting began."""


def sort_by_host(ids: Ids, priorities: Scores, numbers: NDArray[np.int32], hosts: int, before: Scores) -> Sorted:
    """`ids` are in order, and `numbers` are those of their hosts."""
    order = np.lexsort((-priorities, numbers))
    ids, priorities = ids[order], priorities[order]
    bounds = np.searchsorted(numbers[order], np.arange(hosts + 1)).tolist()
    runs = ((number, slice(start, end)) for number, (start, end) in enumerate(pairwise(bounds)) if start < end)
    return Sorted(ids, priorities, {number: Backlog(ids[run], priorities[run]) for number, run in runs}, before)
