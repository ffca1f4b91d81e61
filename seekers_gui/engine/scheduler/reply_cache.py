"""Replies that many pages share: an app's shell, and its scripts."""

from collections import OrderedDict
from collections.abc import Callable, Hashable

from seekers_gui.core.fetching import Response

_MOST_BYTES = 64 << 20
_BYTES_A_HEAD = 4096


class ReplyCache:
    """A cache of limited size. When it is full, the reply that has gone unused for longest makes room."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._replies = OrderedDict[Hashable, tuple[Response, float]]()
        self._bytes = 0

    def get(self, key: Hashable) -> Response | None:
        if key not in self._replies:
            return None
        self._replies.move_to_end(key)
        reply, until = self._replies[key]
        return reply if self._clock() < until else None

    def put(self, key: Hashable, reply: Response, seconds: float) -> None:
        self._drop(key)
        self._replies[key] = reply, self._clock() + seconds
        self._bytes += len(reply.body) + _BYTES_A_HEAD
        while self._bytes > _MOST_BYTES:
            self._drop(next(iter(self._replies)))

    def clear(self) -> None:
        self._replies.clear()
        self._bytes = 0

    def _drop(self, key: Hashable) -> None:
        if key in self._replies:
            self._bytes -= len(self._replies.pop(key)[0].body) + _BYTES_A_HEAD
