"""One host's URLs, best first."""

import heapq

import numpy as np

from seekers_gui.frontier.arrays import Ids, Scores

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
