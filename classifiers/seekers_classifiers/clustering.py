"""How alike pages are within a sample, and the clusters that they form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from seekers_classifiers.embeddings import unit
from seekers_classifiers.importing import load_sklearn
from seekers_classifiers.serialization import unpack_pages

Floats = NDArray[np.float32]
Indexes = NDArray[np.int64]

LEAST_PAGES = 3
"""The size of the smallest cluster."""

_EMBEDDING_SHARE = 0.15
_DIMENSIONS = 20
_MOST_CLUSTERS = 16
_NEAR_TIE = 0.03
_FLOOR = 0.5


class Space:
    """Compares pages by what tells them apart within a sample: their rarer words and, with a model, their meaning."""

    def __init__(self, sample: Sequence[bytes]) -> None:
        words, embedding = unpack_pages(sample)
        pages = np.bincount(words.indices, minlength=words.shape[1])
        self._idf = np.log((len(sample) + 1) / (pages + 1)).astype(np.float32)
        self._shared = np.flatnonzero(pages > 1)
        self._usual_embedding = embedding.mean(axis=0)
        self.sample = self.rows(sample)
        self._mean = np.asarray(self.sample.mean(axis=0), np.float32)

    def rows(self, pages: Sequence[bytes]) -> Any:
        words, embedding = unpack_pages(pages)
        words.data *= self._idf[words.indices]
        words = words[:, self._shared]
        share = _EMBEDDING_SHARE if embedding.size else 0
        scales = (1 - share) ** 0.5 / np.maximum(np.sqrt(words.power(2).sum(axis=1)), 1e-9)
        meaning = sparse.csr_array(share**0.5 * unit(embedding - self._usual_embedding))
        return sparse.hstack([words * scales[:, None], meaning], "csr", np.float32)

    def centres(self, groups: Sequence[Indexes]) -> Floats:
        """The direction in which each group of places in the sample differs from the whole sample."""
        return np.asfortranarray(unit(np.array([self.sample[group].mean(axis=0) - self._mean for group in groups])))

    def similarities(self, rows: Any, centres: Floats) -> Floats:
        """How like each centre each page is, with a row for each page. An unrelated page has about 0."""
        return np.asarray(rows @ centres.T - centres @ self._mean)

    def floor(self, group: Indexes) -> float:
        """The least similarity of a page that belongs with the group, from how like the others each of its pages is."""
        own = self.sample[group]
        total = own.sum(axis=0) - len(group) * self._mean
        squares = own.power(2).sum(axis=1) - 2 * (own @ self._mean) + self._mean @ self._mean
        products = own @ total - self._mean @ total
        others = np.sqrt(np.maximum(total @ total - 2 * products + squares, 1e-9))
        return _FLOOR * max(float(np.median((products - squares) / others)), 0)

    def clusters(self, count: int = 0) -> list[Indexes]:
        """Clusters the sample, and returns each cluster's places, the largest cluster first.

        Without a `count`, it takes the number of clusters at which they stand apart best.
        """
        load_sklearn()
        from sklearn.cluster import KMeans
        from sklearn.metrics import silhouette_score

        among, points = np.arange(self.sample.shape[0]), _reduced(self.sample)
        most = min(len(np.unique(points.round(3), axis=0)), len(among) // LEAST_PAGES)
        if count:
            counts = [min(count, most)]
        else:
            counts = list(range(2, min(round(len(among) ** 0.4), _MOST_CLUSTERS, most) + 1))
        tries = [KMeans(k, n_init=4, random_state=0).fit_predict(points) for k in counts if k > 1]
        if not tries:
            return [among]
        merits = [silhouette_score(points, labels, metric="cosine") for labels in tries]
        # A theme that is too wide cannot be left out without losing wanted pages, so more themes win a near tie.
        labels = tries[max(at for at, merit in enumerate(merits) if merit >= max(merits) - _NEAR_TIE)]
        groups = (among[labels == label] for label in np.unique(labels))
        return sorted((group for group in groups if len(group) >= LEAST_PAGES), key=len, reverse=True)


def _reduced(rows: Any) -> Floats:
    """Reduces the rows to a few dimensions, where pages on one subject lie together even if they share few words."""
    load_sklearn()
    from sklearn.decomposition import PCA

    dimensions = min(_DIMENSIONS, rows.shape[0] // LEAST_PAGES, rows.shape[1] - 1)
    if dimensions < 2 or (rows.max(axis=0) - rows.min(axis=0)).max() < 1e-6:
        return np.zeros((rows.shape[0], 1), np.float32)
    return unit(PCA(dimensions, svd_solver="arpack", random_state=0).fit_transform(rows))
