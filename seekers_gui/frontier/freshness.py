"""Which pages are worth a revisit.

A page is taken to change at random, at a rate of its own. What is known of that rate is a log-likelihood for each of
`RATES`, so that every clue and every revisit is one addition. Times are in days.
"""

import numpy as np
from numpy.typing import NDArray

from seekers_gui.frontier.slots import Ids, Scores

RATES = np.geomspace(1 / 3650, 48, 24)
"""Changes a day, from once in ten years to twice an hour."""

Beliefs = NDArray[np.float64]
"""A row for each page, and a column for each rate."""

# Many pages never change.
_PRIOR = np.r_[0.25, np.full(len(RATES) - 1, 0.75 / (len(RATES) - 1))]
# How many pages it takes before a site's habits count as much as the corpus's, and those as much as the prior.
_SITE_DOUBT, _CORPUS_DOUBT = 3, 20
_ROUNDS = 4
_MINUTE, _HOUR = 1 / 1440, 1 / 24


def revisit_evidence(days: float, changed: bool, age: float = 0.0) -> Scores:
    """The evidence of finding a page changed, or not, so long after the last look.

    `age` is how old it says the change is.
    """
    if changed and _MINUTE <= age <= days:
        return np.asarray(np.log(RATES) - np.minimum(RATES * age, 30.0))
    exposure = RATES * max(days, 1e-6)
    return np.log(-np.expm1(-exposure)) if changed else np.maximum(-exposure, -30.0)


def age_evidence(days: float) -> Scores:
    """The evidence of a site's word that a page was last modified so long before it was fetched."""
    if days < _MINUTE:
        # A page that is made on request is always "just modified".
        return np.zeros(len(RATES))
    return _doubted(RATES * np.exp(-RATES * days))


def lifetime_evidence(days: float) -> Scores:
    """The evidence of how long a site lets the page be cached.

    Short lifetimes are a server's habit, and say nothing.
    """
    return _doubted(np.exp(-0.125 * np.log(RATES * days) ** 2)) if days >= _HOUR else np.zeros(len(RATES))


def beliefs(evidence: Beliefs, sites: Ids) -> Beliefs:
    """The chance of each rate. Other pages, and its site's most, lend a page their habits.

    `sites` numbers the sites from 0.
    """
    likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    believed = _normalised(likelihood * _PRIOR)
    for _ in range(_ROUNDS):
        common = (believed.sum(axis=0) + _CORPUS_DOUBT * _PRIOR) / (len(believed) + _CORPUS_DOUBT)
        totals = np.column_stack([np.bincount(sites, column) for column in believed.T])
        believed = _normalised(likelihood * (totals[sites] - believed + _SITE_DOUBT * common))
    return believed


def chance_of_change(believed: Beliefs, days: Scores) -> Scores:
    return np.asarray((believed * -np.expm1(-np.outer(days, RATES))).sum(axis=1))


def gain(believed: Beliefs, days: Scores, rates: Scores = RATES) -> Scores:
    """The days of freshness that a revisit now is worth, `days` after the last.

    It is the slope, by a page's number of visits, of the share of time that it is fresh. Always taking the highest
    evens the slopes out, which is the optimum. It is low for a page that will have changed again within the hour.
    """
    exposure = np.outer(days, rates)
    return np.asarray((believed * (-np.expm1(-exposure) - exposure * np.exp(-exposure)) / rates).sum(axis=1))


def _doubted(likelihood: Scores) -> Scores:
    """Servers often say such things by mistake, so no rate is ruled out."""
    return np.asarray(np.log(likelihood / max(likelihood.max(), 1e-300) + 0.05))


def _normalised(weights: Beliefs) -> Beliefs:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
