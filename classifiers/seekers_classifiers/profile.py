"""A topic's profile: what its pages have in common, measured against the examples and corrected by labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers import parameters
from seekers_classifiers.columns import distinct, row_sums
from seekers_classifiers.importing import load_sklearn
from seekers_classifiers.words import BUCKETS

Floats = NDArray[np.float32]
Vectors = tuple[Any, Floats]
"""Pages as sparse rows of words and dense rows of embedding."""


@dataclass(frozen=True, slots=True)
class Linear:
    """A linear function of a page's words and its embedding."""

    words: Floats
    embedding: Floats
    bias: float = 0.0

    def __call__(self, words: Any, embedding: Floats, gains: Floats | float = 1, offsets: Floats | float = 0) -> Floats:
        return np.asarray(
            gains * (words @ self.words + embedding @ self.embedding) + offsets + self.bias, dtype=np.float32
        )


def sigmoid(log_odds: NDArray[Any]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(log_odds.astype(np.float64) / 2)


def scales_of(languages: NDArray[np.bytes_], scales: Mapping[bytes, tuple[float, float]]) -> tuple[Floats, Floats]:
    """Looks up the gain and the offset of each page's language."""
    gains, offsets = np.array([scales.get(language, (1, 0)) for language in languages.tolist()], np.float32).T
    return gains, offsets


def cosines(pages: Vectors, others: Vectors) -> Floats:
    """The similarity of each page to each of the others: the mean of the cosines of their words and embeddings."""
    both = (pages[0] @ others[0].T).toarray() + pages[1] @ others[1].T
    return np.asarray(both / (2 if pages[1].shape[1] else 1), dtype=np.float32)


def balanced_weights(examples: Vectors) -> Floats:
    """The examples' shares, which keep a side of the topic with few examples from being lost.

    An example counts less the more others are about as like it as its nearest.
    """
    if len(examples[1]) < 3:
        return np.ones(len(examples[1]), dtype=np.float32)
    near = np.maximum(cosines(examples, examples), 0.01) ** 2
    np.fill_diagonal(near, 0)
    shares = 1 / (1 + near.sum(axis=1) / near.max(axis=1))
    return np.asarray(shares / shares.mean(), dtype=np.float32)


def copies(words: Any, examples: Any) -> NDArray[Any]:
    """Finds the pages that are copies of an example, and returns their places.

    Only the nearest page counts for each example, since pages that are made from one template are alike too.
    """
    if not words.shape[0]:
        return np.zeros(0, dtype=int)
    near = (words @ examples.T).toarray()
    return np.asarray(near.argmax(axis=0)[near.max(axis=0) > parameters.COPY_SIMILARITY])


def pseudo_label_weights(
    log_odds: Floats, pages: Vectors, known: Vectors, known_shares: Floats, total: float
) -> Floats:
    """Gives the likeliest unlabelled pages a share in the profile, of `total` at most in all.

    They are picked anew at each training, so the profile cannot drift. Each draws its share from the allowance of the
    nearest known relevant page, so the side of the topic that is crawled most cannot take over.
    """
    threshold = max(float(np.quantile(log_odds, parameters.PSEUDO_QUANTILE)), parameters.PSEUDO_LEAST_LOG_ODDS)
    excess = log_odds - threshold
    chosen = np.argsort(-excess, kind="stable")[: parameters.PSEUDO_MOST_PAGES]
    chosen = chosen[excess[chosen] > 0]
    nearest = cosines((pages[0][chosen], pages[1][chosen]), known).argmax(axis=1)
    allowed = (total * known_shares / known_shares.sum())[nearest]
    wanted = np.bincount(nearest, excess[chosen])[nearest]
    shares = np.zeros(len(log_odds), dtype=np.float32)
    shares[chosen] = excess[chosen] * allowed / np.maximum(wanted, parameters.PSEUDO_FULL_MARGIN * allowed)
    return shares


def _idf(words: Any) -> Floats:
    pages_using = np.bincount(words.indices, minlength=BUCKETS)
    by_count = np.log((words.shape[0] + parameters.IDF_SMOOTHING) / np.arange(1, words.shape[0] + 2))
    return np.asarray((by_count**parameters.IDF_POWER).astype(np.float32)[pages_using])


class _Half(NamedTuple):
    """The half of a profile that reads words, or the half that reads the embedding."""

    weights: Floats
    values: Floats
    """What it gives each page."""
    left_out: Floats
    """What it would give each page if that page had no share in it."""


class ProfileBuilder:
    """Builds a topic's profile as a weighted mean of pages. A page's weight is its share, about 1 for an example.

    The rarity of a word is measured among the pages in `crawl`.
    """

    def __init__(self, words: Any, embedding: Floats, crawl: slice) -> None:
        self.idf, self._crawl = _idf(words[crawl]), crawl
        self._words, self._embedding = words, embedding
        count = len(embedding[crawl]) + parameters.BACKGROUND_SMOOTHING
        self._background = parameters.BACKGROUND_SHARE * embedding[crawl].sum(axis=0) / count

    def profile(self, shares: Floats, known: NDArray[np.bool_]) -> tuple[Linear, Floats]:
        """Returns the profile, which gives a typical relevant page 1, and each page's value had it been left out.

        The pages that are `known` to be relevant set the scale. Without any, the crawl's best pages do.
        """
        rows = np.flatnonzero(shares)
        words = self._word_profile(rows, shares[rows])
        embedding = self._embedding_profile(rows, shares[rows])
        embedding_share = parameters.EMBEDDING_SHARE if len(embedding.weights) else 0.0
        least_words, least_embedding = parameters.TYPED_SCALE
        word_scale = (1 - embedding_share) / self._typical_value(words, shares, known, least_words)
        embedding_scale = embedding_share / self._typical_value(embedding, shares, known, least_embedding)
        values = words.left_out * word_scale + embedding.left_out * embedding_scale
        return Linear(words.weights * word_scale, embedding.weights * embedding_scale), values

    def _typical_value(self, half: _Half, shares: Floats, known: NDArray[np.bool_], least_typed: float) -> float:
        """What a new relevant page would get from this half of the profile."""
        if not known.any():
            typed = max(float(np.average(half.values, weights=shares)), 1e-6)
            return max(best_of(half.left_out[self._crawl]) / parameters.TYPED_BEST, least_typed * typed)
        own = max(float(half.values[known].mean()), 1e-6)
        # Leaving an example out shows nothing if it is the only one, or has nothing in common with the others.
        if known.sum() == 1:
            return parameters.LONE_EXAMPLE_SCALE * own
        return max(float(half.left_out[known].mean()), parameters.LEAST_SCALE * own)

    def _word_profile(self, rows: NDArray[Any], shares: Floats) -> _Half:
        """A word counts by its mean weight, by the share of the pages that use it, and by its IDF."""
        pages = self._words[rows]
        lengths, used = np.diff(pages.indptr), pages.indices
        own = np.repeat(shares, lengths)
        mass = np.bincount(used, own * pages.data, BUCKETS).astype(np.float32)
        users = np.bincount(used, own, BUCKETS).astype(np.float32)
        weights = (mass * users * self.idf / float(shares.sum()) ** 2).astype(np.float32)
        others = (mass[used] - own * pages.data) * (users[used] - own) * self.idf[used]
        values = self._words @ weights
        left_out = values.copy()
        left_out[rows] = row_sums(pages.data * others / np.repeat(_rest(shares), lengths) ** 2, lengths)
        return _Half(weights, values, left_out)

    def _embedding_profile(self, rows: NDArray[Any], shares: Floats) -> _Half:
        """The pages' mean embedding, less a part of the crawl's."""
        pages = self._embedding[rows]
        total = shares @ pages
        weights = total / float(shares.sum()) - self._background
        others = (total - shares[:, None] * pages) / _rest(shares)[:, None] - self._background
        values = self._embedding @ weights
        left_out = values.copy()
        left_out[rows] = (pages * others).sum(axis=1)
        return _Half(weights, values, left_out)


def best_of(values: Floats) -> float:
    """The mean of the few highest values."""
    return float(np.sort(values)[-parameters.BEST_PAGES :].sum()) / parameters.BEST_PAGES


def _rest(shares: Floats) -> Floats:
    """The sum of all shares but each one's own."""
    return np.asarray(np.maximum(shares.sum() - shares, 0.1))


def corrected(
    profile: Linear, log_odds: Floats, pages: Vectors, relevant: NDArray[np.bool_], idf: Floats
) -> tuple[Linear, float]:
    """Corrects the profile by labelled pages, through a logistic regression that has the profile as one feature.

    `log_odds` are the profile's, with each page left out. Returns the new function and the profile's factor in it.
    """
    load_sklearn()
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    words, embedding = pages
    used = distinct(words.indices)
    embedding_scales = np.full(embedding.shape[1], parameters.EMBEDDING_SCALE, dtype=np.float32)
    scales = np.concatenate([np.sqrt(idf[used]), embedding_scales])
    features = sparse.hstack([words[:, used], embedding], format="csr") @ sparse.diags_array(scales)
    # The prior is two pages with the mean features, each labelled both ways as often as the profile expects.
    prior = parameters.PRIOR_LOG_ODDS * np.array([1, 1, -1, -1])
    prior_labels = np.array([True, False, True, False])
    prior_weights = parameters.PRIOR_WEIGHT * sigmoid(np.where(prior_labels, prior, -prior))
    rows = sparse.vstack([features, sparse.csr_array(np.tile(features.mean(axis=0), (len(prior), 1)))])
    # The intercept is a feature, so that it is regularised too.
    own = parameters.PROFILE_SCALE * np.append(log_odds, prior)
    rows = sparse.hstack([np.column_stack([own, np.full_like(own, parameters.INTERCEPT_SCALE)]), rows], format="csr")
    # Weighting the samples sets the penalty in every version of scikit-learn; its own parameter is being renamed.
    weights = parameters.INVERSE_REGULARISATION * np.append(np.ones(len(relevant)), prior_weights)
    regression = LogisticRegression(solver="newton-cg", fit_intercept=False, tol=1e-5)
    fitted = regression.fit(rows, np.append(relevant, prior_labels), weights).coef_[0]
    factor, change = float(parameters.PROFILE_SCALE * fitted[0]), fitted[2:].astype(np.float32) * scales
    word_weights = factor * profile.words
    word_weights[used] += change[: len(used)]
    bias = factor * profile.bias + float(parameters.INTERCEPT_SCALE * fitted[1])
    return Linear(word_weights, factor * profile.embedding + change[len(used) :], bias), factor
