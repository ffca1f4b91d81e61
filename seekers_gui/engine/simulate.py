"""The simulator: it crawls a recording with the real queues and with models that learn, on a virtual clock.

`seekers compare` runs it on a project's own pages, and `benchmarks/relevance` on labelled webs.
"""

import functools
import heapq
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from seekers_classifiers import schedule
from seekers_classifiers.features import Featuriser
from seekers_classifiers.link_model import LinkModel
from seekers_classifiers.page_training import train_page_model
from seekers_classifiers.records import FetchedPage, TrainingSet
from seekers_classifiers.terms import term_matcher
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import UrlState
from seekers_gui.core.urls import authority_of, host_of, site_of
from seekers_gui.engine.learning.embedding import EmbeddingModel
from seekers_gui.engine.learning.training import UNLABELLED_SAMPLE
from seekers_gui.frontier.assignment import worker_for
from seekers_gui.frontier.frontier import Frontier, Lease
from seekers_gui.frontier.orderings import Knowledge
from seekers_gui.frontier.politeness import Health
from seekers_gui.frontier.ranking import Ranking
from seekers_gui.frontier.selection import Mark
from seekers_gui.store.learning.recording import RecordedPage, RecordedVisit, Recording

_LEAST_SECONDS = 0.005
_MOMENT = 0.1
_REMEMBERED_ANCHORS = 20_000


@dataclass(slots=True)
class Trace:
    """The course of a simulated crawl, with one entry in each list for each visit that counts."""

    visited: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    flushed: list[int | None] = field(default_factory=list)
    """The page that had to leave the buffer at that visit, if any."""


def replay(
    recording: Recording, topic: TrainingSet, embedding: EmbeddingModel, settings: Settings, buffer_size: int
) -> Trace:
    """Crawls the whole recording. `topic` is what is known before the first fetch."""
    crawler = Crawler(recording, topic, embedding.featuriser, settings, buffer_size)
    crawler.start()
    crawler.crawl()
    return crawler.trace


class Crawler:
    """A simulated crawl of a recording, which can be stopped, taught and continued.

    Its public methods know a URL by its id in the recording. The queues know it by a number that is given in the order
    of finding, since the ids would give away the order of the recorded crawl.
    """

    def __init__(
        self, recording: Recording, topic: TrainingSet, featuriser: Featuriser, settings: Settings, buffer_size: int = 0
    ) -> None:
        self.topic = topic
        self.model = train_page_model(featuriser, topic)
        self.trace = Trace()
        self.now = 0.0
        self._recording, self._featuriser, self._settings = recording, featuriser, settings
        self._has_term = functools.lru_cache(_REMEMBERED_ANCHORS)(term_matcher(topic.terms))
        self._links = LinkModel(featuriser, self.model)
        self._link_labels: dict[int, bool] = {}
        self._frontier = Frontier(settings)
        self._learns = settings.strategy == "learned"
        knowledge = Knowledge(self._links, settings.preferred_domains, teaches_link_model=self._learns)
        self._ranking = Ranking(self._frontier, knowledge)
        self._numbers: dict[int, int] = {}
        self._ids = [0]
        self._depths = [0]
        self._pages: dict[int, RecordedPage] = {}
        self._originals: dict[int, int] = {}
        self._trained_at = 0
        self._buffer_size = buffer_size
        self._buffer: list[tuple[float, int]] = []
        self._flights: list[tuple[float, int, Lease]] = []

    def start(self) -> None:
        """Queues the seeds."""
        self._queue(self._number(self._recording.seeds, depth=0))
        self._ranking.rerank()

    def crawl(self, most_visits: float = math.inf) -> None:
        """Goes on until the trace has so many visits, or nothing is left to fetch."""
        while len(self.trace.visited) < most_visits and self.has_work():
            self.step(most_visits)

    def has_work(self) -> bool:
        return bool(self._flights) or self._frontier.has_ready_host() or self._frontier.next_wake() < math.inf

    def step(self, most_visits: float = math.inf) -> None:
        """Sends the requests that may go now, and moves the clock on to the next answer or the next free host."""
        self._dispatch(most_visits - len(self.trace.visited))
        self.now = self._next_event()
        self._frontier.politeness.begin_day(self.now)
        while self._flights and self._flights[0][0] <= self.now:
            self._collect(heapq.heappop(self._flights)[2])
        if schedule.retrain_due(self._trained_at, len(self._pages)):
            self.retrain()

    def retrain(self) -> None:
        """Trains both models on the fetched pages, with the labels that these have now, and ranks the queues again."""
        self._trained_at = len(self._pages)
        self.model = train_page_model(self._featuriser, self.training_set())
        scores = self.model.score([page.features for page in self._pages.values()]).tolist()
        worths = {number: self._worth(number, score) for number, score in zip(self._pages, scores, strict=True)}
        self._buffer = sorted(self._buffer_entry(number, worths[number]) for _, number in self._buffer)
        if self._learns:
            fit = self._links.refit(self.model, list(worths), list(worths.values()), self._link_labels)
            self._links.adopt(fit())
        self._ranking.rerank()

    def training_set(self) -> TrainingSet:
        """The topic, together with the pages that have been fetched so far."""
        labelled = [(page.features, page.label) for page in self._pages.values() if page.label is not None]
        originals = (self._pages[number] for number in self._originals.values())
        unlabelled = [page.features for page in originals if page.label is None and not page.excluded]
        if len(unlabelled) > UNLABELLED_SAMPLE:
            unlabelled = random.Random(0).sample(unlabelled, UNLABELLED_SAMPLE)
        return replace(self.topic, labelled=[*self.topic.labelled, *labelled], unlabelled=unlabelled)

    def links_to_label(self, count: int) -> list[int]:
        """The queued links that a user would be asked about now."""
        return [self._ids[number] for number in self._ranking.worth_judging(count).tolist()]

    def label_links(self, labels: Mapping[int, bool]) -> None:
        """Adds labels on queued links. They steer the crawl from the next `retrain` on."""
        self._link_labels |= {self._numbers[url_id]: relevant for url_id, relevant in labels.items()}
        self._ranking.judge(self._link_labels)

    def _dispatch(self, visits_left: float) -> None:
        connections = self._settings.connections
        room = min(schedule.lookahead(len(self._pages), self._frontier.rivals(connections)), connections, visits_left)
        while len(self._flights) < room and (lease := self._frontier.lease(self.now)):
            self._frontier.politeness.asking(lease.host, self.now)
            self._frontier.site_visits[lease.host.site] += 1
            self._ranking.asked(lease.url_id)
            seconds = max(self._visit(lease.url_id).seconds, _LEAST_SECONDS)
            heapq.heappush(self._flights, (self.now + seconds, lease.url_id, lease))

    def _next_event(self) -> float:
        times = [self._flights[0][0]] if self._flights else []
        if self.now < (wake_at := self._frontier.next_wake()) < math.inf:
            times.append(wake_at)
        return min(times, default=self.now + _MOMENT)

    def _collect(self, lease: Lease) -> None:
        number, host, visit = lease.url_id, lease.host, self._visit(lease.url_id)
        self._frontier.politeness.answered(host, self.now, self.now - host.leased_at, Health.WELL)
        self._frontier.release(host)
        page, worth, flushed = visit.page, None, None
        if visit.failed:
            worth = 0.0
        if page:
            self._pages[number] = page
            self._originals.setdefault(page.document, number)
            worth = self._worth(number, float(self.model.score([page.features])[0]))
            flushed = self._keep(number, worth)
        self._follow(number, worth)
        if visit.counted:
            self.trace.visited.append(self._ids[number])
            self.trace.seconds.append(self.now)
            self.trace.flushed.append(flushed)

    def _follow(self, number: int, worth: float | None) -> None:
        visit = self._visit(number)
        new = self._number([*visit.targets, *visit.found], self._depths[number] + 1)
        self._mark_terms(visit)
        targets = [self._numbers[target] for target in visit.targets]
        self._ranking.learn([FetchedPage(number, worth, visit.links, targets)])
        self._queue(new)

    def _number(self, ids: list[int], depth: int) -> list[int]:
        """Numbers the URLs that are new to the crawl, and returns their numbers."""
        first = len(self._ids)
        for url_id in ids:
            if self._numbers.setdefault(url_id, len(self._ids)) == len(self._ids):
                self._ids.append(url_id)
                self._depths.append(depth)
        new = list(range(first, len(self._ids)))
        if new:
            self._ranking.know([self._known(number) for number in new])
        return new

    def _queue(self, numbers: list[int]) -> None:
        self._ranking.enqueue(
            [self._known(number) for number in numbers if self._ids[number] in self._recording.visits]
        )

    def _known(self, number: int) -> KnownUrl:
        url, visit = self._recording.urls[self._ids[number]], self._recording.visits.get(self._ids[number])
        kind, depth = visit.kind if visit else LinkKind.PAGE, self._depths[number]
        return KnownUrl(number, url, authority_of(url), kind, UrlState.QUEUED, "", "", depth, None, 0, False, 0, None)

    def _visit(self, number: int) -> RecordedVisit:
        return self._recording.visits[self._ids[number]]

    def _mark_terms(self, visit: RecordedVisit) -> None:
        anchors = {self._numbers[target]: text for target, text in visit.anchors.items() if target in self._numbers}
        self._ranking.mark([number for number, text in anchors.items() if self._has_term(text)], Mark.ANCHOR_TERM)
        if visit.page and self._has_term(visit.page.title):
            self._ranking.mark(list(anchors), Mark.TITLE_TERM)

    def _worth(self, number: int, score: float) -> float:
        """What the link model learns of a page. A further copy of a page is worth nothing."""
        page = self._pages[number]
        if self._originals[page.document] != number:
            return 0.0
        return score if page.fixed_worth is None else page.fixed_worth

    def _keep(self, number: int, worth: float) -> int | None:
        """Puts a page into the buffer. If that overflows, its least worthy page leaves, and its id is returned."""
        heapq.heappush(self._buffer, self._buffer_entry(number, worth))
        if len(self._buffer) <= self._buffer_size:
            return None
        _, least_worthy = heapq.heappop(self._buffer)
        return self._ids[least_worthy]

    def _buffer_entry(self, number: int, worth: float) -> tuple[float, int]:
        page = self._pages[number]
        if page.excluded and not page.label:
            return 0.0, number
        return worth, number


def replay_shared(
    recording: Recording, topic: TrainingSet, embedding: EmbeddingModel, settings: Settings, mode: str, crawlers: int
) -> tuple[list[int], int]:
    """Crawls the recording with several crawlers that have shared out the sites, after Cho and Garcia-Molina.

    Returns the visits of all in the order of time, and how many URLs they sent each other.
    """
    names = [str(number) for number in range(crawlers)]
    owner_of = functools.cache(lambda site: worker_for(site, names))
    owners = {url_id: owner_of(site_of(host_of(url))) for url_id, url in recording.urls.items()}
    team: dict[str, _Partner] = {}
    for name in names:
        team[name] = _Partner(recording, topic, embedding.featuriser, settings)
        team[name].join(team, name, owners, mode)
    visited: list[int] = []
    unvisited = {url_id for url_id, visit in recording.visits.items() if visit.counted}
    while unvisited and (busy := [partner for partner in team.values() if partner.has_work()]):
        partner = min(busy, key=lambda one: one.now)
        before = len(partner.trace.visited)
        partner.step()
        visited += partner.trace.visited[before:]
        unvisited.difference_update(partner.trace.visited[before:])
    return visited, sum(len(partner.sent) for partner in team.values())


class _Partner(Crawler):
    """One of several crawlers, which queues only the URLs of its own sites."""

    def join(self, team: dict[str, "_Partner"], name: str, owners: dict[int, str], mode: str) -> None:
        self.sent: set[int] = set()
        self._team, self._name, self._owners, self._mode = team, name, owners, mode
        self._foreign: list[int] = []
        self.start()

    def has_work(self) -> bool:
        if not super().has_work() and self._mode == "crossover" and self.trace.visited:
            foreign, self._foreign = self._foreign, []
            super()._queue(foreign)
        return super().has_work()

    def _queue(self, numbers: list[int]) -> None:
        self._foreign += [number for number in numbers if not self._owns(self._ids[number])]
        super()._queue([number for number in numbers if self._owns(self._ids[number])])

    def _follow(self, number: int, worth: float | None) -> None:
        super()._follow(number, worth)
        if self._mode == "exchange":
            visit = self._visit(number)
            news = {url_id for url_id in (*visit.targets, *visit.found) if not self._owns(url_id)} - self.sent
            self.sent |= news
            for name in sorted({self._owners[url_id] for url_id in news if url_id in self._owners}):
                self._team[name]._hear(self._ids[number], self._depths[number], worth, self.now)

    def _hear(self, url_id: int, depth: int, worth: float | None, now: float) -> None:
        """Learns of a page that another crawler has fetched, and that links into this one's sites."""
        if not self.has_work():
            self.now = max(self.now, now)
        self._number([url_id], depth)
        super()._follow(self._numbers[url_id], worth)

    def _owns(self, url_id: int) -> bool:
        return self._owners.get(url_id) == self._name
