"""The link model, which says how promising a URL is before it is fetched."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import lsqr

from seekers_classifiers import parameters
from seekers_classifiers.columns import Column, distinct, row_sums, spans, with_room
from seekers_classifiers.embeddings import TokenVectors, unit
from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_evidence import Evidence, EvidenceKind, Ids, links_of
from seekers_classifiers.link_graph import GraphArrays, LinkGraph, texts_of
from seekers_classifiers.link_labels import Correction, correction, most_telling
from seekers_classifiers.link_text import STORED_ROWS, LinkPart
from seekers_classifiers.page_model import PageModel
from seekers_classifiers.parameters import LinkWeights
from seekers_classifiers.profile import Floats
from seekers_classifiers.records import FetchedPage
from seekers_classifiers.serialization import Ragged, unpack_rows
from seekers_classifiers.words import BUCKETS

Fitted = tuple[Evidence, Floats]
"""The result of a refit: the new evidence, and each URL's log odds by it."""

_CANDIDATES = 300
_USUAL_SAMPLE = 1000
_LEAST_LIFT = 0.2


class LinkModel:
    """Scores unfetched URLs by the links that lead to them, and learns from each fetched page.

    It knows URLs by small whole numbers from 1. Only the function that `refit` returns may run in another thread.
    """

    def __init__(self, featuriser: Featuriser, page_model: PageModel) -> None:
        self._vectors = featuriser.vectors
        self._weights = parameters.WITH_EMBEDDING if self._vectors else parameters.WORDS_ONLY
        tokens = self._vectors.squared_lengths if self._vectors else np.zeros(0, dtype=np.float32)
        self._squared_lengths = np.concatenate([np.ones(BUCKETS, dtype=np.float32), tokens])
        self._graph = LinkGraph()
        # An address that redirects and its target are one page, known by the id that had links first.
        self._canonical = Column(np.int32, [0])
        self._visited = np.zeros(0, dtype=bool)
        self._evidence, self._reported = self.refit(page_model, [], [])()

    def add_urls(self, ids: Sequence[int], urls: Sequence[str]) -> None:
        """Introduces new URLs. Each must come here once, before any other use."""
        if len(ids):
            self._graph.add_urls(list(ids), urls)
            self._canonical.extend(np.arange(len(self._canonical), max(ids) + 1))
            self._visited = with_room(self._visited, len(self._canonical))

    def redirect(self, source_id: int, target_id: int) -> None:
        """Makes an address that redirects and its target one page."""
        names = self._canonical.values
        if self._graph.link_counts[names[target_id]] or self._visited[names[target_id]]:
            names[source_id] = names[target_id]
        else:
            names[target_id] = names[source_id]

    def add_pages(self, pages: Sequence[FetchedPage]) -> NDArray[np.int64]:
        """Learns from fetched pages. Returns the ids of the URLs whose score has changed noticeably."""
        new: list[FetchedPage] = []
        for page in pages:
            url = self._canonical.values[page.id]
            if self._visited[url]:
                self._add_visits(new)
                self._add_visits([page], is_second=True)
                new = []
            else:
                self._visited[url] = True
                new.append(page)
        self._add_visits(new)
        graph = self._graph.snapshot()
        parents, groups = self._evidence.update(graph)
        members = (np.array(self._graph.members[group]) for group in groups)
        touched = distinct(np.concatenate([links_of(graph, parents)[0], *members])).astype(np.int64)
        touched = touched[~self._visited[touched]]
        self._reported = with_room(self._reported, len(graph.groups))
        log_odds, before = self._evidence.log_odds(graph, touched), self._reported[touched]
        changed = (np.abs(log_odds - before) > parameters.LEAST_CHANGE) | (before == 0)
        self._reported[touched[changed]] = log_odds[changed]
        return np.asarray(touched[changed])

    def scores(self, ids: ArrayLike) -> NDArray[np.float64]:
        """How promising each of these URLs is, from 0 to 1."""
        graph = self._graph.snapshot()
        self._evidence.update(graph)
        log_odds = self._evidence.log_odds(graph, self._canonical.values[np.asarray(ids, dtype=np.int64)])
        return 0.5 + 0.5 * np.tanh((log_odds.astype(np.float64) - parameters.LINK_MIDPOINT) / parameters.LINK_SPREAD)

    def strongest_evidence(self, ids: Ids) -> list[EvidenceKind | None]:
        """The kind of evidence that lifts each URL most above the usual link, or None if none does by much."""
        graph = self._graph.snapshot()
        self._evidence.update(graph)
        usual = np.arange(0, len(graph.groups), len(graph.groups) // _USUAL_SAMPLE + 1)
        parts = np.array(self._evidence.parts(graph, self._canonical.values[ids]))
        lifts = parts - np.median(self._evidence.parts(graph, usual), axis=1, keepdims=True)
        return [EvidenceKind(lift.argmax() + 1) if lift.max() > _LEAST_LIFT else None for lift in lifts.T]

    def worth_judging(self, ids: Ids, priorities: NDArray[np.float64], count: int) -> NDArray[np.int64]:
        """Picks the queued URLs whose labels would steer the crawl most, the best first."""
        if len(ids) > _CANDIDATES:
            best = priorities >= np.partition(priorities, -_CANDIDATES)[-_CANDIDATES]
            ids, priorities = ids[best], priorities[best]
        ranked = ids[np.argsort(-priorities, kind="stable")[:_CANDIDATES]]
        return np.asarray(ranked[most_telling(self._graph.snapshot(), self._canonical.values[ranked])[:count]])

    def refit(
        self,
        page_model: PageModel,
        page_ids: ArrayLike,
        page_scores: ArrayLike,
        link_labels: Mapping[int, bool] = {},
        llm_labels: Mapping[int, bool] = {},
    ) -> Callable[[], Fitted]:
        """Returns a function that applies a new model, scores and labels to all links. `adopt` takes its result."""
        graph = self._graph.snapshot()
        urls = self._canonical.values[np.asarray(page_ids, dtype=np.int64)]
        scores = np.array(page_scores, dtype=np.float32)
        by_people, by_llm = (
            {int(self._canonical.values[url]): relevant for url, relevant in given.items()}
            for given in (link_labels, llm_labels)
        )

        def fit() -> Fitted:
            labelled = correction(self._vectors, graph, by_people)
            if by_llm:
                labelled += correction(self._vectors, graph, by_llm, by_llm=True)
            return self._fit(page_model, graph, urls, scores, labelled)

        return fit

    def adopt(self, fitted: Fitted) -> None:
        """Switches to the result of a refit, which may change every score."""
        self._evidence, self._reported = fitted
        self._evidence.update(self._graph.snapshot())

    def _fit(
        self, page_model: PageModel, graph: GraphArrays, urls: Ids, scores: Floats, labelled: Correction
    ) -> Fitted:
        by_url = np.full(len(graph.groups), np.nan, dtype=np.float32)
        by_url[urls] = scores
        by_visit = by_url[graph.page_urls]
        by_visit = np.where(np.isnan(by_visit) | np.isnan(graph.page_scores), graph.page_scores, by_visit)
        weights = _text_weights(self._weights, self._vectors, page_model, graph, by_visit, labelled)
        evidence = Evidence(self._weights, weights, by_visit, labelled.parents)
        evidence.update(graph)
        return evidence, evidence.log_odds(graph, np.arange(len(graph.groups)))

    def _add_visits(self, pages: Sequence[FetchedPage], *, is_second: bool = False) -> None:
        if not pages:
            return
        names = self._canonical.values
        urls = names[[page.id for page in pages]]
        targets = names[np.concatenate([np.asarray(page.targets, dtype=np.int64) for page in pages])]
        owners = np.repeat(np.arange(len(pages)), [len(page.targets) for page in pages])
        # Of a page's links, only the first to each known URL other than itself counts.
        places = np.sort(np.unique(owners * len(names) + targets, return_index=True)[1])
        places = places[(targets[places] != urls[owners[places]]) & (targets[places] > 0)]
        scores = [np.nan if page.score is None or is_second else page.score for page in pages]
        if is_second:
            # A second visit brings only its new links.
            places = places[self._graph.link_counts[targets[places]] == 0]
        unknown = np.bincount(owners[targets == 0], minlength=len(pages))
        places = places[self._graph.add_pages(urls, scores, owners[places], targets[places], unknown)]
        rows = _selected(_link_rows(pages), (places[:, None] * STORED_ROWS + np.arange(len(LinkPart))).ravel())
        self._graph.add_texts(targets[places], rows, self._scales(rows))

    def _scales(self, rows: Ragged) -> Floats:
        """The factor that gives each row a length of about 1."""
        squares = row_sums(self._squared_lengths[rows.values], rows.lengths).reshape(-1, len(LinkPart))
        smoothing = np.ones(len(LinkPart), dtype=np.float32)
        smoothing[LinkPart.TOKENS] = parameters.TOKEN_SMOOTHING
        return np.asarray(1 / np.sqrt(squares + smoothing), dtype=np.float32).ravel()


def _link_rows(pages: Sequence[FetchedPage]) -> Ragged:
    """The rows of features of all these pages' links, end to end."""
    counts = [STORED_ROWS * len(page.targets) for page in pages]
    lengths = [page.links[:count] or bytes(count) for page, count in zip(pages, counts, strict=True)]
    values = [page.links[count:] for page, count in zip(pages, counts, strict=True)]
    return unpack_rows(b"".join(lengths + values), sum(counts))


def _selected(rows: Ragged, places: Ids) -> Ragged:
    starts = np.cumsum(rows.lengths) - rows.lengths
    return Ragged(rows.lengths[places], rows.values[spans(starts[places], rows.lengths[places])])


def _text_weights(
    weights: LinkWeights,
    vectors: TokenVectors | None,
    model: PageModel,
    graph: GraphArrays,
    page_scores: Floats,
    labelled: Correction,
) -> Floats:
    """The table of weights for links' words and then their tokens.

    They come from the topic, from the titles of relevant pages, from link labels, and from where such words led.
    """
    table = vectors.table if vectors else np.zeros((0, 0), dtype=np.float32)
    topic, titles = model.log_odds, model.titles
    words = weights.anchor_words * unit(topic.words) + weights.title_words * titles.words + labelled.words
    embedding = weights.anchor_embedding * unit(topic.embedding) + weights.title_embedding * titles.embedding
    embedding += labelled.embedding
    visits = _training_sample(graph, page_scores)
    if len(visits) >= parameters.LEAST_SAMPLES:
        texts, scores = texts_of(graph, graph.page_urls[visits], BUCKETS + len(table)), page_scores[visits]
        used = distinct(texts.indices[texts.indices < BUCKETS])
        words[used] += weights.learnt_words * _ridge(texts[:, used], scores)
        if vectors:
            embedding += weights.learnt_embedding * _ridge(texts[:, BUCKETS:] @ table, scores)
    return np.concatenate([words, table @ embedding])


def _training_sample(graph: GraphArrays, page_scores: Floats) -> NDArray[Any]:
    """A sample from all over the crawl of the visits that a link led to and that gave a score."""
    visits = np.flatnonzero(~np.isnan(page_scores) & (graph.parents[graph.page_urls, 0] > 0))
    visits = visits[graph.parents[graph.page_urls[visits], 0] < visits]
    return np.asarray(visits[:: len(visits) // parameters.MOST_SAMPLES + 1])


def _ridge(rows: Any, values: Floats) -> Floats:
    return np.asarray(lsqr(rows, values - values.mean(), damp=parameters.RIDGE**0.5, iter_lim=12)[0], dtype=np.float32)
