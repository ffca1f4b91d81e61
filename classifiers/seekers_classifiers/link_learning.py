"""Weights for the words of links: from the topic at first, and then from where such words have led."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from seekers_classifiers.columns import distinct, spans
from seekers_classifiers.link_evidence import Floats, Weights
from seekers_classifiers.link_graph import Snapshot
from seekers_classifiers.link_text import FOLDER_PAGE, Row
from seekers_classifiers.meaning import TokenVectors, unit
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.words import BUCKETS

_FEWEST_LESSONS = 6
_MOST_LESSONS = 8000
_RIDGE = 2.0


def context_offset(vectors: TokenVectors | None) -> int:
    """The table of weights has buckets and tokens, and then both again for a link's context."""
    return BUCKETS + (len(vectors.table) if vectors else 0)


def text_weights(
    weights: Weights, vectors: TokenVectors | None, model: PageModel, graph: Snapshot, page_scores: Floats
) -> Floats:
    topic_words = unit(model.log_odds.words)
    words = weights.title_words * model.titles.words + weights.anchor_words * topic_words
    words[FOLDER_PAGE] += weights.folder_page
    topic = unit(model.log_odds.meaning)
    meaning = weights.anchor_meaning * topic + weights.title_meaning * model.titles.meaning
    turns = _lessons(graph, page_scores)
    if len(turns) >= _FEWEST_LESSONS:
        texts, scores = _texts_of(graph, graph.page_urls[turns], context_offset(vectors)), page_scores[turns]
        worth = weights.learnt_words * scores + weights.learnt_hubs * _hub_values(graph, page_scores)[turns]
        used = distinct(texts.indices[texts.indices < BUCKETS])
        words[used] += _ridge(texts[:, used], worth)
        if vectors:
            meaning += weights.learnt_meaning * _ridge(texts[:, BUCKETS:] @ vectors.table, scores)
    if not vectors:
        return np.concatenate([words, weights.context * topic_words])
    context = vectors.table @ (weights.context * topic)
    return np.concatenate([words, vectors.table @ meaning, np.zeros_like(words), context])


def _lessons(graph: Snapshot, page_scores: Floats) -> NDArray[Any]:
    """Turns of scored pages that a link led to, spread over the whole crawl."""
    turns = np.flatnonzero(~np.isnan(page_scores) & (graph.parents[graph.page_urls, 0] > 0))
    turns = turns[graph.parents[graph.page_urls[turns], 0] < turns]
    return np.asarray(turns[:: len(turns) // _MOST_LESSONS + 1])


def _hub_values(graph: Snapshot, page_scores: Floats) -> Floats:
    """By turn, how much the crawl has gained from the URLs that a page was the first to show it."""
    finders = graph.parents[graph.page_urls, 0]
    found = finders < np.arange(len(finders))
    return np.log1p(np.bincount(finders[found], np.nan_to_num(page_scores[found]), len(finders)), dtype=np.float32)


def _texts_of(graph: Snapshot, urls: NDArray[Any], width: int) -> Any:
    """For each URL, the mean of its links' rows, without their contexts."""
    places = np.full(len(graph.groups), -1, dtype=np.int32)
    places[urls] = np.arange(len(urls))
    rows = np.flatnonzero(places[graph.row_urls] >= 0)
    rows = rows[rows % len(Row) != Row.CONTEXT]
    owners, starts = places[graph.row_urls[rows]], graph.row_ends[rows]
    lengths = graph.row_ends[rows + 1] - starts
    shares = (graph.row_scales[rows] * (len(Row) - 1) / np.bincount(owners)[owners]).astype(np.float32)
    cells = np.repeat(owners, lengths), graph.row_values[spans(starts, lengths)]
    return sparse.csr_array((np.repeat(shares, lengths), cells), shape=(len(urls), width))


def _ridge(rows: Any, values: Floats) -> Floats:
    return np.asarray(lsqr(rows, values - values.mean(), damp=_RIDGE**0.5, iter_lim=12)[0], dtype=np.float32)
