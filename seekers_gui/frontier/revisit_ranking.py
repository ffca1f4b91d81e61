"""The queues during a refresh."""

from collections.abc import Sequence

import numpy as np

from seekers_classifiers.records import FetchedPage
from seekers_gui.core.records import KnownUrl
from seekers_gui.frontier import selection
from seekers_gui.frontier.arrays import Ids, Scores, as_ids
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark


class RevisitRanking(Ranking):
    """Queues only the URLs that have a gain, by that gain. New links wait in the store for the next crawl."""

    def __init__(self, frontier: Frontier, knowledge: Knowledge, gains: dict[int, float]) -> None:
        super().__init__(frontier, knowledge)
        self._gains = gains

    def enqueue(self, batch: Sequence[KnownUrl]) -> None:
        ids = as_ids([known.id for known in batch if known.id in self._gains])
        self.mark(ids, Mark.REVISIT)
        self._place(ids)

    def learn(self, pages: Sequence[FetchedPage]) -> None:
        """The link model learns of the new links when the next crawl replays the visits."""

    def _scores(self, ids: Ids) -> Scores:
        return np.array([self._gains.get(url_id, 0.0) for url_id in ids.tolist()])

    def _priorities(self, ids: Ids, scores: Scores) -> Scores:
        return selection.revisit_priorities(scores)
