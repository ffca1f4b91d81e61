"""Which words of a page move its score."""

import numpy as np

from seekers_classifiers.features import page_zones, weighted_words
from seekers_classifiers.meaning import DAMPING, TokenVectors
from seekers_classifiers.profile import Linear
from seekers_classifiers.records import PageText
from seekers_classifiers.words import is_unspaced, stem_bucket, word_buckets

_TERMS = 12


def telling_words(log_odds: Linear, vectors: TokenVectors | None, page: PageText) -> list[tuple[str, float]]:
    """The words with the largest parts in the page's log odds, one for each stem."""
    counts = weighted_words(page_zones(page))
    pulls = _by_spelling(log_odds, counts)
    if vectors and counts:
        pulls = {word: pulls[word] + pull for word, pull in _by_meaning(log_odds, vectors, counts).items()}
    chosen: dict[int, tuple[str, float]] = {}
    for word in sorted(pulls, key=lambda word: -abs(pulls[word])):
        if pulls[word] and not word.isdigit() and (len(word) > 2 or is_unspaced(word)):
            chosen.setdefault(stem_bucket(word), (word, pulls[word]))
    return list(chosen.values())[:_TERMS]


def _by_spelling(log_odds: Linear, counts: dict[str, float]) -> dict[str, float]:
    length = sum(np.log1p(count) ** 2 * len(word_buckets(word)) for word, count in counts.items()) ** 0.5
    return {
        word: float(np.log1p(count) * log_odds.words[list(word_buckets(word))].sum() / length)
        for word, count in counts.items()
    }


def _by_meaning(log_odds: Linear, vectors: TokenVectors, counts: dict[str, float]) -> dict[str, float]:
    parts = np.array(
        [count**DAMPING * vectors.table[vectors.tokens(word)].sum(axis=0) for word, count in counts.items()]
    )
    pulls = parts @ log_odds.meaning / max(float(np.linalg.norm(parts.sum(axis=0))), 1e-9)
    return dict(zip(counts, pulls.tolist(), strict=True))
