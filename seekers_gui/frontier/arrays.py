"""Arrays indexed by URL id."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]

A = TypeVar("A", bound=NDArray[Any])


def with_room(array: A, index: int, fill: float = 0) -> A:
    """The array, or a longer copy that has this index."""
    if index < len(array):
        return array
    return np.pad(array, (0, index + index // 2 + 1024 - len(array)), constant_values=fill)  # type: ignore[return-value]


def as_ids(ids: ArrayLike) -> Ids:
    return np.asarray(ids, np.int64)
