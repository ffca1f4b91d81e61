"""The words that name a topic."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from seekers_classifiers.function_words import FUNCTION_WORDS
from seekers_classifiers.records import PageText
from seekers_classifiers.words import fold, is_unspaced, split_words

_INSIDE_COMPOUNDS = 6
_CHARACTERS = 100_000
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc]{3,}")
# Han, and then Thai, Lao, Myanmar and Khmer, with the usual lengths of their words.
_UNSPACED_WORDS = (
    (re.compile("[\u3400-\u9fff]+"), (2, 3, 4)),
    (re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3]+"), (4, 6, 8)),
)
_PARTICLES = str.maketrans(dict.fromkeys("的了是在和与这這我们們您你也就都或个個", " "))
_ADDRESS = re.compile(r"(?:\b[a-z]{3,6}://|\bwww\.|@)[!-~]+")


def topic_terms(examples: Sequence[PageText], counter_examples: Sequence[PageText], count: int = 12) -> list[str]:
    """Words that many examples use often, and the counter-examples do not."""
    wanted, unwanted = _usage(examples), _usage(counter_examples)
    merit = {
        word: (usage - unwanted.get(word, 0)) * math.log(min(len(word), 9) + 4 * is_unspaced(word))
        for word, usage in wanted.items()
        if word not in FUNCTION_WORDS
    }
    terms: list[str] = []
    for word in sorted(merit, key=lambda word: (-merit[word], word)):
        if len(terms) == count or merit[word] <= 0:
            break
        if not any(_overlap(word, term) for term in terms):
            terms.append(word)
    return terms


def _usage(pages: Sequence[PageText]) -> dict[str, float]:
    usage: dict[str, float] = {}
    for page in pages:
        for word, count in Counter(_candidates(page.body[:_CHARACTERS]) + 3 * _candidates(page.title)).items():
            usage[word] = usage.get(word, 0) + math.log1p(count) / len(pages)
    return usage


def _candidates(text: str) -> list[str]:
    """Where no spaces show the words, any few characters may be one."""
    text = fold(_ADDRESS.sub(" ", text))
    words = [word for word in split_words(text) if len(word) > 3 and not word.isdigit()] + _KATAKANA.findall(text)
    for pattern, lengths in _UNSPACED_WORDS:
        runs = pattern.findall(text.translate(_PARTICLES))
        words += [run[at : at + size] for run in runs for size in lengths for at in range(len(run) - size + 1)]
    return words


def _overlap(word: str, term: str) -> bool:
    if is_unspaced(word):
        return word in term or term in word or word[1:] in term or word[:-1] in term
    return word[:5] == term[:5]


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
