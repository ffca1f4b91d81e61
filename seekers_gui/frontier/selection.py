"""Turns scores into places in the two queues, and says when waiting beats fetching."""

import functools
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from seekers_gui.core.reasons import Reason
from seekers_gui.frontier.slots import Scores

# A priority is its queue's floor plus a score from 0 to 1.
KEY_QUEUE = 2.0
SEEDS = 4.0
_FRONT = 6.0

_KEY_QUANTILE = 0.98
_KEY_LEAST_SCORE = 0.4
_POOR_SCORE = 0.15
_SHARE_OF_AWAITED = 0.5
_SETBACK = 0.25
_DOUBT = 0.05
_LEAST_APPROVED_SCORE = 0.9


class Mark(IntFlag):
    """A fact about a URL, apart from its score, that can move it in the queues."""

    SEED = 1
    LATER = 2
    """A seed of a long list whose turn has not come."""
    PINNED = 4
    REDIRECT = 8
    SITEMAP = 16
    ANCHOR_TERM = 32
    TITLE_TERM = 64
    RETRY = 128
    DEMOTED = 256
    DOUBTED = 512
    """One of its templates has lately given nothing."""
    DOUBTED_TWICE = 1024
    EXCLUDED_TERM = 2048
    JUDGED_RELEVANT = 4096
    JUDGED_IRRELEVANT = 8192
    LLM_RELEVANT = 16384
    LLM_IRRELEVANT = 32768


Marks = NDArray[np.uint16]

_REASONS = {
    Mark.PINNED: Reason.PINNED,
    Mark.RETRY: Reason.RETRY,
    Mark.REDIRECT: Reason.REDIRECT,
    Mark.LATER: Reason.LATER_SEED,
    Mark.SEED: Reason.SEED,
    Mark.SITEMAP: Reason.SITEMAP,
    Mark.JUDGED_RELEVANT: Reason.JUDGED_RELEVANT,
    Mark.JUDGED_IRRELEVANT: Reason.JUDGED_IRRELEVANT,
    Mark.DEMOTED: Reason.DEMOTED,
}
_LEARNED_REASONS = {
    Mark.DOUBTED: Reason.DOUBTED,
    Mark.EXCLUDED_TERM: Reason.EXCLUDED_TERM,
    Mark.LLM_RELEVANT: Reason.LLM_RELEVANT,
    Mark.LLM_IRRELEVANT: Reason.LLM_IRRELEVANT,
}
_KEY_REASONS = {Mark.ANCHOR_TERM: Reason.ANCHOR_TERM, Mark.TITLE_TERM: Reason.TITLE_TERM}


def key_threshold(scores: Scores) -> float:
    """The score above which the link model confirms a topic term, given the scores of all queued URLs.

    The best of a poor lot is no strong hit, so it is never below a fixed score.
    """
    return max(float(np.quantile(scores, _KEY_QUANTILE)) if len(scores) else 0.0, _KEY_LEAST_SCORE)


def priorities(strategy: str, scores: Scores, marks: Marks, threshold: float) -> Scores:
    """Gives each URL its priority, which says both in which queue it stands and where."""

    def has(mark: Mark) -> NDArray[np.bool_]:
        return (marks & mark.value) > 0

    key = has(Mark.SITEMAP)
    if strategy == "learned":
        is_strong_hit = has(Mark.ANCHOR_TERM | Mark.TITLE_TERM) & (scores >= threshold)
        is_approved = has(Mark.LLM_RELEVANT) & ~has(Mark.DOUBTED | Mark.EXCLUDED_TERM)
        key |= is_approved | is_strong_hit & ~has(Mark.DOUBTED | Mark.EXCLUDED_TERM | Mark.LLM_IRRELEVANT)
        scores = np.where(is_approved, _LEAST_APPROVED_SCORE + (1 - _LEAST_APPROVED_SCORE) * scores, scores)
        scores = scores * np.where(has(Mark.EXCLUDED_TERM), _SETBACK, 1)
        scores = scores * np.select([has(Mark.DOUBTED_TWICE), has(Mark.DOUBTED)], [_DOUBT**2, _DOUBT], 1)
    elif strategy == "webeater":
        key |= has(Mark.TITLE_TERM)
    # The first that applies holds. A link that is labelled irrelevant stays queued, since the label may be wrong.
    places = (
        (has(Mark.RETRY), _SETBACK * scores),
        (has(Mark.PINNED | Mark.REDIRECT), _FRONT + scores),
        (has(Mark.LATER), 0.0),
        (has(Mark.SEED), SEEDS + 1),
        (has(Mark.JUDGED_RELEVANT), KEY_QUEUE + 1),
        (has(Mark.JUDGED_IRRELEVANT | Mark.DEMOTED), _SETBACK * scores),
        (key, KEY_QUEUE + scores),
    )
    for applies, priority in reversed(places):
        scores = np.where(applies, priority, scores)
    return scores


def score_of(priority: float) -> float:
    """The score within a priority, without its queue's floor."""
    return priority % KEY_QUEUE


def least_worth_awaiting(priority: float) -> float:
    """The score that another URL must exceed to be worth waiting for, while one of this priority is ready."""
    return priority / _SHARE_OF_AWAITED


def reason(strategy: str, priority: float, marks: int) -> Reason | None:
    """Why a URL has its place. It returns None if the link model's score alone decides."""
    return _reason(strategy, priority >= KEY_QUEUE, priority < _POOR_SCORE, marks)


@functools.cache
def _reason(strategy: str, is_key: bool, is_poor: bool, marks: int) -> Reason | None:
    reasons = dict(_REASONS)
    if strategy == "learned":
        reasons |= _LEARNED_REASONS
    if is_key:
        reasons |= _KEY_REASONS
    for mark, reason in reasons.items():
        if marks & mark:
            return reason
    if strategy != "learned":
        return Reason.STRATEGY
    return Reason.NOTHING if is_poor else None
