"""The strategies: each gives URLs a score from 0 to 1, and equal scores go in the order of finding."""

from collections.abc import Callable, Sequence

import numpy as np

from seekers_classifiers.columns import distinct, with_room
from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.records import FetchedPage
from seekers_gui.core.corpus.pagerank import DAMPING, pagerank
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import host_of, path_of
from seekers_gui.frontier.scope import within
from seekers_gui.frontier.selection import Mark, Marks
from seekers_gui.frontier.slots import Ids, Scores

_SOURCES_OF_A_HUB = 2.0
_OUTSIDE_PREFERRED = 0.75


class Knowledge:
    """What the crawl has seen of each URL, from which any strategy can score it. Its arrays are indexed by id.

    Without `teaches_link_model` it is much quicker, but serves only the strategies other than `learned`.
    """

    def __init__(
        self, link_model: LinkModel, preferred_domains: Sequence[str], *, teaches_link_model: bool = True
    ) -> None:
        self.link_model = link_model
        self._teaches_link_model = teaches_link_model
        self.marks: Marks = np.zeros(0, np.uint16)
        self.backlinks = np.zeros(0, np.float32)
        self.best_source = np.zeros(0, np.float32)
        self.all_sources = np.zeros(0, np.float32)
        """The summed scores of the pages that link to each URL."""
        self.most_siblings = np.zeros(0, np.float32)
        self.rank = np.zeros(0, np.float32)
        self.location = np.zeros(0, np.float32)
        self._preferred = preferred_domains
        self._links: list[tuple[int, Ids]] = []
        self._size = 0

    def add_urls(self, batch: Sequence[KnownUrl]) -> None:
        ids = [known.id for known in batch]
        self._size = max(self._size, max(ids) + 1)
        for name in ("marks", "backlinks", "best_source", "all_sources", "most_siblings", "rank", "location"):
            setattr(self, name, with_room(getattr(self, name), self._size))
        self.rank[ids] = 1 - DAMPING
        self.location[ids] = [self._location(known.url) for known in batch]
        if self._teaches_link_model:
            self.link_model.add_urls(ids, [known.url for known in batch])

    def add_pages(self, pages: Sequence[FetchedPage]) -> Ids:
        """Takes in fetched pages and their links, and returns the URLs whose scores may have changed."""
        changed = [np.asarray(self.link_model.add_pages(pages) if self._teaches_link_model else (), np.int64)]
        for page in pages:
            targets = distinct(np.asarray(page.targets, np.int64))
            targets, fan_out = targets[targets > 0], len(page.targets)
            if len(targets):
                self.backlinks[targets] += 1
                self.best_source[targets] = np.maximum(self.best_source[targets], page.score or 0)
                self.all_sources[targets] += page.score or 0
                self.most_siblings[targets] = np.maximum(self.most_siblings[targets], fan_out)
                self.rank[targets] += DAMPING * self.rank[page.id] / fan_out
                self._links.append((page.id, targets))
                changed.append(targets)
        return distinct(np.concatenate(changed))

    def redirect(self, source_id: int, target_id: int) -> None:
        if self._teaches_link_model:
            self.link_model.redirect(source_id, target_id)
        for values in (self.backlinks, self.best_source, self.all_sources, self.most_siblings, self.rank):
            values[target_id] = max(values[target_id], values[source_id])

    def settling_pagerank(self) -> Callable[[], Scores]:
        """Returns a function that works out PageRank anew, in any thread. Copy its result to the start of `rank`.

        Until that is done again, a fetched page only passes on the rank that it has at its fetch.
        """
        links, size = list(self._links), self._size

        def settle() -> Scores:
            if not links:
                return np.zeros(0)
            sources = np.repeat([source for source, _ in links], [len(targets) for _, targets in links])
            rank = pagerank(sources, np.concatenate([targets for _, targets in links]), size)
            return np.asarray(rank * (1 - DAMPING) / rank.min())

        return settle

    def preference(self, ids: Ids) -> Scores:
        """A factor for each URL's score, which is below 1 outside the preferred domains if there are any."""
        if not self._preferred:
            return np.ones(len(ids))
        # Only a preferred domain takes a URL's location above a half.
        return np.where(self.location[ids] > 0.5, 1.0, _OUTSIDE_PREFERRED)

    def _location(self, url: str) -> float:
        preferred = bool(self._preferred and within(host_of(url), self._preferred))
        return 0.5 * preferred + 0.5 / path_of(url).count("/")


Ordering = Callable[[Knowledge, Ids], Scores]


def _learned(seen: Knowledge, ids: Ids) -> Scores:
    """Scores a URL by the link model.

    One that a language model has rejected may still lead to the topic, the likelier the more good pages link to it.
    """
    is_rejected = (seen.marks[ids] & Mark.LLM_IRRELEVANT.value) > 0
    as_a_hub = np.sqrt(_squashed(seen.all_sources[ids].astype(float) / _SOURCES_OF_A_HUB))
    setback = np.where(is_rejected, as_a_hub, 1)
    return np.asarray(seen.link_model.scores(ids) * seen.preference(ids) * setback, float)


def _first_come(seen: Knowledge, ids: Ids) -> Scores:
    return np.full(len(ids), 0.5)


def _random(seen: Knowledge, ids: Ids) -> Scores:
    """Scores a URL by a hash of its id, so that it keeps its score."""
    mixed = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9) / 2.0**64)


def _similarity(seen: Knowledge, ids: Ids) -> Scores:
    """Scores a URL by a topic term in its anchors, and by the best page that links to it."""
    return np.add((seen.marks[ids] & Mark.ANCHOR_TERM.value) > 0, seen.best_source[ids], dtype=np.float64) / 2


def _backlinks(seen: Knowledge, ids: Ids) -> Scores:
    return _squashed(seen.backlinks[ids].astype(float))


def _pagerank(seen: Knowledge, ids: Ids) -> Scores:
    return _squashed(seen.rank[ids].astype(float))


def _forward_links(seen: Knowledge, ids: Ids) -> Scores:
    """Scores a URL by the number of links on its source, since its own are unknown until it is fetched."""
    return _squashed(seen.most_siblings[ids].astype(float) / 100)


def _location(seen: Knowledge, ids: Ids) -> Scores:
    return seen.location[ids].astype(float)


def _squashed(values: Scores) -> Scores:
    return values / (1 + values)


ORDERINGS: dict[str, Ordering] = {
    "learned": _learned,
    "webeater": _first_come,
    "bfs": _first_come,
    "random": _random,
    "similarity": _similarity,
    "backlinks": _backlinks,
    "pagerank": _pagerank,
    "forward-links": _forward_links,
    "location": _location,
}
