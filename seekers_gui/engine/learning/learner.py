"""The page model during a crawl: it scores, retrains in a thread, and has the queues ranked again after that."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from seekers_classifiers import parameters, schedule
from seekers_classifiers.page_model import PageModel
from seekers_gui.core.filters import PageFilter
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import EmbeddingModel
from seekers_gui.engine.learning.leads import LeadReader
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


class Learner:
    def __init__(self, folder: Folder, embedding: EmbeddingModel, trained: Trained, scheduler: Scheduler) -> None:
        self.pages = pages.count(folder.db, PageFilter())
        self.space = embedding.featuriser.space
        self.order_is_stale = False
        """Whether the queues should be ranked again, although the models are as they were."""
        self.rankings = 0
        """How often retrains have had the queues ranked. A long retrain does so several times."""
        self._folder, self._db, self._embedding, self._scheduler = folder, folder.db, embedding, scheduler
        self._trained = trained
        self._leads = LeadReader(folder.db, embedding)

    @property
    def version(self) -> int:
        return self._trained.record.version

    def score(self, features: list[bytes]) -> list[float]:
        return self._trained.model.score(features).tolist() if features else []

    def lookahead(self, *, retraining: bool) -> int:
        """How many pages may be under way or unscored."""
        return (
            0 if retraining and self.pages < _YOUNG_PAGES else schedule.lookahead(self.pages, self._scheduler.rivals())
        )

    def due_work(self) -> Coroutine[Any, Any, None] | None:
        if self._is_outdated() or schedule.retrain_due(self._trained.record.pages, self.pages):
            return self.retrain()
        was_stale, self.order_is_stale = self.order_is_stale, False
        return self._scheduler.rerank() if was_stale else None

    def idle_work(self, pool: Pool) -> Coroutine[Any, Any, None] | None:
        """A moment's work for the transformer."""
        if self._reads_leads() and (cores := pool.spare) and self._leads.has_work():
            return self._leads.read_some(self._trained.model, pool, cores)
        return None

    async def catch_up(self, pool: Pool, may_read: Callable[[], bool]) -> None:
        """What the corpus gains from at the end of a crawl: the transformer's reading, and a last retrain."""
        if self._reads_leads():
            await self._leads.catch_up(self._trained.model, pool, may_read)
        if self._is_outdated() or self.pages + self._leads.unlearnt > 1.02 * self._trained.record.pages:
            await self.retrain()

    async def retrain(self) -> None:
        db, self._leads.unlearnt = self._db, 0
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
        self._leads.look_again()
        await (self._rerank if newest is fitted else self._rerank_ahead)(newest.model)

    async def _rerank_ahead(self, model: PageModel) -> None:
        """Before the new scores are stored: first by the labels and the links' words, then by those scores too."""
        await self._rerank(model)
        _log.info("The queues follow the new model")
        await self._rerank(model, rescore=True)
        _log.info("The queues follow the new scores")

    async def _rerank(self, model: PageModel | None, *, rescore: bool = False) -> None:
        self.order_is_stale = False
        await self._scheduler.rerank(model, self._folder.config.topic() if model else None, rescore=rescore)
        self.rankings += 1

    def _reads_leads(self) -> bool:
        return self._embedding.featuriser.reads_leads and self.pages >= parameters.LEAST_FOR_LEADS

    def _is_outdated(self) -> bool:
        return state.training_revision(self._db) != self._trained.record.training_revision
