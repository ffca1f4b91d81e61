"""The words that name a topic."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from seekers_classifiers.records import PageText
from seekers_classifiers.words import fold, is_unspaced, split_words

_INSIDE_COMPOUNDS = 6
_ADDRESS = re.compile(r"(?:\b[a-z]{3,6}://|\bwww\.|@)[!-~]+")


def topic_terms(examples: Sequence[PageText], counter_examples: Sequence[PageText], count: int = 12) -> list[str]:
    """Words that many examples use often, and the counter-examples do not."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    wanted, unwanted = _usage(examples), _usage(counter_examples)
    merit = {
        word: (usage - unwanted.get(word, 0)) * math.log(min(len(word), 9) + 4 * is_unspaced(word))
        for word, usage in wanted.items()
        if word not in ENGLISH_STOP_WORDS and (len(word) > 3 or is_unspaced(word)) and not word.isdigit()
    }
    terms: list[str] = []
    for word in sorted(merit, key=lambda word: (-merit[word], word)):
        if len(terms) == count or merit[word] <= 0:
            break
        if all(word[:5] != term[:5] for term in terms):
            terms.append(word)
    return terms


def _usage(pages: Sequence[PageText]) -> dict[str, float]:
    usage: dict[str, float] = {}
    for page in pages:
        for word, count in Counter(
            split_words(_ADDRESS.sub(" ", page.body[:200_000])) + 3 * split_words(page.title)
        ).items():
            usage[word] = usage.get(word, 0) + math.log1p(count) / len(pages)
    return usage


def term_matcher(terms: Sequence[str]) -> Callable[[str], bool]:
    """A test for any of the terms. Long terms match inside compounds, and short ones only as words."""
    patterns = [_pattern(fold(term)) for term in terms if term.strip()]
    if not patterns:
        return lambda _: False
    search = re.compile("|".join(patterns)).search
    return lambda text: search(fold(text)) is not None


def _pattern(term: str) -> str:
    words = r"[\W_]+".join(map(re.escape, term.split()))
    if len(term) >= _INSIDE_COMPOUNDS or is_unspaced(term):
        return words
    letter = "[a-zà-ÿ]" if term.isascii() else r"[^\W\d_]"
    return rf"(?<!{letter}){words}(?:e?s|e?n|e)?(?!{letter})"
