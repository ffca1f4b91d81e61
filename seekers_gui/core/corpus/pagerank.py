"""PageRank by power iteration."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

DAMPING = 0.85


def pagerank(sources: NDArray[np.integer], targets: NDArray[np.integer], size: int) -> NDArray[np.float64]:
    """The PageRank of the nodes 0 to `size` - 1, scaled so that the mean is 1.

    A node without links shares its rank with all.
    """
    rank = np.ones(size)
    if not len(sources):
        return rank
    shares = DAMPING / np.bincount(sources, minlength=size)[sources]
    flow = sparse.csr_array((shares, (targets, sources)), shape=(size, size))
    for _ in range(100):
        passed = flow @ rank
        rank, previous = passed + (1 - passed.mean()), rank
        if np.abs(rank - previous).mean() < 1e-4:
            break
    return rank
