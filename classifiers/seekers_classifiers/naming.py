"""The terms that tell groups of pages apart."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from seekers_classifiers.general_language import GeneralLanguage, likeliest_language
from seekers_classifiers.records import PageText
from seekers_classifiers.terms import may_be_term, overlap, term_candidates
from seekers_classifiers.vocabulary import completed
from seekers_classifiers.words import fold

_TERMS = 10
_START, _PASSAGE, _PASSAGES = 2500, 700, 4
_TITLE_WEIGHT = 3
_LANGUAGES = 3
_CANDIDATES = 150
_SMOOTHING = 0.15
_TOGETHER = 0.6
# A term that is this common in general use, or rarer, counts in full.
_RARE = 2e-5
_RARITY_POWER = 0.15


def name_groups(groups: Mapping[int, Sequence[PageText]], wanted: Sequence[int]) -> dict[int, list[str]]:
    """Names each wanted group by terms that many of its pages use, and that are rare elsewhere and in general use.

    An `excerpt` of each page is enough.
    """
    bodies = {key: [page.body for page in pages] for key, pages in groups.items()}
    usages = {key: _usage([page.title for page in groups[key]], bodies[key]) for key in groups}
    named = {}
    for key in wanted:
        languages = Counter(map(likeliest_language, bodies[key])).most_common(_LANGUAGES)
        general = GeneralLanguage(language for language, _ in languages)
        text = "\n".join([*bodies[key], *(page.title for page in groups[key])])
        terms = _best_terms(usages[key], [usages[other] for other in groups if other != key], general, fold(text))
        named[key] = [_as_written(term, text) for term in terms]
    return named


def excerpt(text: str) -> str:
    """A page's start and a few passages from the rest, since the start may be only a table or a cover."""
    if len(text) <= _START + _PASSAGES * _PASSAGE:
        return text
    starts = range(_START, len(text) - _PASSAGE, (len(text) - _START) // _PASSAGES + 1)
    return "\n".join([text[:_START], *(text[start : start + _PASSAGE] for start in starts)])


def _usage(titles: Sequence[str], bodies: Sequence[str]) -> dict[str, float]:
    """Rates each term by how many pages use it, and how often. Of three pages or more, two must use it."""
    damped: dict[str, float] = {}
    spread: Counter[str] = Counter()
    for title, body in zip(titles, bodies, strict=True):
        counts = Counter(term_candidates(body) + _TITLE_WEIGHT * term_candidates(title))
        spread.update(counts.keys())
        for term, times in counts.items():
            damped[term] = damped.get(term, 0) + math.log1p(times)
    return {term: total / len(bodies) for term, total in damped.items() if spread[term] > (len(bodies) > 2)}


def _best_terms(
    own: Mapping[str, float], others: Sequence[Mapping[str, float]], general: GeneralLanguage, text: str
) -> list[str]:
    def merit(term: str) -> float:
        elsewhere = [usage.get(term, 0) for usage in others] or [0]
        # Halfway to the closest rival, so that two themes do not get one name.
        rival = (sum(elsewhere) / len(elsewhere) + max(elsewhere)) / 2
        rarity = math.pow(min(1.0, _RARE / general.frequency(term)), _RARITY_POWER)
        return own[term] * math.log((own[term] + _SMOOTHING) / (rival + _SMOOTHING)) * rarity

    merits = {term: merit(term) for term in own if may_be_term(term, general)}
    ranked = sorted(merits, key=lambda term: (-merits[term], -len(term), term))[:_CANDIDATES]
    terms: list[str] = []
    for term in ranked:
        if len(terms) == _TERMS or (terms and merits[term] <= 0):
            break
        # “Rare earth” says more than “earth”, where the word seldom comes alone.
        phrases = (one for one in ranked if term in one.split() and one != term and own[one] >= _TOGETHER * own[term])
        whole = completed(next(phrases, term), text, general)
        if not any(overlap(whole, other) for other in terms):
            terms.append(whole)
    return terms


def _as_written(term: str, text: str) -> str:
    """Spells a term with the capitals that it mostly has inside the text's sentences."""
    pattern = r"(?<=[\w,] )" + "[ -]".join(map(re.escape, term.split())) + r"\b"
    spellings = Counter(re.findall(pattern, text, re.IGNORECASE))
    return max(spellings, key=spellings.__getitem__, default=term)
