"""Work that the loop does between fetches, a small part at a time."""

import functools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from seekers_gui.core.documents import MainText
from seekers_gui.engine.workers import main_text
from seekers_gui.engine.workers.pool import Pool
from seekers_gui.frontier.slots import Ids, as_ids
from seekers_gui.store import captures
from seekers_gui.store.database import Database
from seekers_gui.store.learning import models

_SECONDS_A_TURN = 0.03
_MOST_SECONDS_A_TURN = 0.25
_NEAR_THE_CUTOFF = 0.8
_PAGES_A_TASK = 200
# Each cut goes this far below the cap, so that cuts are rare.
_KEPT = 0.95


class BackgroundTasks:
    def __init__(self) -> None:
        self._parts: deque[Callable[[], None]] = deque()
        self._series_ended = False
        self._ended_at = math.inf

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, work: Callable[[list[int]], None], ids: Ids, size: int) -> None:
        """The first part is done at once, so a small project never has any left."""

        def do_part(start: int) -> None:
            work(ids[start : start + size].tolist())

        self._parts += (functools.partial(do_part, start) for start in range(size, len(ids), size))
        do_part(0)

    def add_series(self, steps: Iterator[None]) -> None:
        """Its steps take turns with the other tasks."""

        def do_step() -> None:
            for _ in steps:
                self._parts.append(do_step)
                return
            self._series_ended = True

        self._parts.append(do_step)

    def do_some(self, seconds: float | None = None) -> bool:
        """Returns whether that was the last of them, or of a series.

        By default they get half as long as the loop's other work took, so that a busy crawl cannot starve them.
        """
        began, had_parts, self._series_ended = time.monotonic(), bool(self._parts), False
        if seconds is None:
            seconds = min(max((began - self._ended_at) / 2, _SECONDS_A_TURN), _MOST_SECONDS_A_TURN)
        while self._parts and not self._series_ended and time.monotonic() < began + seconds:
            self._parts.popleft()()
        self._ended_at = time.monotonic()
        return had_parts and (self._series_ended or not self._parts)


def keep_within_disk(db: Database, tasks: BackgroundTasks, disk_mb: int) -> bool:
    """Drops the responses of the least relevant pages. Returns whether the project is within its cap, or may yet be."""
    cap = disk_mb * 1_000_000
    if not cap or tasks or captures.bytes_used(db) <= cap:
        return True

    def drop_bodies(capture_ids: list[int]) -> None:
        with db.transaction():
            for capture_id in capture_ids:
                if captures.bytes_used(db) <= _KEPT * cap:
                    return
                captures.drop_body(db, capture_id)

    spare = as_ids(captures.spare_captures(db))
    tasks.add(drop_bodies, spare, _PAGES_A_TASK)
    return bool(len(spare))


class IdleReader:
    """Makes the main texts of pages in or near the corpus while the crawl waits for its hosts."""

    def __init__(self, db: Database, workers: Pool) -> None:
        self._db = db
        self._workers = workers
        self._readings: dict[int, Future[MainText]] = {}
        self._model_version = self._last_visit = self._done_for_pages = 0

    def step(self, model_version: int, pages: int, max_bytes: int) -> None:
        """It never waits."""
        for capture_id in [capture_id for capture_id, reading in self._readings.items() if reading.done()]:
            main_text.store_reading(self._db, capture_id, self._readings.pop(capture_id))
        if model_version != self._model_version:
            self._model_version, self._last_visit, self._done_for_pages = model_version, 0, 0
        for _ in range(0 if pages == self._done_for_pages else self._workers.spare):
            found = captures.awaiting_main_text(self._db, _NEAR_THE_CUTOFF * models.cutoff(self._db), self._last_visit)
            if found is None:
                self._done_for_pages = pages
                return
            self._last_visit, capture_id = found
            if capture_id not in self._readings:
                self._readings[capture_id] = main_text.start_reading(self._db, self._workers, capture_id, max_bytes)
