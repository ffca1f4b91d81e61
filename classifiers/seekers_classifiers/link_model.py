"""How promising a URL is before it is fetched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from seekers_classifiers.features import Featuriser
from seekers_classifiers.packing import unpack_rows
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.records import FetchedPage


@dataclass(frozen=True)
class Fitted:
    weights: NDArray[np.float32]


class LinkModel:
    def __init__(self, featuriser: Featuriser, page_model: PageModel) -> None:
        self._featuriser = featuriser
        self._fitted = self._fit(page_model)
        self._evidence = np.zeros((1024, 3))

    def add_urls(self, ids: Sequence[int], urls: Sequence[str]) -> None:
        if len(ids) and max(ids) >= len(self._evidence):
            self._evidence = np.pad(self._evidence, ((0, max(ids)), (0, 0)))

    def add_pages(self, pages: Sequence[FetchedPage]) -> NDArray[np.int64]:
        """Learn from fetched pages. Returns the ids of the URLs whose promise has changed."""
        for page in pages:
            count = len(page.targets)
            if count and page.links:
                rows = unpack_rows(page.links, count)
                text = np.bincount(rows.rows, self._fitted.weights[rows.values], count) / np.sqrt(rows.lengths + 1)
                vote = np.full(count, (page.score or 0) / count**0.5)
                self._evidence[list(page.targets)] += np.column_stack([np.ones(count), text, vote])
        return np.unique(np.array([target for page in pages for target in page.targets], dtype=np.int64))

    def redirect(self, source_id: int, target_id: int) -> None:
        self._evidence[target_id] += self._evidence[source_id]

    def scores(self, ids: ArrayLike) -> NDArray[np.float64]:
        links, text, votes = self._evidence[np.asarray(ids, dtype=np.int64)].T
        return np.asarray(expit(text / np.maximum(links, 1) + 3 * votes / np.sqrt(links + 1) - 2), dtype=float)

    def refit(self, page_model: PageModel, page_ids: ArrayLike, page_scores: ArrayLike) -> Callable[[], Fitted]:
        return lambda: self._fit(page_model)

    def adopt(self, fitted: Fitted) -> None:
        self._fitted = fitted

    def _fit(self, page_model: PageModel) -> Fitted:
        vectors = self._featuriser.vectors
        tokens = vectors.table @ page_model.meaning_weights / 5 if vectors else np.zeros(0, dtype=np.float32)
        return Fitted(np.concatenate([page_model.word_weights, tokens]))
