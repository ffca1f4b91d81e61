"""The queues during a refresh."""

from collections.abc import Callable, Sequence

import numpy as np

from seekers_gui.core.records import KnownUrl
from seekers_gui.frontier import selection
from seekers_gui.frontier.arrays import Ids, Scores, as_ids
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark


class RevisitRanking(Ranking):
    """Queues only the URLs that have a gain, by that gain. New links wait in the store for the next crawl."""

    def __init__(self, frontier: Frontier, knowledge: Knowledge, gain_of: Callable[[int], float | None]) -> None:
        super().__init__(frontier, knowledge)
        self._gain_of = gain_of

    def enqueue(self, batch: Sequence[KnownUrl]) -> None:
        ids = as_ids([known.id for known in batch if self._gain_of(known.id) is not None])
        self.mark(ids, Mark.REVISIT)
        self._place(ids)

    def _scores(self, ids: Ids) -> Scores:
        return np.array([self._gain_of(url_id) or 0.0 for url_id in ids.tolist()])

    def _priorities(self, ids: Ids, scores: Scores) -> Scores:
        return selection.revisit_priorities(scores)
