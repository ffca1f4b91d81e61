"""Makes queries for search services from a question and a topic's terms."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from seekers_classifiers.general_language import GeneralLanguage, likeliest_language
from seekers_classifiers.terms import asked_part, is_asked_for
from seekers_classifiers.words import is_unspaced, split_words

QUERIES = 6
_FROM_TERMS = 2
_PHRASE_WORDS = 3
_QUERY_WORDS = 4
# A rarer word names the subject without the rest of its phrase.
_TELLING = 3e-6
_ABBREVIATION = re.compile(r"\b(?=\d?[A-Z])[A-Z\d]{2,4}\b")
_SHORTEST_VERB = 5  # Or “bee” would be taken for the stem of “being”.
_LONGEST_HEADING = 3
_TOKEN = re.compile(r"[,.:;!?()]|[^\s,.:;!?()]+")
_LISTING = frozenset({",", "and", "or", "und", "oder", "et", "ou", "y", "e", "o", "en", "и", "или"})

Phrase = tuple[str, ...]
"""Words of a subject that stand side by side in the question."""


def topic_queries(
    question: str, keywords: Sequence[str], terms: Sequence[str], is_unwanted: Callable[[str], bool]
) -> list[str]:
    """A handful of short and different queries, the most telling first.

    Each joins the topic's subject with one other thing that the question or the terms name. The subject is the first
    keyword, or else the question's rarest phrase. The queries are short, since a search wants every word to occur.
    """
    general = GeneralLanguage([likeliest_language(question)])
    lists = _lists_of_phrases(question, general, is_unwanted)
    subjects: list[Phrase]
    if keywords:
        subjects, aspects = [(keywords[0],)], [*((keyword,) for keyword in keywords[1:]), *_by_rarity(lists, general)]
    elif lists:
        chosen = _subject_list(question, lists, general)
        subjects = _by_rarity([chosen], general)
        aspects = _by_rarity([other for other in lists if other is not chosen], general)
    elif terms:
        subjects, aspects = [tuple(terms[:2])], []
    else:
        return []
    cores = [_core(subject, general) for subject in subjects] if lists else subjects
    asked = list(subjects)
    for core, aspect in zip(itertools.cycle(cores), aspects):
        asked.append((*core, *_rarest(aspect, _QUERY_WORDS - len(core), general)))
    said = _stems([*keywords, *split_words(question), *itertools.chain(*subjects)])
    learnt = [(*cores[0], term) for term in terms if not _stems([term]) <= said]
    first = QUERIES - min(len(learnt), _FROM_TERMS)
    return list(itertools.islice(_distinct([*asked[:first], *learnt, *asked[first:]]), QUERIES))


def _core(subject: Phrase, general: GeneralLanguage) -> Phrase:
    """As much of the subject as it takes to name it beside other words."""
    is_telling = min(map(general.frequency, subject)) < _TELLING
    return _rarest(subject, 1 if is_telling else 2, general)


def _rarest(words: Sequence[str], count: int, general: GeneralLanguage) -> Phrase:
    """So many of the rarest words, in their order."""
    chosen = sorted(words, key=general.frequency)[:count]
    return tuple(dict.fromkeys(word for word in words if word in chosen))


def _is_verb(word: str, general: GeneralLanguage) -> bool:
    """Whether an English word is mostly met with -ed and -ing, as “threatens” is. Such a form only seems rare."""
    base = word.removesuffix("s")
    if len(base) < _SHORTEST_VERB:
        return False
    forms = [base.removesuffix("e") + ending for ending in ("ed", "ing")]
    as_verb = sum(general.frequency(form) for form in forms if general.is_listed(form))
    return as_verb > general.frequency(base) + general.frequency(f"{base}s")


def widened_queries(subject: str, new_terms: Sequence[str]) -> list[str]:
    """Queries with terms that a crawl has learnt: by turns one beside the topic's subject, and two without it."""
    queries = []
    for start in range(0, len(new_terms), 3):
        term, *pair = new_terms[start : start + 3]
        queries.append(f"{subject} {_written([term])}".strip())
        if len(pair) == 2:
            queries.append(_written(pair))
    return queries


def _lists_of_phrases(
    question: str, general: GeneralLanguage, is_unwanted: Callable[[str], bool]
) -> list[list[Phrase]]:
    """The question's phrases. Those that it lists as alternatives, as in “beer, wine and tea”, are grouped."""

    def is_content(word: str) -> bool:
        if is_unwanted(word) or is_unspaced(word):
            return False
        return word in abbreviations or (
            word[0].isalpha() and is_asked_for(word, general) and not _is_verb(word, general)
        )

    abbreviations = {word.lower() for word in _ABBREVIATION.findall(question)} if not question.isupper() else set()
    tokens: list[str] = []
    for token in _TOKEN.findall(asked_part(question)):
        tokens += [token] if token in abbreviations else split_words(token) or [token]
    lists: list[list[Phrase]] = []
    continues = False
    for has_content, run in itertools.groupby(tokens, is_content):
        words = list(run)
        if not has_content:
            continues = bool(lists) and _LISTING.issuperset(words)
            continue
        phrase = _rarest(words, _PHRASE_WORDS, general)
        if continues:
            lists[-1].append(phrase)
        else:
            lists.append([phrase])
    return lists


def _subject_list(question: str, lists: list[list[Phrase]], general: GeneralLanguage) -> list[Phrase]:
    """The list that names the subject: a heading before a colon, or else the one with the rarest word."""
    heading, colon, _ = question.partition(": ")
    if colon and len(heading.split()) <= _LONGEST_HEADING and set(lists[0][0]) <= set(split_words(heading)):
        return lists[0]
    return min(lists, key=lambda phrases: min(map(general.frequency, itertools.chain(*phrases))))


def _by_rarity(lists: list[list[Phrase]], general: GeneralLanguage) -> list[Phrase]:
    return sorted(itertools.chain(*lists), key=lambda phrase: min(map(general.frequency, phrase)))


def _distinct(queries: Sequence[Sequence[str]]) -> Iterator[str]:
    """Writes out each query whose words differ from those of all before it."""
    seen = []
    for parts in queries:
        if _stems(parts) not in seen:
            seen.append(_stems(parts))
            yield _written(parts)


def _stems(parts: Sequence[str]) -> set[str]:
    return {word.casefold().removesuffix("s")[:5] for part in parts for word in part.split()}


def _written(parts: Sequence[str]) -> str:
    """Joins words, and puts quotation marks around a term of several."""
    bare = dict.fromkeys(part.replace('"', "") for part in parts)
    return " ".join(f'"{part}"' if " " in part else part for part in bare)
