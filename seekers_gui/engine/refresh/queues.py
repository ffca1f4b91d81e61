"""The queues of a refresh, in which fetched URLs wait again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.records import FetchedPage
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import UrlState
from seekers_gui.engine.queues import Queues
from seekers_gui.engine.results import Reread
from seekers_gui.frontier.revisit_ranking import RevisitRanking
from seekers_gui.store import urls
from seekers_gui.store.database import Database


@dataclass(slots=True)
class Revisit:
    """It is in memory only: after a kill the page is simply still due."""

    url_id: int
    """Of the page, feed or sitemap, wherever that redirects now."""
    attempts: int = 0
    hops: int = 0
    missed: bool = False
    awaiting_probe: Reread | None = None


class RevisitQueues(Queues):
    def __init__(
        self,
        db: Database,
        settings: Settings,
        link_model: LinkModel,
        clock: Callable[[], float],
        gains: Mapping[int, float],
    ) -> None:
        super().__init__(db, settings, link_model, clock)
        self.revisits = {url_id: Revisit(url_id) for url_id in gains}
        """By the URL to ask next."""
        self._gains = dict(gains)
        self.ranking = RevisitRanking(self.frontier, self.ranking.knowledge, self._gain_in)

    def load(self, terms: Sequence[str]) -> None:
        self._load_hosts()
        self.review_all()

    def use_terms(self, terms: Sequence[str]) -> None:
        """Terms place only the links of a crawl."""

    def learn(self, pages: Sequence[FetchedPage]) -> None:
        """The link model learns of the new links when the next crawl replays the visits."""

    def known(self, url_id: int) -> KnownUrl:
        return self._as_waiting(urls.get(self._db, url_id))

    def review(self, batch: Iterable[KnownUrl]) -> None:
        super().review(map(self._as_waiting, batch))
        self.shelved = 0

    def review_all(self) -> None:
        self.know_new_urls()
        self.recall(self.revisits)
        self.review(urls.get_many(self._db, self.revisits))

    def hand_on(self, url_id: int, target_id: int) -> None:
        self.revisits[target_id] = self.revisits.pop(url_id)
        self._gains[target_id] = self._gains.pop(url_id)

    def finish(self, url_id: int) -> None:
        del self.revisits[url_id], self._gains[url_id]

    def _gain_in(self, slot: int) -> float | None:
        return self._gains.get(self.slots.id_in(slot))

    def _as_waiting(self, known: KnownUrl) -> KnownUrl:
        """As if pinned: a page of the corpus is past scope, traps and budgets, but not past blocks and robots.txt."""
        revisit = self.revisits.get(known.id)
        if revisit is None:
            return known
        return known._replace(state=UrlState.QUEUED, rule="", pinned=True, attempts=revisit.attempts)
