"""Active learning: which pages to put before the user."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from seekers_classifiers import parameters
from seekers_classifiers.page_model import similarity


def suggest(scores: ArrayLike, candidates: Sequence[bytes], labelled: Sequence[bytes], count: int) -> list[int]:
    """Chooses varied pages whose labels would teach most, and returns their places in `candidates`."""
    if not candidates or count <= 0:
        return []
    uncertainty = -np.abs(np.asarray(scores) - parameters.SUGGESTED_SCORE)
    shortlist = np.argsort(-uncertainty, kind="stable")[: 10 * count]
    pages = [candidates[place] for place in shortlist]
    similar = similarity(pages, [*pages, *labelled])
    covered = similar[:, len(pages) :].max(axis=1, initial=0)
    chosen = []
    for _ in range(min(count, len(pages))):
        best = int(np.argmax(uncertainty[shortlist] - covered))
        chosen.append(int(shortlist[best]))
        covered = np.maximum(covered, similar[:, best])
        covered[best] = np.inf
    return chosen
