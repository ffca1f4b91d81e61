"""How promising a URL is before it is fetched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seekers_classifiers.columns import Column, distinct, row_sums, spans, with_room
from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_evidence import NOTICEABLE, Evidence, Floats, Ids, Weights, links_of
from seekers_classifiers.link_graph import LinkGraph, Snapshot
from seekers_classifiers.link_learning import context_offset, text_weights
from seekers_classifiers.link_text import Row
from seekers_classifiers.packing import Ragged, unpack_rows
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.records import FetchedPage
from seekers_classifiers.words import BUCKETS

WITH_MEANING = Weights()
WORDS_ONLY = Weights(anchor_words=2.0, title_words=6.0, context=6.0, links=0.5, siblings=3.5, learnt_words=5.0)

# Added to the squared length of a row of tokens, as 1 is to that of a row of words, so that short rows count less.
_TOKEN_SLACK = 50


@dataclass(frozen=True, slots=True)
class Fitted:
    evidence: Evidence
    log_odds: Floats


class LinkModel:
    """URLs are known by small whole numbers from 1. Only what `refit` returns may run in another thread."""

    def __init__(self, featuriser: Featuriser, page_model: PageModel, weights: Weights | None = None) -> None:
        self._vectors = featuriser.vectors
        self._weights = weights or (WITH_MEANING if self._vectors else WORDS_ONLY)
        tokens = self._vectors.squared_lengths if self._vectors else np.zeros(0, dtype=np.float32)
        self._squared_lengths = np.concatenate([np.ones(BUCKETS, dtype=np.float32), tokens])
        self._graph = LinkGraph()
        # An address that redirects and its target are one page, known by the id that had links first.
        self._stands_for = Column(np.int32, [0])
        self._visited = np.zeros(0, dtype=bool)
        fitted = self.refit(page_model, [], [])()
        self._evidence, self._told = fitted.evidence, fitted.log_odds

    def add_urls(self, ids: Sequence[int], urls: Sequence[str]) -> None:
        """Each id comes here once, before any other use."""
        if len(ids):
            self._graph.add_urls(list(ids), urls)
            self._stands_for.extend(np.arange(len(self._stands_for), max(ids) + 1))
            self._visited = with_room(self._visited, len(self._stands_for))

    def redirect(self, source_id: int, target_id: int) -> None:
        names = self._stands_for.values
        if self._graph.link_counts[names[target_id]] or self._visited[names[target_id]]:
            names[source_id] = names[target_id]
        else:
            names[target_id] = names[source_id]

    def add_pages(self, pages: Sequence[FetchedPage]) -> NDArray[np.int64]:
        """Learn from fetched pages. Returns the ids of the URLs whose promise has changed noticeably."""
        for page in pages:
            self._add_page(page)
        graph = self._graph.snapshot()
        parents, groups = self._evidence.catch_up(graph)
        members = (np.array(self._graph.members[group]) for group in groups)
        touched = distinct(np.concatenate([links_of(graph, parents)[0], *members])).astype(np.int64)
        touched = touched[~self._visited[touched]]
        self._told = with_room(self._told, len(graph.groups))
        log_odds = self._evidence.log_odds(graph, touched)
        changed = (np.abs(log_odds - self._told[touched]) > NOTICEABLE) | (self._told[touched] == 0)
        self._told[touched[changed]] = log_odds[changed]
        return np.asarray(touched[changed])

    def scores(self, ids: ArrayLike) -> NDArray[np.float64]:
        """Promise from 0 to 1."""
        graph = self._graph.snapshot()
        self._evidence.catch_up(graph)
        log_odds = self._evidence.log_odds(graph, self._stands_for.values[np.asarray(ids, dtype=np.int64)])
        return 0.5 + 0.5 * np.tanh((log_odds.astype(np.float64) - 3) / 4)

    def refit(self, page_model: PageModel, page_ids: ArrayLike, page_scores: ArrayLike) -> Callable[[], Fitted]:
        """The work of applying a new model and new scores to all links so far. Give its result to `adopt`."""
        graph = self._graph.snapshot()
        urls = self._stands_for.values[np.asarray(page_ids, dtype=np.int64)]
        scores = np.array(page_scores, dtype=np.float32)
        return lambda: self._fit(page_model, graph, urls, scores)

    def adopt(self, fitted: Fitted) -> None:
        """Every promise may have changed after this."""
        self._evidence, self._told = fitted.evidence, fitted.log_odds
        self._evidence.catch_up(self._graph.snapshot())

    def _fit(self, page_model: PageModel, graph: Snapshot, urls: Ids, scores: Floats) -> Fitted:
        by_url = np.full(len(graph.groups), np.nan, dtype=np.float32)
        by_url[urls] = scores
        by_turn = by_url[graph.page_urls]
        by_turn = np.where(np.isnan(by_turn) | np.isnan(graph.page_scores), graph.page_scores, by_turn)
        weights = text_weights(self._weights, self._vectors, page_model, graph, by_turn)
        evidence = Evidence(self._weights, weights, by_turn)
        evidence.catch_up(graph)
        return Fitted(evidence, evidence.log_odds(graph, np.arange(len(graph.groups))))

    def _add_page(self, page: FetchedPage) -> None:
        url = self._stands_for.values[page.id]
        targets = self._stands_for.values[np.array(page.targets, dtype=np.int64)]
        rows = unpack_rows(page.links or bytes(len(Row) * len(targets)), len(Row) * len(targets))
        places = np.sort(np.unique(targets, return_index=True)[1])
        places = places[(targets[places] != url) & (targets[places] > 0)]
        unknown = len(targets) - int(np.count_nonzero(targets))
        score = np.nan if page.score is None else page.score
        if self._visited[url]:
            # A second visit brings only its new links.
            places, score = places[self._graph.link_counts[targets[places]] == 0], np.nan
        self._visited[url] = True
        if len(places) < len(targets):
            rows = _selected(rows, (places[:, None] * len(Row) + np.arange(len(Row))).ravel())
        self._graph.add_page(int(url), score, targets[places], unknown, *self._scaled(rows))

    def _scaled(self, rows: Ragged) -> tuple[Ragged, Floats]:
        """Each row gets about the same length, and the context moves to its own part of the table of weights."""
        squares = row_sums(self._squared_lengths[rows.values], rows.lengths).reshape(-1, len(Row))
        slack = _TOKEN_SLACK if self._vectors else 1
        scales = 1 / np.sqrt(squares + np.array([1, slack, 1, slack], dtype=np.float32))
        in_context = rows.rows % len(Row) == Row.CONTEXT
        return Ragged(rows.lengths, rows.values + in_context * context_offset(self._vectors)), scales.astype(
            np.float32
        ).ravel()


def _selected(rows: Ragged, places: Ids) -> Ragged:
    starts = np.cumsum(rows.lengths) - rows.lengths
    return Ragged(rows.lengths[places], rows.values[spans(starts[places], rows.lengths[places])])
