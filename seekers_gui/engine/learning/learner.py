"""The page model during a crawl: it scores, retrains in a thread, and has the queues ranked again after that."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any

from seekers_classifiers import parameters, schedule
from seekers_classifiers.page_model import PageModel
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import EmbeddingModel
from seekers_gui.engine.learning.openings import OpeningReader
from seekers_gui.engine.learning.scorer import Scorer
from seekers_gui.engine.learning.training import Trained
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.engine.workers.pool import Pool
from seekers_gui.store import pages, state
from seekers_gui.store.folder import Folder
from seekers_gui.store.learning import models

_log = logging.getLogger(__name__)
# Below this many pages a retrain is quick and changes much, so the crawl waits for it.
_YOUNG_PAGES = 300
_LOOK_SECONDS = 0.1
_SECONDS_BETWEEN_RETRAINS = 30.0


class Learner(Scorer):
    """Keeps a crawl's page model up to date with its labels and its pages, and scores new pages with it."""

    def __init__(self, folder: Folder, embedding: EmbeddingModel, trained: Trained, scheduler: Scheduler) -> None:
        super().__init__(embedding, trained)
        self.pages = pages.count(folder.db, PageFilter())
        self.order_is_stale = False
        """Whether the queues should be ranked again, although the models are as they were."""
        self.rankings = 0
        """How often retrains have had the queues ranked. A long retrain does so several times."""
        self._folder, self._db, self._embedding, self._scheduler = folder, folder.db, embedding, scheduler
        self._trained_at = time.monotonic()
        self._openings = OpeningReader(folder.db, embedding)

    def lookahead(self, rivals: int, *, retraining: bool) -> int:
        """How many pages may be under way or unscored, while so many ready hosts are as good as the best."""
        if retraining and self.pages < _YOUNG_PAGES:
            return 0
        return schedule.lookahead(self.pages, rivals)

    def due_work(self) -> Coroutine[Any, Any, None] | None:
        """The retrain or the new ranking of the queues that is due now, if any."""
        if self._is_outdated() or self._has_outgrown_the_model():
            return self.retrain()
        if self.order_is_stale:
            self.order_is_stale = False
            return self._scheduler.rerank()
        return None

    def is_behind(self) -> bool:
        """Whether the user has done something that the order of the queues does not show yet."""
        return self.order_is_stale or self._is_outdated()

    def idle_work(self, pool: Pool) -> Coroutine[Any, Any, None] | None:
        """A moment's work for the transformer, if pages wait for it and a worker is free."""
        if self._reads_openings() and (cores := pool.spare) and self._openings.has_work():
            return self._openings.read_some(self._trained.model, pool, cores)
        return None

    async def catch_up(self, pool: Pool, may_read: Callable[[], bool]) -> None:
        """Ends a crawl's learning: the transformer reads the pages that are left, and the model is trained again."""
        if self._reads_openings():
            await self._openings.catch_up(self._trained.model, pool, may_read)
        if self._is_outdated() or self.pages + self._openings.unlearnt > 1.02 * self._trained.record.pages:
            await self.retrain()

    async def retrain(self) -> None:
        """Trains a new model, stores its scores, and has the queues ranked by it."""
        db, self._openings.unlearnt = self._db, 0
        newest = fitted = await asyncio.to_thread(training.fit, self._folder, self._embedding)
        if takes_long := training.takes_long(self.pages):
            await self._rerank_ahead(fitted.model)
        work = asyncio.to_thread(training.score_and_store, self._folder, self._embedding, fitted)
        storing = asyncio.create_task(work)
        try:
            # The queues follow further labels at once. The stored scores do so in the next retrain.
            while takes_long and not (await asyncio.wait([storing], timeout=_LOOK_SECONDS))[0]:
                if state.training_revision(db) != newest.training_revision:
                    newest = await asyncio.to_thread(training.fit, self._folder, self._embedding)
                    await self._rerank_ahead(newest.model)
                elif self.order_is_stale:
                    await self._rerank(None)
        finally:
            self._trained = trained = await storing
        # In a large project, thousands of pages have come meanwhile.
        _, scores = await asyncio.to_thread(training.score_pages, db, trained.model, trained.last_visit)
        with db.transaction():
            models.set_scores(db, self.version, scores)
        self._trained_at = time.monotonic()
        self._openings.look_again()
        if newest is fitted:
            await self._rerank(newest.model)
        else:
            await self._rerank_ahead(newest.model)

    async def _rerank_ahead(self, model: PageModel) -> None:
        """Ranks the queues by a model whose scores are not stored yet.

        The first ranking is quick, and follows the labels and the links' words. The second scores the pages too.
        """
        await self._rerank(model)
        _log.info("The queues follow the new model")
        await self._rerank(model, rescore=True)
        _log.info("The queues follow the new scores")

    async def _rerank(self, model: PageModel | None, *, rescore: bool = False) -> None:
        self.order_is_stale = False
        await self._scheduler.rerank(model, self._folder.config.topic() if model else None, rescore=rescore)
        self.rankings += 1

    def _has_outgrown_the_model(self) -> bool:
        """A fast crawl would spend much of its time on training. So after its youth it must double first."""
        learnt = self._trained.record.pages
        is_fast = time.monotonic() - self._trained_at < _SECONDS_BETWEEN_RETRAINS
        if is_fast and self.pages >= _YOUNG_PAGES:
            return self.pages >= 2 * learnt
        return schedule.retrain_due(learnt, self.pages)

    def _reads_openings(self) -> bool:
        return self._embedding.featuriser.reads_openings and self.pages >= parameters.LEAST_FOR_OPENINGS

    def _is_outdated(self) -> bool:
        return state.training_revision(self._db) != self._trained.record.training_revision
