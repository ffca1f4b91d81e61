"""Second opinions on a page's log odds: from its structure, and from the transformer's embedding of its opening."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seekers_classifiers import parameters
from seekers_classifiers.embeddings import unit
from seekers_classifiers.profile import Floats

_COMPARED_POSITIVES = 50


@dataclass(frozen=True, slots=True)
class Blend:
    """A weighted sum of a page's log odds and a second opinion.

    It keeps the mean and the spread of the crawl's log odds, so that pages with and without the opinion are comparable.
    """

    own: float
    other: float
    bias: float

    def __call__(self, log_odds: Floats, opinion: Floats) -> Floats:
        return np.asarray(self.own * log_odds + self.other * opinion + self.bias, dtype=np.float32)

    @classmethod
    def of(cls, log_odds: Floats, opinion: Floats, weight: float) -> "Blend":
        mixed = log_odds + weight * opinion
        own = float(log_odds.std()) / _spread(mixed)
        return cls(own, own * weight, float(log_odds.mean() - own * mixed.mean()))


@dataclass(frozen=True, slots=True)
class Opinion:
    """A second opinion: a linear function of a page's structure or opening, which is blended into its log odds."""

    weights: Floats
    blend: Blend

    def __call__(self, log_odds: Floats, rows: Any) -> Floats:
        return self.blend(log_odds, rows @ self.weights)

    @classmethod
    def of(cls, log_odds: Floats, rows: Any, directions: list[tuple[Floats, float]]) -> "Opinion":
        """Makes the opinion from directions among the pages' rows, each with its weight against the log odds."""
        weights = np.sum([say / _spread(rows @ direction) * direction for direction, say in directions], axis=0)
        return cls(weights, Blend.of(log_odds, rows @ weights, float(log_odds.std())))


def direction(positives: Any, negatives: Any, pages: Any, log_odds: Floats) -> Floats:
    """The direction that sets the relevant and the likeliest pages apart from the irrelevant ones and the crawl."""
    count = min(parameters.LIKELIEST_PAGES, len(log_odds) // 5)
    likeliest = pages[np.argsort(-log_odds, kind="stable")[:count]]
    wanted = (_mean(positives) + _mean(likeliest)) / 2
    share = negatives.shape[0] / (negatives.shape[0] + parameters.NEGATIVES_SMOOTHING)
    usual = unit(_mean(pages))
    wanted -= share * _mean(negatives)
    return np.asarray(wanted - (wanted @ usual) * usual, dtype=np.float32)


def agreement(positives: Any, pages: Any) -> float:
    """How far relevant pages stand out of the crawl by being built like each other, in standard deviations.

    Two pages from one template are not compared. Otherwise, examples from one site would favour that whole site.
    """
    positives = positives[:_COMPARED_POSITIVES]
    similarity = (positives @ positives.T).toarray()
    is_compared = similarity < parameters.TEMPLATE_SIMILARITY
    # What every page of the crawl has is taken out of each similarity.
    usual = unit(_mean(pages))
    usualness = positives @ usual
    own = ((similarity - np.outer(usualness, usualness)) * is_compared).sum(axis=1)
    crawl = ((pages @ positives.T).toarray() - np.outer(pages @ usual, usualness)) @ is_compared
    return float(np.mean((own - crawl.mean(axis=0)) / np.maximum(crawl.std(axis=0), 1e-6)))


def _mean(rows: Any) -> Floats:
    return np.asarray(rows.sum(axis=0) / max(rows.shape[0], 1), dtype=np.float32)


def _spread(values: Floats) -> float:
    return max(float(values.std()), 1e-3)
