"""Arrays that grow, and fast helpers for arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Column:
    """An array that grows at its end.

    Nothing in it changes, so another thread may keep reading `values` as they were when it took them.
    """

    def __init__(self, dtype: DTypeLike, start: ArrayLike = ()) -> None:
        self._room = self.values = np.array(start, dtype=dtype)

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, more: NDArray[Any] | list[int] | list[float]) -> None:
        size = len(self.values) + len(more)
        self._room = with_room(self._room, size)
        self._room[len(self.values) : size] = more
        self.values = self._room[:size]


def with_room(array: NDArray[Any], size: int, fill: float = 0) -> NDArray[Any]:
    """The array itself if it has `size` rows, or else a longer copy whose new rows hold `fill`."""
    if size <= len(array):
        return array
    # Zeros take no memory until they are written.
    longer = np.zeros((size + size // 2, *array.shape[1:]), dtype=array.dtype)
    if fill:
        longer[len(array) :] = fill
    longer[: len(array)] = array
    return longer


def spans(starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """The ranges that have these starts and lengths, end to end in one array."""
    return np.asarray(np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()))


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The distinct values in order. `np.unique` gives the same, but its hashing is several times slower."""
    ordered = np.sort(values)
    return np.asarray(ordered[_starts(ordered)])


def totals(keys: NDArray[Any], weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distinct keys in order, and the sum of each one's weights."""
    order = np.argsort(keys)
    starts = np.flatnonzero(_starts(keys[order]))
    return keys[order[starts]], np.add.reduceat(weights[order], starts)


def _starts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    starts = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def row_sums(values: NDArray[np.float32], lengths: NDArray[Any]) -> NDArray[np.float32]:
    """The sum of each row, where rows of these lengths lie end to end in `values`."""
    return np.bincount(np.repeat(np.arange(len(lengths)), lengths), values, len(lengths)).astype(np.float32)
