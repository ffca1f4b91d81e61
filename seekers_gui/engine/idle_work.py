"""The chores of the models, and those that use the time in which a polite crawl waits for its hosts."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future

from seekers_gui.core.documents import MainText
from seekers_gui.engine.budget import Budget
from seekers_gui.engine.chores import TaskChore, Turn, Work
from seekers_gui.engine.learning.learner import Learner
from seekers_gui.engine.learning.terms import prepare_for_labels
from seekers_gui.engine.workers import main_text
from seekers_gui.engine.workers.pool import Pool
from seekers_gui.store import captures
from seekers_gui.store.database import Database
from seekers_gui.store.folder import Folder
from seekers_gui.store.learning import models

_NEAR_THE_CUTOFF = 0.8
# A shorter crawl is over before anyone labels.
_BEFORE_LABELS = 10.0


def reading_openings(learner: Learner, pool: Pool, may_read: Callable[[], bool]) -> TaskChore:
    """Has the transformer read the likeliest pages."""

    def next_work(turn: Turn) -> Work | None:
        return learner.idle_work(pool) if _has_spare_workers(turn) and may_read() else None

    return TaskChore(next_work)


def preparing_for_labels(folder: Folder, budget: Budget) -> TaskChore:
    """Loads, once, what the first label would otherwise wait for."""
    is_prepared = False

    def next_work(turn: Turn) -> Work | None:
        nonlocal is_prepared
        if is_prepared or not turn.waits_for_hosts or budget.seconds <= _BEFORE_LABELS:
            return None
        is_prepared = True
        return asyncio.to_thread(prepare_for_labels, folder)

    return TaskChore(next_work)


class IdleReader:
    """Makes the main texts of the pages in or near the corpus."""

    is_busy = False

    def __init__(self, db: Database, workers: Pool, learner: Learner) -> None:
        self._db = db
        self._workers = workers
        self._learner = learner
        self._readings: dict[int, Future[MainText]] = {}
        self._model_version = self._last_visit = self._done_for_pages = 0

    def step(self, turn: Turn) -> None:
        if not _has_spare_workers(turn):
            return
        db, learner = self._db, self._learner
        for capture_id in [capture_id for capture_id, reading in self._readings.items() if reading.done()]:
            main_text.store_reading(db, capture_id, self._readings.pop(capture_id))
        if learner.version != self._model_version:
            self._model_version, self._last_visit, self._done_for_pages = learner.version, 0, 0
        if learner.pages == self._done_for_pages:
            return
        for _ in range(self._workers.spare):
            found = captures.awaiting_main_text(db, _NEAR_THE_CUTOFF * models.cutoff(db), self._last_visit)
            if found is None:
                self._done_for_pages = learner.pages
                return
            self._last_visit, capture_id = found
            if capture_id not in self._readings:
                max_bytes = turn.settings.max_body_bytes
                self._readings[capture_id] = main_text.start_reading(db, self._workers, capture_id, max_bytes)

    async def close(self) -> None:
        """A text that is not made now is made when it is needed."""


def _has_spare_workers(turn: Turn) -> bool:
    return turn.waits_for_hosts or bool(turn.settings.cluster)
