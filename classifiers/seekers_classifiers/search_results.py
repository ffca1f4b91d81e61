"""Rates search results, of which only a title and a few lines are known, and puts them in order."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from seekers_classifiers import parameters
from seekers_classifiers.features import Featuriser
from seekers_classifiers.page_training import train_page_model
from seekers_classifiers.profile import sigmoid
from seekers_classifiers.records import PageText, TrainingSet

# Reciprocal rank fusion: a result gains 1 / (this + its place) from each list that has it.
_PLACE_OFFSET = 5
_LOG_ODDS_OF_STANDING = 5.0
_BEST_LOG_ODDS, _MOST_GAIN = 1.0, 4.0  # What the best result is raised to, and by what factor at most.
_CERTAINTY = 1e-12
_SAME_SITE = 0.85


def standing_of(places: Iterable[int]) -> float:
    """How much the services think of a result, from its places in their lists."""
    return sum(1 / (_PLACE_OFFSET + place) for place in places)


def rate_results(
    featuriser: Featuriser, training: TrainingSet, results: Sequence[PageText], standings: Sequence[float]
) -> list[float]:
    """How well each result fits the topic, from 0 to 1.

    A few lines score far below a whole page, so a model is fitted in which the results take the place of the crawl,
    and the scores are stretched if even the best is low.
    """
    features = [featuriser.page(result) for result in results]
    described = [one for one, result in zip(features, results, strict=True) if result.title]
    scores = train_page_model(featuriser, replace(training, unlabelled=described or features)).score(features)
    scores = np.clip(scores, _CERTAINTY, 1 - _CERTAINTY)
    # A text that has nothing of the topic gets log odds of minus the slope, and stays there.
    evidence = np.log(scores / (1 - scores)) + parameters.SLOPE
    gain = np.clip((_BEST_LOG_ODDS + parameters.SLOPE) / max(evidence.max(), 1e-6), 1, _MOST_GAIN)
    log_odds = gain * evidence - parameters.SLOPE + _LOG_ODDS_OF_STANDING * np.asarray(standings)
    return [float(fit) for fit in sigmoid(log_odds)]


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
