"""How relevant a fetched page is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from seekers_classifiers.features import Featuriser
from seekers_classifiers.packing import unpack_pages
from seekers_classifiers.records import Explanation, PageText, Quality, TrainingSet
from seekers_classifiers.words import BUCKETS, split_words, word_buckets

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class PageModel:
    rarity: Floats
    word_weights: Floats
    meaning_weights: Floats
    bias: float
    examples: tuple[bytes, ...]
    cutoff: float = 0.5

    def score(self, pages: Sequence[bytes]) -> NDArray[np.float64]:
        if not pages:
            return np.zeros(0)
        words, meaning = vectorise(pages, self.rarity)
        return np.asarray(expit(words @ self.word_weights + meaning @ self.meaning_weights + self.bias), dtype=float)

    def likeness(self, pages: Sequence[bytes], others: Sequence[bytes]) -> Floats:
        (words, meaning), (other_words, other_meaning) = vectorise(pages, self.rarity), vectorise(others, self.rarity)
        both = (words @ other_words.T).toarray() + meaning @ other_meaning.T
        return np.asarray(both / (2 if meaning.shape[1] else 1), dtype=np.float32)

    def explain(self, featuriser: Featuriser, page: PageText) -> Explanation:
        words = dict.fromkeys(split_words(f"{page.title} {page.body[:20000]}"))
        pull = {word: float(self.word_weights[list(word_buckets(word))].sum()) for word in words}
        near = self.likeness([featuriser.page(page)], self.examples)[0]
        return Explanation(
            sorted(pull.items(), key=lambda item: -abs(item[1]))[:12],
            [(int(place), float(near[place])) for place in np.argsort(-near)[:3]],
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "rarity": self.rarity.astype(np.float16),
            "word_weights": self.word_weights.astype(np.float16),
            "meaning_weights": self.meaning_weights,
            "numbers": np.array([self.bias, self.cutoff]),
            "examples": np.frombuffer(b"".join(self.examples), dtype=np.uint8),
            "example_ends": np.cumsum([0, *map(len, self.examples)]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "PageModel":
        examples = tuple(part.tobytes() for part in np.split(arrays["examples"], arrays["example_ends"])[1:-1])
        rarity, words = arrays["rarity"].astype(np.float32), arrays["word_weights"].astype(np.float32)
        bias, cutoff = arrays["numbers"].tolist()
        return cls(rarity, words, arrays["meaning_weights"], bias, examples, cutoff)


def vectorise(pages: Sequence[bytes], rarity: Floats) -> tuple[Any, Floats]:
    unpacked = unpack_pages(pages)
    values = unpacked.weights * rarity[unpacked.buckets]
    squares = sparse.csr_array((values * values, unpacked.buckets, unpacked.starts), shape=(len(pages), BUCKETS))
    values /= np.repeat(np.sqrt(np.maximum(squares.sum(axis=1), 1e-9)), np.diff(unpacked.starts))
    return sparse.csr_array((values, unpacked.buckets, unpacked.starts), shape=squares.shape), unpacked.meaning


def train_page_model(featuriser: Featuriser, training: TrainingSet) -> PageModel:
    positives = [*training.examples, *(page for page, relevant in training.labelled if relevant)]
    if training.terms:
        positives.append(featuriser.page(PageText("", "", " ".join(training.terms))))
    others = [*training.counter_examples, *(page for page, relevant in training.labelled if not relevant)]
    others += [*training.unlabelled, featuriser.page(PageText("", "", ""))]
    pages = positives + others
    frequency = np.bincount(unpack_pages(pages).buckets, minlength=BUCKETS)
    rarity = np.log((len(pages) + 10) / (frequency + 1)).astype(np.float16).astype(np.float32)
    words, meaning = vectorise(pages, rarity)
    pull = np.repeat([1 / max(len(positives), 1), -0.7 / len(others)], [len(positives), len(others)])
    word_weights, meaning_weights = pull @ words, pull @ meaning
    raw = words @ word_weights + meaning @ meaning_weights
    middle = 0.3 * raw[: len(positives)].mean() + 0.7 * raw[len(positives) :].mean()
    scale = 1.5 / max(raw.std(), 1e-3)
    word_weights = (word_weights * scale).astype(np.float16).astype(np.float32)
    meaning_weights = (meaning_weights * scale).astype(np.float32)
    return PageModel(rarity, word_weights, meaning_weights, float(-middle * scale), tuple(training.examples))


def cross_validate(featuriser: Featuriser, training: TrainingSet) -> Quality | None:
    """Quality on labelled pages that the model did not see, or None where the labels are too few to tell."""
    labelled = sorted(training.labelled, key=lambda pair: pair[1])
    relevant = sum(label for _, label in labelled)
    if len(labelled) < 20 or min(relevant, len(labelled) - relevant) < 5:
        return None
    kept = right = 0
    for fold in range(5):
        rest = [pair for place, pair in enumerate(labelled) if place % 5 != fold]
        model = train_page_model(featuriser, replace(training, labelled=rest))
        pages, truth = zip(*labelled[fold::5], strict=True)
        chosen = model.score(pages) >= model.cutoff
        kept += int(chosen.sum())
        right += int((chosen & np.array(truth)).sum())
    return Quality(right / max(kept, 1), right / relevant, len(labelled))
