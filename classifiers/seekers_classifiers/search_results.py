"""Rates search results, of which only a title and a few lines are known, and puts them in order."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from seekers_classifiers import parameters
from seekers_classifiers.features import Featuriser
from seekers_classifiers.page_training import train_page_model
from seekers_classifiers.records import PageText, TrainingSet

# Reciprocal rank fusion: a result gains 1 / (this + its place) from each list that has it.
_PLACE_OFFSET = 5
_MOST_BY_STANDING = 0.2
_LEAST_BEST = 0.4  # Where even the best result has less evidence, its fit stays below 1.
_SHARE_OF_THE_BEST, _LEAST_FIT = 0.7, 0.4
_CERTAINTY = 1e-12
_SAME_SITE = 0.85


def standing_of(places: Iterable[int]) -> float:
    """How much the services think of a result, from its places in their lists."""
    return sum(1 / (_PLACE_OFFSET + place) for place in places)


def rate_results(
    featuriser: Featuriser,
    training: TrainingSet,
    queries: Sequence[str],
    results: Sequence[PageText],
    standings: Sequence[float],
) -> list[float]:
    """How well each result fits the topic, from 0 to 1.

    A few lines do not score as a whole page does. So a model is fitted in which the results take the place of the
    crawl, and its scores are measured against the best one. The topic's `queries` stress its rarest words.
    """
    features = [featuriser.page(result) for result in results]
    described = [one for one, result in zip(features, results, strict=True) if result.title]
    description = training.description and " ".join([training.description, *queries])
    model = train_page_model(featuriser, replace(training, unlabelled=described or features, description=description))
    scores = np.clip(model.score(features), _CERTAINTY, 1 - _CERTAINTY)
    # A text that has nothing of the topic gets log odds of minus the slope, and a page at the cut-off gets 0.
    evidence = np.maximum(1 + np.log(scores / (1 - scores)) / parameters.SLOPE, 0)
    usual = np.median([standing for standing in standings if standing] or [0])
    evidence *= 1 + np.clip(np.asarray(standings) - usual, -_MOST_BY_STANDING, _MOST_BY_STANDING)
    return [float(fit) for fit in evidence / max(evidence.max(), _LEAST_BEST)]


def least_good_fit(fits: Sequence[float]) -> float:
    """The fit from which a result is worth taking unseen."""
    return max(_SHARE_OF_THE_BEST * max(fits, default=0), _LEAST_FIT)


def spread_over_sites(fits: Sequence[float], sites: Sequence[str]) -> list[int]:
    """The places of the results, the best first. Each one counts less for every better one on its site."""
    by_site: dict[str, list[int]] = defaultdict(list)
    for place in sorted(range(len(fits)), key=lambda place: -fits[place]):
        by_site[sites[place]].append(place)
    discounted = (
        [(-fits[place] * _SAME_SITE**better, better, place) for better, place in enumerate(places)]
        for places in by_site.values()
    )
    return [place for _, _, place in heapq.merge(*discounted)]
