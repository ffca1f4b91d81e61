"""Figures that several of the benchmarks give."""

import statistics
from contextlib import AbstractContextManager
from unittest.mock import patch

import numpy as np

from seekers_classifiers import page_training, parameters
from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import PageText, TrainingSet
from seekers_classifiers.terms import topic_terms


def judge(featuriser: Featuriser, examples: list[PageText], pages: list[tuple[bytes, bool]]) -> dict[str, float]:
    """How well a model of the examples ranks the pages, and how well its own cut-off divides them."""
    features, right = [page for page, _ in pages], np.array([relevant for _, relevant in pages])
    read = [featuriser.example(example) for example in examples]
    model = page_training.train_page_model(featuriser, TrainingSet(read, [], topic_terms(examples, []), [], features))
    scores = model.score(features)
    kept = scores >= model.cutoff
    return {
        "average-precision": average_precision(scores, right),
        "precision": right[kept].sum() / max(kept.sum(), 1),
        "f1": 2 * right[kept].sum() / (kept.sum() + right.sum()),
    }


def fixed_cutoff() -> AbstractContextManager:
    return patch.object(page_training, "_midpoint", lambda _: parameters.DEFAULT_MIDPOINT)


def average_precision(scores: np.ndarray, right: np.ndarray) -> float:
    ranked = right[np.argsort(-scores)]
    return (np.cumsum(ranked) / np.arange(1, len(ranked) + 1))[ranked].sum() / max(ranked.sum(), 1)


def report(name: str, rows: list[dict[str, float]]) -> None:
    means = (f"{figure}={statistics.fmean(row[figure] for row in rows):.3f}" for figure in rows[0])
    print(f"{name[-44:]:44}", *means, flush=True)


def report_change(name: str, before: list[dict[str, float]], after: list[dict[str, float]]) -> None:
    """The mean change on the same tasks, with its standard error."""
    changes = {
        figure: [new[figure] - old[figure] for old, new in zip(before, after, strict=True)] for figure in after[0]
    }
    means = (
        f"{figure}={statistics.fmean(each):+.3f}±{statistics.stdev(each) / len(each) ** 0.5:.3f}"
        for figure, each in changes.items()
    )
    print(f"{name[-44:]:44}", *means, flush=True)
