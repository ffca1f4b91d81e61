"""Which pages to put before the user."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.page_model import PageModel, likeness

# A little above the cut-off, where a label also throws a wrong page out of the corpus.
_AIM = 0.58


def suggest(model: PageModel, candidates: Sequence[bytes], labelled: Sequence[bytes], count: int) -> list[int]:
    """Places in `candidates` of varied pages whose labels would teach most."""
    if not candidates or count <= 0:
        return []
    doubt = -np.abs(model.score(candidates) - _AIM)
    shortlist = np.argsort(-doubt, kind="stable")[: 10 * count]
    pages = [candidates[place] for place in shortlist]
    alike = likeness(pages, [*pages, *labelled])
    covered = alike[:, len(pages) :].max(axis=1, initial=0)
    chosen = []
    for _ in range(min(count, len(pages))):
        best = int(np.argmax(doubt[shortlist] - covered))
        chosen.append(int(shortlist[best]))
        covered = np.maximum(covered, alike[:, best])
        covered[best] = np.inf
    return chosen


def resemblance(model: PageModel, page: bytes, candidates: Sequence[bytes]) -> NDArray[np.float32]:
    """How like the page each candidate is, up to 1."""
    return likeness(candidates, [page])[:, 0]
