"""A topic's profile: what its pages have in common, measured against the examples themselves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.columns import row_sums
from seekers_classifiers.words import BUCKETS

Floats = NDArray[np.float32]

_MEANING_SHARE = 0.4
# Only part of the crawl's mean page is taken away, since a good crawl's mean page is on the topic.
_COMMONPLACE = 0.4


@dataclass(frozen=True, slots=True)
class Linear:
    words: Floats
    meaning: Floats
    bias: float = 0.0

    def __call__(self, words: Any, meaning: Floats) -> Floats:
        return np.asarray(words @ self.words + meaning @ self.meaning + self.bias, dtype=np.float32)

    def scaled(self, factor: float, shift: float) -> "Linear":
        return Linear(self.words * factor, self.meaning * factor, self.bias * factor + shift)


def chance(log_odds: NDArray[Any]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(log_odds.astype(np.float64) / 2)


def _rarity_among(words: Any) -> Floats:
    pages_using = np.bincount(words.indices, minlength=BUCKETS)
    by_count = np.log((words.shape[0] + 10) / np.arange(1, words.shape[0] + 2)) ** 0.8
    return np.asarray(by_count.astype(np.float32)[pages_using])


class Profiler:
    """Builds profiles over the same pages, each from other shares of them."""

    def __init__(self, words: Any, meaning: Floats, sure: NDArray[np.bool_], background: slice) -> None:
        """The `sure` pages are known to be relevant, and set the scale."""
        self.rarity = _rarity_among(words[background])
        self._words, self._meaning, self._sure = words, meaning, sure
        self._commonplace = _COMMONPLACE * meaning[background].sum(axis=0) / (len(meaning[background]) + 5)

    def profile(self, shares: Floats) -> tuple[Linear, Floats]:
        """A function that gives a typical sure page 1, and its value for each page had that page been left out."""
        rows = np.flatnonzero(shares)
        sure = self._sure[rows]
        words, by_words, alone_by_words = self._word_profile(rows, shares[rows])
        meaning, by_meaning, alone_by_meaning = self._meaning_profile(rows, shares[rows])
        part = _MEANING_SHARE if len(meaning) else 0.0
        word_scale = (1 - part) / _typical(by_words[sure], alone_by_words[sure])
        meaning_scale = part / _typical(by_meaning[sure], alone_by_meaning[sure])
        function = Linear(words * word_scale, meaning * meaning_scale)
        values = function(self._words, self._meaning)
        values[rows] = alone_by_words * word_scale + alone_by_meaning * meaning_scale
        return function, values

    def _word_profile(self, rows: NDArray[Any], shares: Floats) -> tuple[Floats, Floats, Floats]:
        """A word counts by its mean weight, by the share of the pages that use it, and by its rarity."""
        pages = self._words[rows]
        lengths, used = np.diff(pages.indptr), pages.indices
        own = np.repeat(shares, lengths)
        mass = np.bincount(used, own * pages.data, BUCKETS).astype(np.float32)
        users = np.bincount(used, own, BUCKETS).astype(np.float32)
        weights = (mass * users * self.rarity / float(shares.sum()) ** 2).astype(np.float32)
        others = (mass[used] - own * pages.data) * (users[used] - own) * self.rarity[used]
        return weights, pages @ weights, row_sums(pages.data * others / np.repeat(_rest(shares), lengths) ** 2, lengths)

    def _meaning_profile(self, rows: NDArray[Any], shares: Floats) -> tuple[Floats, Floats, Floats]:
        pages = self._meaning[rows]
        total = shares @ pages
        weights = total / float(shares.sum()) - self._commonplace
        others = (total - shares[:, None] * pages) / _rest(shares)[:, None] - self._commonplace
        return weights, pages @ weights, (pages * others).sum(axis=1)


def _rest(shares: Floats) -> Floats:
    return np.asarray(np.maximum(shares.sum() - shares, 0.1))


def _typical(included: Floats, left_out: Floats) -> float:
    """What a new relevant page would get. Examples that are alone, or have nothing in common, cannot show that."""
    if not len(included):
        return 1.0
    own = max(float(included.mean()), 1e-6)
    return max(float(left_out.mean()), 0.2 * own) if len(included) > 1 else 0.45 * own
