"""The page model, which says how relevant a fetched page is, and its stored form."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers import parameters, profile
from seekers_classifiers.embeddings import TokenVectors
from seekers_classifiers.features import Featuriser, page_zones
from seekers_classifiers.opinions import Blend, Opinion
from seekers_classifiers.profile import Floats, Linear
from seekers_classifiers.records import Explanation, PageText
from seekers_classifiers.serialization import (
    has_opening,
    has_structure,
    unpack_languages,
    unpack_openings,
    unpack_pages,
    unpack_structures,
)
from seekers_classifiers.terms import STOP_WORDS
from seekers_classifiers.words import BUCKETS, bucket, is_unspaced, split_words, stem_bucket, word_buckets

_TERMS = 12
_LANGUAGE_EXAMPLES = 50
_SCORED_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class PageModel:
    """A trained classifier that gives each fetched page its probability of being relevant."""

    log_odds: Linear
    """A page's log odds by its words and their embedding, before any second opinion."""
    titles: Linear
    """What the titles of relevant pages are like, and so the anchors that lead to them."""
    examples: tuple[bytes, ...]
    cutoff: float
    scales: Mapping[bytes, tuple[float, float]]
    """The gain and the offset of the log odds, in languages that the examples lack."""
    excluded_terms: tuple[str, ...]
    structure: Opinion | None = None
    opening: Opinion | None = None

    def score(self, pages: Sequence[bytes]) -> NDArray[np.float64]:
        """The probability that each page is relevant."""
        parts = [pages[start : start + _SCORED_AT_ONCE] for start in range(0, len(pages), _SCORED_AT_ONCE)]
        return profile.sigmoid(np.concatenate([np.zeros(0), *map(self._judged, parts)]))

    def _judged(self, pages: Sequence[bytes]) -> Floats:
        words, embedding = unpack_pages(pages)
        log_odds = self.log_odds(words, embedding, *profile.scales_of(unpack_languages(pages), self.scales))
        for opinion, has, unpack in (
            (self.structure, has_structure, unpack_structures),
            (self.opening, has_opening, unpack_openings),
        ):
            applies = has(pages)
            if opinion and applies.any():
                log_odds[applies] = opinion(log_odds[applies], unpack(list(compress(pages, applies))))
        for term in self.excluded_terms:
            log_odds -= _penalty(words, term)
        return log_odds

    def wants_opening(self, page: bytes) -> bool:
        """Whether the transformer should still read this page.

        It skips pages in other languages than English and those of the examples, which it would rate too low.
        """
        language, *own = unpack_languages([page, *self.examples[:_LANGUAGE_EXAMPLES]]).tolist()
        return not has_opening([page])[0] and language in {b"", b"en", *own}

    def explain(self, featuriser: Featuriser, page: PageText) -> Explanation:
        """Names the words that move a page's score most, excluding terms first, and the examples most like it."""
        features = [featuriser.page(page)]
        similarities = similarity(features, self.examples)[0]
        nearest = [(int(place), float(similarities[place])) for place in np.argsort(-similarities, kind="stable")[:3]]
        words, _ = unpack_pages(features)
        penalties = {term: float(_penalty(words, term)[0]) for term in self.excluded_terms}
        against = {term: -penalty for term, penalty in penalties.items() if penalty}
        others = [pair for pair in _top_words(self.log_odds, featuriser.vectors, page) if pair[0] not in against]
        return Explanation([*against.items(), *others][:_TERMS], nearest)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The model as plain arrays, which a project can store without pickling."""
        return {
            **_stored("page", self.log_odds),
            **_stored("title", self.titles),
            **_stored_opinion("structure", self.structure),
            **_stored_opinion("opening", self.opening),
            "cutoff": np.array([self.cutoff]),
            "examples": np.frombuffer(b"".join(self.examples), dtype=np.uint8),
            "example_ends": np.cumsum([0, *map(len, self.examples)]),
            "languages": np.array(list(self.scales), dtype=bytes),
            "scales": np.array(list(self.scales.values())),
            "excluded_terms": np.array(self.excluded_terms, dtype=str),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "PageModel":
        """Reads what `to_arrays` gave. It ignores other arrays, which a model of an earlier release may have."""
        examples = np.split(arrays["examples"], arrays["example_ends"])[1:-1]
        scales = zip(arrays["languages"].tolist(), map(tuple, arrays["scales"].tolist()), strict=True)
        return cls(
            log_odds=_restored("page", arrays),
            titles=_restored("title", arrays),
            examples=tuple(example.tobytes() for example in examples),
            cutoff=float(arrays["cutoff"][0]),
            scales=dict(scales),
            excluded_terms=tuple(arrays["excluded_terms"].tolist()),
            structure=_restored_opinion("structure", arrays),
            opening=_restored_opinion("opening", arrays),
        )


def _stored_opinion(name: str, opinion: Opinion | None) -> dict[str, NDArray[Any]]:
    if opinion is None:
        return {}
    return {f"{name}_weights": opinion.weights, f"{name}_blend": np.array(astuple(opinion.blend))}


def _restored_opinion(name: str, arrays: Mapping[str, NDArray[Any]]) -> Opinion | None:
    if f"{name}_weights" not in arrays:
        return None
    return Opinion(arrays[f"{name}_weights"], Blend(*arrays[f"{name}_blend"].tolist()))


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
    """How like each of the others each page is, up to 1, with a row for each page."""
    if not pages or not others:
        return np.zeros((len(pages), len(others)), dtype=np.float32)
    return np.asarray(np.minimum(profile.cosines(unpack_pages(pages), unpack_pages(others)), 1))


def _penalty(words: Any, term: str) -> Floats:
    """What an excluding term takes from each page's log odds. A phrase counts as much as its least used word."""
    weights = []
    for word in split_words(term):
        forms = {word, f"{word}s", f"{word}es", word.removesuffix("s")}
        weights.append(words[:, [bucket(form) for form in forms]].toarray().max(axis=1))
    if not weights:
        return np.zeros(words.shape[0], dtype=np.float32)
    return np.asarray(parameters.EXCLUDED_WEIGHT * np.min(weights, axis=0), dtype=np.float32)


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
