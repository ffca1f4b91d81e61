"""Starting work ahead of its use, so that workers are busy while the caller deals with their results."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def drawn_ahead(items: Iterable[T], count: int) -> Iterator[T]:
    """Yields the items in their order, each once `count` further ones have been drawn."""
    drawn: deque[T] = deque()
    for item in items:
        drawn.append(item)
        if len(drawn) > count:
            yield drawn.popleft()
    yield from drawn
