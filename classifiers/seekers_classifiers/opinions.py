"""Second opinions on a page's log odds: from its structure, from the transformer, and from the pages most like it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from seekers_classifiers import parameters
from seekers_classifiers.embeddings import unit
from seekers_classifiers.profile import Floats

_COMPARED_POSITIVES = 50


@dataclass(frozen=True, slots=True)
class Blend:
    """Mixes an opinion into log odds. The crawl's mean and spread stay, so pages without the opinion compare well."""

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
class View:
    """A linear opinion on rows of length 1."""

    weights: Floats
    blend: Blend

    def __call__(self, log_odds: Floats, rows: Any) -> Floats:
        return self.blend(log_odds, rows @ self.weights)

    @classmethod
    def of(cls, log_odds: Floats, rows: Any, directions: list[tuple[Floats, float]]) -> "View":
        """Each direction comes with its say, where that of the log odds is 1."""
        weights = np.sum([say / _spread(rows @ direction) * direction for direction, say in directions], axis=0)
        return cls(weights, Blend.of(log_odds, rows @ weights, float(log_odds.std())))


def direction(positives: Any, negatives: Any, pages: Any, log_odds: Floats) -> Floats:
    """What the relevant and the likeliest pages have, and neither the whole crawl nor the irrelevant pages."""
    likeliest = pages[np.argsort(-log_odds, kind="stable")[: min(parameters.LIKELIEST_PAGES, len(log_odds) // 5)]]
    wanted = (_mean(positives) + _mean(likeliest)) / 2
    share = negatives.shape[0] / (negatives.shape[0] + parameters.NEGATIVES_SMOOTHING)
    usual = unit(_mean(pages))
    wanted -= share * _mean(negatives)
    return np.asarray(wanted - (wanted @ usual) * usual, dtype=np.float32)


def agreement(positives: Any, pages: Any) -> float:
    """How far relevant pages stand out of the crawl by being built like each other, in standard deviations.

    Pages from one template say nothing of each other, or examples from one site would ask for that site.
    """
    positives, usual = positives[:_COMPARED_POSITIVES], unit(_mean(pages))
    among, shared = (positives @ positives.T).toarray(), positives @ usual
    others = among < parameters.TEMPLATE_SIMILARITY
    own = ((among - np.outer(shared, shared)) * others).sum(axis=1)
    crawl = ((pages @ positives.T).toarray() - np.outer(pages @ usual, shared)) @ others
    return float(np.mean((own - crawl.mean(axis=0)) / np.maximum(crawl.std(axis=0), 1e-6)))


def _mean(rows: Any) -> Floats:
    return np.asarray(rows.sum(axis=0) / max(rows.shape[0], 1), dtype=np.float32)


def _spread(values: Floats) -> float:
    return max(float(values.std()), 1e-3)
