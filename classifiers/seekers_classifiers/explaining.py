"""Which words of a page move its score."""

from collections import Counter

import numpy as np

from seekers_classifiers.features import page_zones
from seekers_classifiers.function_words import FUNCTION_WORDS
from seekers_classifiers.meaning import DAMPING, TokenVectors
from seekers_classifiers.profile import Linear
from seekers_classifiers.records import PageText
from seekers_classifiers.words import is_unspaced, split_words, stem_bucket, word_buckets

_TERMS = 12


def telling_words(log_odds: Linear, vectors: TokenVectors | None, page: PageText) -> list[tuple[str, float]]:
    """The words with the largest parts in the page's log odds, one for each stem."""
    counts = _weighted_words(page)
    pulls = _by_spelling(log_odds, counts)
    if vectors and counts:
        pulls = {word: pulls[word] + pull for word, pull in _by_meaning(log_odds, vectors, counts).items()}
    chosen: dict[int, tuple[str, float]] = {}
    for word in sorted(pulls, key=lambda word: -abs(pulls[word])):
        if pulls[word] and _names_something(word):
            chosen.setdefault(stem_bucket(word), (word, pulls[word]))
    return list(chosen.values())[:_TERMS]


def _weighted_words(page: PageText) -> dict[str, float]:
    counts: dict[str, float] = {}
    for text, weight in page_zones(page):
        for word, count in Counter(split_words(text)).items():
            counts[word] = counts.get(word, 0) + weight * count
    return counts


def _names_something(word: str) -> bool:
    return not word.isdigit() and (len(word) > 2 or is_unspaced(word)) and word not in FUNCTION_WORDS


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
