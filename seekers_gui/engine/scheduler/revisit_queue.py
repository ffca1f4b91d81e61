"""The queue of a refresh, in which fetched URLs wait again. New links wait in the store for the next crawl."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from seekers_classifiers.page_model import PageModel
from seekers_gui.core.reasons import Reason
from seekers_gui.core.records import KnownUrl, Topic
from seekers_gui.core.states import UrlState
from seekers_gui.engine.messages import Purpose, Request, Stored
from seekers_gui.engine.revisits import Revisit
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.frontier import selection
from seekers_gui.frontier.backlog import NOT_QUEUED
from seekers_gui.frontier.frontier import Frontier
from seekers_gui.frontier.slots import Ids, Slots, as_ids
from seekers_gui.net import caching
from seekers_gui.store import history, pages
from seekers_gui.store.crawl import links, urls
from seekers_gui.store.database import Database


class RevisitQueue:
    """The URL queue of a refresh."""

    spilled = 0

    def __init__(
        self,
        frontier: Frontier,
        url_filter: UrlFilter,
        under_way: Container[int],
        *,
        db: Database,
        revisits: dict[int, Revisit],
    ) -> None:
        self.slots = Slots()
        self._frontier, self._filter, self._under_way = frontier, url_filter, under_way
        self._db, self._revisits = db, revisits
        self._by_host = defaultdict[str, list[int]](list)
        self.review_all()

    def known(self, url_id: int) -> KnownUrl:
        return self._as_waiting(urls.get(self._db, url_id))

    def request_for(self, known: KnownUrl) -> Request:
        revisit = self._revisits[known.id]
        page, anchors = pages.get(self._db, revisit.url_id), links.incoming_anchors(self._db, known.id)
        if "#" in known.url or (page and pages.is_rendered(self._db, page)):
            # The same shell may show another text.
            return Request(Purpose.PAGE, known.url, known, any_type=True, anchors=anchors, was_rendered=True)
        if revisit.needs_whole_reply:
            return Request(Purpose.PAGE, known.url, known, any_type=True, anchors=anchors)
        head, sha256 = history.last_good_reply(self._db, revisit.url_id)
        headers = caching.conditions(head)
        return Request(
            Purpose.PAGE, known.url, known, any_type=True, headers=headers, anchors=anchors, stored_hash=sha256
        )

    def put_back(self, url_id: int) -> None:
        self.review([url_id])

    def update(self, batch: Sequence[Stored]) -> None:
        for stored in batch:
            if stored.has_arrived:
                del self._revisits[stored.known.id]
        self.review([url_id for stored in batch for url_id in stored.refilter.url_ids])

    def review(self, ids: Iterable[int]) -> None:
        waiting = [
            self._as_waiting(known)
            for known in urls.get_many(self._db, ids)
            if known.id in self._revisits and known.id not in self._under_way
        ]
        if new := [known for known in waiting if not self.slots.of(known.id)]:
            self._frontier.know(self.slots.add([known.id for known in new]), (known.host for known in new))
            for known in new:
                self._by_host[known.host].append(known.id)
        self._frontier.put(
            self.slots.of_all([known.id for known in waiting]), np.array([*map(self._priority, waiting)])
        )

    def review_all(self) -> None:
        self.review(self._revisits)

    def review_host(self, name: str, *, on_disk: bool = True) -> None:
        self.review(self._by_host[name])

    async def rerank(self, model: PageModel | None, topic: Topic | None, *, rescore: bool) -> None:
        """The order was fixed by the plan."""

    def reasons(self, slots: Ids) -> list[Reason]:
        return [Reason.REVISIT] * len(slots)

    def worth_judging(self, count: int) -> Ids:
        return as_ids([])

    def best_links(self, count: int, skip: Iterable[int]) -> Ids:
        return as_ids([])

    def sure(self) -> Ids:
        return self._frontier.queued()

    def advise(self, llm_labels: Mapping[int, bool]) -> None:
        """A refresh follows no links."""

    def maintain(self, cap: int, *, stalled: bool) -> bool:
        return False

    def save(self) -> None:
        """What was not revisited is simply still due."""

    def _priority(self, known: KnownUrl) -> float:
        """A revisit's priority.

        It is as high as a seed's, for which no slot stays idle: every planned revisit will be made anyway.
        """
        return NOT_QUEUED if self._filter.refusal(known) else selection.SEEDS + self._revisits[known.id].gain

    def _as_waiting(self, known: KnownUrl) -> KnownUrl:
        """Makes a fetched URL look queued and pinned.

        A page of the corpus is past scope, traps and budgets, but not past blocks and robots.txt.
        """
        return known._replace(state=UrlState.QUEUED, cause="", pinned=True, attempts=self._revisits[known.id].attempts)
