"""The evidence for each URL under one model, kept up to date as the graph grows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.columns import distinct, row_sums, spans, with_room
from seekers_classifiers.link_graph import TEXTS_KEPT, Snapshot

Ids = NDArray[Any]
Floats = NDArray[np.float32]

# Changes of less than this, in log odds, wait for the next refit.
NOTICEABLE = 0.1
_PAGES_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class Weights:
    """What each kind of evidence adds to a URL's log odds."""

    anchor_meaning: float = 3.0
    anchor_words: float = 0.0
    context: float = 1.1
    title_meaning: float = 4.0
    title_words: float = 3.0
    learnt_meaning: float = 8.0
    learnt_words: float = 2.3
    learnt_hubs: float = 3.5
    folder_page: float = 1.2
    links: float = 0.35
    parent: float = 0.8
    crowding: float = 0.45
    hub: float = 0.6
    siblings: float = 2.6
    host: float = 0.5
    section: float = 1.0
    novelty: float = 0.7
    fatigue: float = 0.2


class Evidence:
    def __init__(self, weights: Weights, text_weights: Floats, page_scores: Floats) -> None:
        """`page_scores`, by turn, overrule those that the pages came with."""
        self.text_weights = text_weights
        self._weights = weights
        self._rescored = page_scores
        known = page_scores[~np.isnan(page_scores)]
        self._usual = float((known.sum() + 0.3) / (len(known) + 1))
        self._turns, self._rows = 1, 0
        # By URL: the sums over its links, and its own score and 1 once it is fetched.
        self._links, self._text, self._from_parents, self._from_siblings, self._score, self._fetched = np.zeros(
            (6, 0), dtype=np.float32
        )
        # By turn: the page's score, the sum and number of its fetched targets' scores, and what it has passed on.
        self._own, self._gain, self._tried, self._passed, self._passed_yield = np.zeros((5, 0), dtype=np.float32)
        self._group_gain, self._group_tried, self._group_term = np.zeros((3, 0), dtype=np.float32)

    def log_odds(self, graph: Snapshot, urls: Ids) -> Floats:
        links = np.maximum(self._links[urls], 1)
        return np.asarray(
            self._text[urls] / np.minimum(links, TEXTS_KEPT)
            + self._from_parents[urls] / links
            + self._from_siblings[urls] / np.sqrt(links)
            + self._weights.links * np.log(links)
            + self._group_term[graph.groups[urls]].sum(axis=1)
        )

    def catch_up(self, graph: Snapshot) -> tuple[Ids, Ids]:
        """Take in what is new in the graph. Returns the pages that passed on news to their targets, and the groups."""
        self._make_room(graph)
        turns = np.arange(self._turns, len(graph.page_urls))
        if not len(turns):
            return turns, turns
        self._read_texts(graph)
        urls = self._note_scores(graph, turns)
        parents = self._tell_parents(graph, urls)
        for start in range(0, len(turns), _PAGES_AT_ONCE):
            self._count_targets(graph, turns[start : start + _PAGES_AT_ONCE])
        passing = self._pass_on(graph, np.concatenate([parents, turns]))
        self._turns = len(graph.page_urls)
        return passing, self._tell_groups(graph, urls)

    def _make_room(self, graph: Snapshot) -> None:
        for size, names in (
            (len(graph.groups), ("_links", "_text", "_from_parents", "_from_siblings", "_score", "_fetched")),
            (len(graph.page_urls), ("_own", "_gain", "_tried", "_passed", "_passed_yield")),
            (graph.group_count, ("_group_gain", "_group_tried", "_group_term")),
        ):
            for name in names:
                setattr(self, name, with_room(getattr(self, name), size))

    def _read_texts(self, graph: Snapshot) -> None:
        for start in range(self._rows, len(graph.row_urls), 100 * _PAGES_AT_ONCE):
            rows = slice(start, start + 100 * _PAGES_AT_ONCE)
            ends = graph.row_ends[rows.start : rows.stop + 1]
            sums = row_sums(self.text_weights[graph.row_values[ends[0] : ends[-1]]], np.diff(ends))
            np.add.at(self._text, graph.row_urls[rows], sums * graph.row_scales[rows])
        self._rows = len(graph.row_urls)

    def _note_scores(self, graph: Snapshot, turns: Ids) -> Ids:
        scores = np.concatenate([self._rescored[turns[0] :], graph.page_scores[max(turns[0], len(self._rescored)) :]])
        judged = ~np.isnan(scores)
        self._own[turns] = np.where(judged, scores, self._usual)
        urls: Ids = graph.page_urls[turns[judged]]
        self._score[urls], self._fetched[urls] = scores[judged], 1
        return urls

    def _tell_parents(self, graph: Snapshot, urls: Ids) -> Ids:
        parents = graph.parents[urls]
        earlier = (parents > 0) & (parents < self._turns)
        np.add.at(self._gain, parents[earlier], np.repeat(self._score[urls], earlier.sum(axis=1)))
        np.add.at(self._tried, parents[earlier], np.float32(1))
        return distinct(parents[earlier])

    def _count_targets(self, graph: Snapshot, turns: Ids) -> None:
        targets, counts = links_of(graph, turns)
        np.add.at(self._links, targets, np.float32(1))
        self._gain[turns] = row_sums(self._score[targets], counts)
        self._tried[turns] = row_sums(self._fetched[targets], counts)

    def _pass_on(self, graph: Snapshot, turns: Ids) -> Ids:
        weights, gain = self._weights, self._gain[turns]
        standing = (
            weights.parent * self._own[turns]
            + weights.hub * np.log(gain + 0.3)
            - weights.crowding * np.log(np.clip(graph.fan_outs[turns], 1, 300), dtype=np.float32)
        )
        fruit = weights.siblings * ((gain + 2 * self._usual) / (self._tried[turns] + 2) - self._usual)
        changes = standing - self._passed[turns], fruit - self._passed_yield[turns]
        due = np.flatnonzero((np.abs(changes[0]) + np.abs(changes[1]) > NOTICEABLE) | (turns >= self._turns))
        for start in range(0, len(due), _PAGES_AT_ONCE):
            part = due[start : start + _PAGES_AT_ONCE]
            targets, counts = links_of(graph, turns[part])
            np.add.at(self._from_parents, targets, np.repeat(changes[0][part], counts))
            np.add.at(self._from_siblings, targets, np.repeat(changes[1][part], counts))
        self._passed[turns[due]], self._passed_yield[turns[due]] = standing[due], fruit[due]
        return turns[due]

    def _tell_groups(self, graph: Snapshot, urls: Ids) -> Ids:
        """Hosts and sections count by their yield. A section's novelty soon wears off, and a host tires slowly."""
        weights, changed = self._weights, []
        for groups, is_host in ((graph.groups[urls, 0], True), (graph.groups[urls, 1], False)):
            np.add.at(self._group_gain, groups, self._score[urls] - self._usual)
            np.add.at(self._group_tried, groups, np.float32(1))
            groups = distinct(groups)
            tried = self._group_tried[groups]
            fruit = self._group_gain[groups] / (tried + 3)
            if is_host:
                term = weights.host * fruit - weights.fatigue * np.log1p(tried / 50)
            else:
                term = weights.section * fruit + weights.novelty * (1 / np.sqrt(tried + 1) - 1)
            due = (np.abs(term - self._group_term[groups]) > NOTICEABLE) | (self._turns == 1)
            self._group_term[groups[due]] = term[due]
            changed.append(groups[due])
        return np.concatenate(changed)


def links_of(graph: Snapshot, turns: Ids) -> tuple[Ids, Ids]:
    """The pages' targets end to end, and how many each page has."""
    starts = graph.link_ends[turns - 1]
    counts = graph.link_ends[turns] - starts
    return graph.targets[spans(starts, counts)], counts
