"""How relevant a fetched page is."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers import parameters, profile
from seekers_classifiers.embeddings import TokenVectors
from seekers_classifiers.features import Featuriser, page_zones
from seekers_classifiers.opinions import Blend, View
from seekers_classifiers.profile import Floats, Linear
from seekers_classifiers.records import Explanation, PageText
from seekers_classifiers.serialization import (
    has_lead,
    has_structure,
    unpack_languages,
    unpack_leads,
    unpack_pages,
    unpack_structures,
)
from seekers_classifiers.terms import STOP_WORDS
from seekers_classifiers.words import BUCKETS, bucket, is_unspaced, split_words, stem_bucket, word_buckets

_TERMS = 12
_LANGUAGE_EXAMPLES = 50
_SCORED_AT_ONCE = 1000
_OPINIONS = {"structure": View, "lead": View}


@dataclass(frozen=True, slots=True)
class PageModel:
    log_odds: Linear
    """By a page's words and their embedding alone."""
    titles: Linear
    """What the titles of relevant pages are like, and so the anchors that lead to them."""
    examples: tuple[bytes, ...]
    cutoff: float
    scales: Mapping[bytes, tuple[float, float]]
    """The gain and the offset of the log odds, in languages that the examples lack."""
    excluded_terms: tuple[str, ...]
    structure: View | None = None
    lead: View | None = None

    def score(self, pages: Sequence[bytes]) -> NDArray[np.float64]:
        """The probability that each page is relevant."""
        parts = [pages[start : start + _SCORED_AT_ONCE] for start in range(0, len(pages), _SCORED_AT_ONCE)]
        return profile.sigmoid(np.concatenate([np.zeros(0), *map(self._judged, parts)]))

    def _judged(self, pages: Sequence[bytes]) -> Floats:
        words, embedding = unpack_pages(pages)
        log_odds = self.log_odds(words, embedding, *profile.scales_of(unpack_languages(pages), self.scales))
        for view, has, unpack in (
            (self.structure, has_structure, unpack_structures),
            (self.lead, has_lead, unpack_leads),
        ):
            if view and (some := has(pages)).any():
                log_odds[some] = view(log_odds[some], unpack(list(compress(pages, some))))
        for term in self.excluded_terms:
            log_odds -= _penalty(words, term)
        return log_odds

    def wants_lead(self, page: bytes) -> bool:
        """Not in another language than English or the examples', which the transformer would count against it."""
        language, *own = unpack_languages([page, *self.examples[:_LANGUAGE_EXAMPLES]]).tolist()
        return not has_lead([page])[0] and language in {b"", b"en", *own}

    def explain(self, featuriser: Featuriser, page: PageText) -> Explanation:
        features = [featuriser.page(page)]
        near, words = similarity(features, self.examples)[0], unpack_pages(features)[0]
        nearest = [(int(place), float(near[place])) for place in np.argsort(-near, kind="stable")[:3]]
        against = {term: -float(penalty) for term in self.excluded_terms if (penalty := _penalty(words, term)[0])}
        others = [pair for pair in _top_words(self.log_odds, featuriser.vectors, page) if pair[0] not in against]
        return Explanation([*against.items(), *others][:_TERMS], nearest)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        opinions = {name: opinion for name in _OPINIONS if (opinion := getattr(self, name))}
        return {
            **_stored("page", self.log_odds),
            **_stored("title", self.titles),
            "cutoff": np.array([self.cutoff]),
            "examples": np.frombuffer(b"".join(self.examples), dtype=np.uint8),
            "example_ends": np.cumsum([0, *map(len, self.examples)]),
            "languages": np.array(list(self.scales), dtype=bytes),
            "scales": np.array(list(self.scales.values())),
            "excluded_terms": np.array(self.excluded_terms, dtype=str),
            **{
                f"{name}_{field.name}": np.asarray(value)
                for name, opinion in opinions.items()
                for field, value in zip(fields(opinion), astuple(opinion), strict=True)
            },
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "PageModel":
        examples = tuple(part.tobytes() for part in np.split(arrays["examples"], arrays["example_ends"])[1:-1])
        opinions = {
            name: kind(*(arrays[f"{name}_{field.name}"] for field in fields(kind)[:-1]), Blend(*blend.tolist()))
            for name, kind in _OPINIONS.items()
            if (blend := arrays.get(f"{name}_blend")) is not None
        }
        return cls(
            _restored("page", arrays),
            _restored("title", arrays),
            examples,
            float(arrays["cutoff"][0]),
            dict(zip(arrays["languages"].tolist(), map(tuple, arrays["scales"].tolist()), strict=True)),
            tuple(arrays["excluded_terms"].tolist()),
            **opinions,
        )


def _stored(name: str, function: Linear) -> dict[str, NDArray[Any]]:
    used = np.flatnonzero(function.words).astype(np.uint32)
    return {
        f"{name}_buckets": used,
        f"{name}_words": function.words[used],
        f"{name}_meaning": function.embedding,  # As stored models name it.
        f"{name}_bias": np.array([function.bias]),
    }


def _restored(name: str, arrays: Mapping[str, NDArray[Any]]) -> Linear:
    words = np.zeros(BUCKETS, dtype=np.float32)
    words[arrays[f"{name}_buckets"]] = arrays[f"{name}_words"]
    return Linear(words, arrays[f"{name}_meaning"], float(arrays[f"{name}_bias"][0]))


def similarity(pages: Sequence[bytes], others: Sequence[bytes]) -> Floats:
    """A row for each page and a column for each of the others, up to 1."""
    if not pages or not others:
        return np.zeros((len(pages), len(others)), dtype=np.float32)
    return np.asarray(np.minimum(profile.cosines(unpack_pages(pages), unpack_pages(others)), 1))


def _penalty(words: Any, term: str) -> Floats:
    """By how much of each page the term makes up. A phrase counts as much as the least of its words."""
    forms = ({word, f"{word}s", f"{word}es", word.removesuffix("s")} for word in split_words(term))
    weights = [words[:, [bucket(form) for form in word]].toarray().max(axis=1) for word in forms]
    least = np.min(weights, axis=0) if weights else np.zeros(words.shape[0])
    return np.asarray(parameters.EXCLUDED_WEIGHT * least, dtype=np.float32)


def _top_words(log_odds: Linear, vectors: TokenVectors | None, page: PageText) -> list[tuple[str, float]]:
    """The words with the largest parts in the page's log odds, one for each stem."""
    counts: dict[str, float] = defaultdict(float)
    for text, weight in page_zones(page):
        for word, count in Counter(split_words(text)).items():
            counts[word] += weight * count
    contributions = _by_words(log_odds, counts)
    if vectors and counts:
        for word, part in _by_embedding(log_odds, vectors, counts).items():
            contributions[word] += part
    chosen: dict[int, tuple[str, float]] = {}
    for word in sorted(contributions, key=lambda word: -abs(contributions[word])):
        if contributions[word] and _is_content_word(word):
            chosen.setdefault(stem_bucket(word), (word, contributions[word]))
    return list(chosen.values())[:_TERMS]


def _is_content_word(word: str) -> bool:
    return not word.isdigit() and (len(word) > 2 or is_unspaced(word)) and word not in STOP_WORDS


def _by_words(log_odds: Linear, counts: dict[str, float]) -> dict[str, float]:
    length = sum(np.log1p(count) ** 2 * len(word_buckets(word)) for word, count in counts.items()) ** 0.5
    return {
        word: float(np.log1p(count) * log_odds.words[list(word_buckets(word))].sum() / length)
        for word, count in counts.items()
    }


def _by_embedding(log_odds: Linear, vectors: TokenVectors, counts: dict[str, float]) -> dict[str, float]:
    power = parameters.TOKEN_COUNT_POWER
    parts = np.array([count**power * vectors.table[vectors.tokens(word)].sum(axis=0) for word, count in counts.items()])
    contributions = parts @ log_odds.embedding / max(float(np.linalg.norm(parts.sum(axis=0))), 1e-9)
    return dict(zip(counts, contributions.tolist(), strict=True))
