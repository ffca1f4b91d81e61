"""Work that the loop does between fetches, a small part at a time."""

import functools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator

from seekers_gui.frontier.slots import Ids, as_ids
from seekers_gui.store import captures
from seekers_gui.store.database import Database

_SECONDS_A_TURN = 0.03
_MOST_SECONDS_A_TURN = 0.25
_PAGES_A_TASK = 200
# Each cut goes this far below the cap, so that cuts are rare.
_KEPT = 0.95


class BackgroundTasks:
    """A queue of small parts of work, which the loop's own thread does."""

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
        """Adds a long task, whose steps take turns with the other tasks."""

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
