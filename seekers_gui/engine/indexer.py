"""Keeps the search index up while the crawl waits for its hosts, so that the first search has little to add."""

import asyncio
import logging
import math
import time
from collections.abc import Callable

from seekers_gui.core.errors import UserError
from seekers_gui.engine.chores import Turn
from seekers_gui.store.corpus import indexing
from seekers_gui.store.database import Database

_log = logging.getLogger(__name__)
# Each pass writes again the pages that have gained an anchor, so passes are not made for single pages.
PAGES_A_PASS = 50
_SECONDS_BETWEEN_PASSES = 120.0
_LOOK_SECONDS = 2.0
_IDLE_SHARE = 0.25


class _InterruptedError(Exception):
    pass


class IdleIndexer:
    """A chore of the crawl. It indexes in a thread, and stops as soon as the crawl is busy."""

    is_busy = False

    def __init__(self, db: Database, count_pages: Callable[[], int]) -> None:
        self._db = db
        self._count_pages = count_pages
        self._pass: asyncio.Task[None] | None = None
        self._is_idle = False
        self._looked_at, self._cpu = time.monotonic(), time.thread_time()
        self._due_at, self._due_pages = math.inf, PAGES_A_PASS

    def step(self, turn: Turn) -> None:
        """The crawl is idle while its own thread uses little of a core."""
        if (now := time.monotonic()) - self._looked_at < _LOOK_SECONDS:
            return
        cpu, pages = time.thread_time(), self._count_pages()
        # Under a cap on the disk, the index would take the place of responses.
        wanted = bool(turn.settings.delay and not turn.settings.disk_mb)
        self._is_idle = wanted and cpu - self._cpu < _IDLE_SHARE * (now - self._looked_at)
        self._looked_at, self._cpu = now, cpu
        if self._pass and self._pass.done():
            finished, self._pass = self._pass, None
            finished.result()
        if self._is_idle and not self._pass and (pages >= self._due_pages or now >= self._due_at):
            self._due_at, self._due_pages = now + _SECONDS_BETWEEN_PASSES, pages + PAGES_A_PASS
            self._pass = asyncio.create_task(asyncio.to_thread(self._update))

    async def close(self) -> None:
        """Stops the pass that is under way. All that was indexed is kept."""
        self._is_idle = False
        if self._pass:
            await self._pass

    def _update(self) -> None:
        try:
            indexing.update(self._db, self._check, crawling=True)
        except _InterruptedError:
            self._due_at = 0
        except UserError as error:
            # A damaged text or a full disk. A search meets it again, and tells the user.
            _log.warning("The search index was not updated: %s", error)

    def _check(self, _doing: str, _done: int, _total: int) -> None:
        if not self._is_idle:
            raise _InterruptedError
