"""Long work on the crawl's loop, cut into parts so that fetching goes on between them."""

import functools
import time
from collections import deque
from collections.abc import Callable

from seekers_gui.frontier.arrays import Ids

_SECONDS_A_TURN = 0.03


class Chores:
    def __init__(self) -> None:
        self._parts: deque[Callable[[], None]] = deque()

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, work: Callable[[list[int]], None], ids: Ids, size: int) -> None:
        """The first part is done at once, so a small project never has any left."""
        for start in range(size, len(ids), size):
            self._parts.append(functools.partial(_do_part, work, ids[start : start + size]))
        _do_part(work, ids[:size])

    def do_some(self, seconds: float = _SECONDS_A_TURN) -> bool:
        """Returns whether that was the last of them."""
        if not self._parts:
            return False
        until = time.monotonic() + seconds
        while self._parts and time.monotonic() < until:
            self._parts.popleft()()
        return not self._parts


def _do_part(work: Callable[[list[int]], None], ids: Ids) -> None:
    work(ids.tolist())
