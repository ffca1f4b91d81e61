"""The three measures of Cho, Garcia-Molina and Page, “Efficient crawling through URL ordering” (1998).

Each takes one value for each visit, in order, and gives one for each number of visits from 1 on.
"""

import heapq
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.float64]


def crawl_and_stop(importances: Sequence[float]) -> Curve:
    """Of the first K pages, the share that are as important as the K-th most important of all, or more."""
    below: list[float] = []
    counts = []
    for visits, (importance, bar) in enumerate(zip(importances, sorted(importances, reverse=True), strict=True), 1):
        heapq.heappush(below, -importance)
        while below and -below[0] >= bar:
            heapq.heappop(below)
        counts.append(visits - len(below))
    return np.divide(counts, np.arange(1, len(counts) + 1), dtype=np.float64)


def with_threshold(hot: Sequence[bool]) -> Curve:
    """The share of all hot pages that are among the first K."""
    return np.cumsum(hot, dtype=np.float64) / sum(hot)


def limited_buffer(hot: Sequence[bool], hot_flushed: Sequence[bool], size: int) -> Curve:
    """The share of a buffer's places that hold hot pages."""
    return np.asarray((np.cumsum(hot) - np.cumsum(hot_flushed)) / size)
