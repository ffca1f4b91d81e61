"""Dense numbers for the URLs that are in memory, so that no array is as long as the project's list of URLs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seekers_classifiers.columns import Column, with_room

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]


def as_ids(ids: ArrayLike) -> Ids:
    return np.asarray(ids, np.int64)


class Slots:
    """Gives each URL in memory a small number, counting from 1. Slot 0 stands for every URL that is not in memory."""

    def __init__(self) -> None:
        self._ids = Column(np.int64, [0])
        self._slots = np.zeros(1, np.int32)

    def __len__(self) -> int:
        return len(self._ids) - 1

    def add(self, ids: Sequence[int]) -> range:
        """Gives slots to ids that have none yet."""
        slots = range(len(self._ids), len(self._ids) + len(ids))
        self._slots = with_room(self._slots, max(ids, default=0) + 1)
        self._slots[as_ids(ids)] = slots
        self._ids.extend(list(ids))
        return slots

    def of(self, url_id: int) -> int:
        return int(self._slots[url_id]) if url_id < len(self._slots) else 0

    def of_all(self, ids: ArrayLike) -> Ids:
        wanted = as_ids(ids)
        return as_ids(self._slots[np.where(wanted < len(self._slots), wanted, 0)])

    def id_in(self, slot: int) -> int:
        return int(self._ids.values[slot])

    def ids_in(self, slots: Ids) -> Ids:
        return as_ids(self._ids.values[slots])
