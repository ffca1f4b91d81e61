"""How much each page counts in a topic's profile, where an example counts about 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.profile import Floats

Vectors = tuple[Any, Floats]
"""Pages as sparse rows of words and dense rows of meaning."""

# A page whose words are this like an example's may be that example, found on the web.
_COPY = 0.7
# What all unlabelled pages together count for at most.
_VOTES = 5.0
_MOST_VOTERS = 200
_LEAST_LOG_ODDS = -1.5
# A voter needs this much more than the least log odds for a full vote.
_FULL = 2.0


def alike(pages: Vectors, others: Vectors) -> Floats:
    both = (pages[0] @ others[0].T).toarray() + pages[1] @ others[1].T
    return np.asarray(both / (2 if pages[1].shape[1] else 1), dtype=np.float32)


def balanced(examples: Vectors) -> Floats:
    """Gives the sides of a topic equal weight: an example counts less the more others are as near as its nearest."""
    if len(examples[1]) < 3:
        return np.ones(len(examples[1]), dtype=np.float32)
    near = np.maximum(alike(examples, examples), 0.01) ** 2
    np.fill_diagonal(near, 0)
    shares = 1 / (1 + near.sum(axis=1) / near.max(axis=1))
    return np.asarray(shares / shares.mean(), dtype=np.float32)


def copies(words: Any, examples: Any) -> NDArray[Any]:
    """The places of the examples among the pages; one for each, since pages made from one template are also alike."""
    if not words.shape[0]:
        return np.zeros(0, dtype=int)
    near = (words @ examples.T).toarray()
    return np.asarray(near.argmax(axis=0)[near.max(axis=0) > _COPY])


def votes(log_odds: Floats, pages: Vectors, known: Vectors, known_shares: Floats) -> Floats:
    """The likeliest unlabelled pages widen the profile. They are picked anew at each training, so it cannot drift.

    Each page stands in for the known relevant page nearest to it, so the side that is crawled most cannot take over.
    """
    excess = log_odds - max(float(np.quantile(log_odds, 0.7)), _LEAST_LOG_ODDS)
    voters = np.argsort(-excess, kind="stable")[:_MOST_VOTERS]
    voters = voters[excess[voters] > 0]
    nearest = alike((pages[0][voters], pages[1][voters]), known).argmax(axis=1)
    allowed = (_VOTES * known_shares / known_shares.sum())[nearest]
    wanted = np.bincount(nearest, excess[voters])[nearest]
    shares = np.zeros(len(log_odds), dtype=np.float32)
    shares[voters] = excess[voters] * allowed / np.maximum(wanted, _FULL * allowed)
    return shares
