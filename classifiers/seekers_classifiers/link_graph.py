"""All that the crawl has seen of links. It holds no judgement, so any model can be applied to it anew."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from seekers_classifiers.columns import Column, spans, with_room
from seekers_classifiers.link_text import LinkPart, without_index_page
from seekers_classifiers.serialization import Ragged

TEXTS_KEPT = 3
PARENTS_KEPT = 4

_NAME = re.compile(r"(?<=~).*|\d+")


@dataclass(frozen=True, slots=True)
class GraphArrays:
    """The link graph at one moment, as arrays that another thread may read.

    Fetched pages are numbered in the order of their visits, from 1. Visit 0 stands for no page.
    """

    groups: NDArray[np.int32]
    """The numbers of each URL's host and section."""
    group_count: int
    parents: NDArray[np.int32]
    """The visits of the first pages that link to each URL."""
    page_urls: NDArray[np.int32]
    page_scores: NDArray[np.float32]
    """The score that each page had at its visit, or NaN for a sitemap or a feed."""
    fan_outs: NDArray[np.int32]
    """How many links each page has, with those to unknown targets."""
    link_ends: NDArray[np.int64]
    """Where each page's links end in `targets`."""
    targets: NDArray[np.int32]
    row_urls: NDArray[np.int32]
    """The target of each row of link features. `row_ends` says where the row ends in `row_values`."""
    row_scales: NDArray[np.float32]
    row_ends: NDArray[np.int64]
    row_values: NDArray[np.int32]


class LinkGraph:
    """The URLs, the visits and the links of a crawl, with the texts of the first few links to each URL."""

    def __init__(self) -> None:
        self.members: list[array[int]] = [array("i")]
        self.link_counts = np.zeros(1, dtype=np.int32)
        self._size = 1
        self._group_numbers: dict[str, int] = {}
        self._groups = np.zeros((1, 2), dtype=np.int32)
        self._parents = np.zeros((1, PARENTS_KEPT), dtype=np.int32)
        self._page_urls, self._page_scores = Column(np.int32, [0]), Column(np.float32, [np.nan])
        self._fan_outs = Column(np.int32, [0])
        self._link_ends, self._targets = Column(np.int64, [0]), Column(np.int32)
        self._row_urls, self._row_scales = Column(np.int32), Column(np.float32)
        self._row_ends, self._row_values = Column(np.int64, [0]), Column(np.int32)

    def add_urls(self, ids: Sequence[int], urls: Sequence[str]) -> None:
        self._size = max(self._size, max(ids) + 1)
        self._groups, self._parents = with_room(self._groups, self._size), with_room(self._parents, self._size)
        self.link_counts = with_room(self.link_counts, self._size)
        self._groups[ids] = [
            [self._join(group, url_id) for group in _groups_of(url)] for url_id, url in zip(ids, urls, strict=True)
        ]

    def add_pages(
        self,
        urls: NDArray[Any],
        scores: list[float],
        owners: NDArray[Any],
        targets: NDArray[Any],
        unknown: NDArray[Any],
    ) -> NDArray[np.bool_]:
        """Adds visits with their links, and returns which links are early enough for `add_texts`.

        `owners` has each link's page, in rising order. A page's targets must be distinct. `unknown` counts each page's
        links to URLs that the graph lacks.
        """
        order = np.argsort(targets, kind="stable")
        # How many links to the same target came before each link, in the graph or in this batch.
        earlier = self.link_counts[targets]
        earlier[order] += np.arange(len(order)) - np.searchsorted(targets[order], targets[order])
        np.add.at(self.link_counts, targets, np.int32(1))
        early, counts = earlier < PARENTS_KEPT, np.bincount(owners, minlength=len(urls))
        self._parents[targets[early], earlier[early]] = len(self._page_urls) + owners[early]
        self._page_urls.extend(urls)
        self._page_scores.extend(scores)
        self._fan_outs.extend(counts + unknown)
        self._link_ends.extend(len(self._targets) + np.cumsum(counts))
        self._targets.extend(targets)
        return np.asarray(earlier < TEXTS_KEPT)

    def add_texts(self, targets: NDArray[Any], rows: Ragged, scales: NDArray[Any]) -> None:
        """Adds the features of links to these targets. Each link has one row for each `LinkPart`."""
        self._row_urls.extend(np.repeat(targets, len(LinkPart)))
        self._row_scales.extend(scales)
        self._row_ends.extend(len(self._row_values) + np.cumsum(rows.lengths))
        self._row_values.extend(rows.values)

    def snapshot(self) -> GraphArrays:
        return GraphArrays(
            self._groups[: self._size],
            len(self.members),
            self._parents[: self._size],
            self._page_urls.values,
            self._page_scores.values,
            self._fan_outs.values,
            self._link_ends.values,
            self._targets.values,
            self._row_urls.values,
            self._row_scales.values,
            self._row_ends.values,
            self._row_values.values,
        )

    def _join(self, group: str, url_id: int) -> int:
        number = self._group_numbers.setdefault(group, len(self.members))
        if number == len(self.members):
            self.members.append(array("i"))
        self.members[number].append(url_id)
        return number


def texts_of(graph: GraphArrays, urls: NDArray[Any], width: int) -> Any:
    """The mean features of the links to each URL, as a sparse row."""
    places = np.full(len(graph.groups), -1, dtype=np.int32)
    places[urls] = np.arange(len(urls))
    rows = np.flatnonzero(places[graph.row_urls] >= 0)
    owners, starts = places[graph.row_urls[rows]], graph.row_ends[rows]
    lengths = graph.row_ends[rows + 1] - starts
    shares = (graph.row_scales[rows] * len(LinkPart) / np.bincount(owners)[owners]).astype(np.float32)
    cells = np.repeat(owners, lengths), graph.row_values[spans(starts, lengths)]
    return sparse.csr_array((np.repeat(shares, lengths), cells), shape=(len(urls), width))


def _groups_of(url: str) -> tuple[str, str]:
    """Names a URL's host and its section, which is one depth within one top folder.

    So /news/2024/a and /news/2025/b share a section, and so do /~ada and /~bob.
    """
    host, *path = without_index_page(url.partition("://")[2].partition("?")[0]).split("/")
    top = ""
    if len(path) > 1 or (path and path[0].startswith("~")):
        top = _NAME.sub("", path[0])
    return host, f"{host}/{top}/{len(path)}"
