"""The models during a crawl: retrains in a thread, and ranks the queues again after it."""

import asyncio
from collections.abc import Sequence

from seekers_classifiers import schedule
from seekers_gui.core.filters import PageFilter
from seekers_gui.engine import training
from seekers_gui.engine.meaning import Meaning
from seekers_gui.engine.queues import Queues
from seekers_gui.engine.training import Trained
from seekers_gui.store import evidence, models, pages, state
from seekers_gui.store.folder import Folder

# Below this many pages a retrain is quick and changes much, so the crawl waits for it.
_YOUNG_PAGES = 300


class Learner:
    def __init__(self, folder: Folder, meaning: Meaning, trained: Trained, queues: Queues) -> None:
        self.pages = pages.count(folder.db, PageFilter())
        self.space = meaning.featuriser.space
        self.cutoff = models.cutoff(folder.db)
        self._folder = folder
        self._db = folder.db
        self._meaning = meaning
        self._trained = trained
        self._queues = queues

    @property
    def version(self) -> int:
        return self._trained.record.version

    def score(self, features: Sequence[bytes]) -> list[float]:
        return self._trained.model.score(features).tolist() if features else []

    def is_relevant(self, score: float) -> bool:
        return score >= self.cutoff

    def lookahead(self, *, retraining: bool) -> int:
        """How many pages may be under way or unscored."""
        return 0 if retraining and self.pages < _YOUNG_PAGES else schedule.lookahead(self.pages)

    def is_due(self) -> bool:
        return self._has_new_lesson() or schedule.retrain_due(self._trained.record.pages, self.pages)

    def is_behind(self) -> bool:
        """Whether the corpus would gain from a last retrain."""
        return self._has_new_lesson() or self.pages > 1.02 * self._trained.record.pages

    async def retrain(self) -> None:
        self._trained = trained = await asyncio.to_thread(training.train, self._folder, self._meaning)
        with self._db.transaction():
            models.set_scores(
                self._db, self.version, training.score_pages(self._db, trained.model, trained.last_visit)[1]
            )
        self.cutoff = models.cutoff(self._db)
        await self.refit_links()

    async def refit_links(self) -> None:
        link_model = self._queues.ranking.knowledge.link_model
        worths = await asyncio.to_thread(evidence.worths, self._db)
        link_model.adopt(await asyncio.to_thread(link_model.refit(self._trained.model, *worths)))
        self._queues.use_terms(self._folder.config.topic().terms)
        self._queues.ranking.rerank()

    def _has_new_lesson(self) -> bool:
        return state.lesson(self._db) != self._trained.record.lesson
