"""The scheduler. Its URL queue says which URL is best, and its host leases say who may be asked."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from seekers_classifiers.page_model import PageModel
from seekers_gui.core.documents import LinkKind
from seekers_gui.core.doubts import STAND_IN
from seekers_gui.core.fetching import Cause, Failure, Response
from seekers_gui.core.records import KnownUrl, Topic
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import Hold, UrlState
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.messages import (
    Answer,
    Held,
    Postponed,
    Purpose,
    Redirected,
    Request,
    Result,
    Stored,
    trouble_of,
)
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.outlook import Outlook
from seekers_gui.engine.scheduler.pacing import ATTEMPTS, FAILURES_THAT_SPARE_URLS
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.scheduler.url_queue import MakeQueue
from seekers_gui.frontier.frontier import Frontier, HostQueue, Lease
from seekers_gui.frontier.politeness import Health
from seekers_gui.frontier.scope import Refusal
from seekers_gui.net.archive import is_turning_away
from seekers_gui.store.database import Database

_FAILED_URLS_KEPT = 32


class Scheduler:
    """Chooses each visit's request, ends its lease, and takes in what the stored results have come to."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        frontier: Frontier,
        leases: HostLeases,
        url_filter: UrlFilter,
        make_queue: MakeQueue,
        clock: Clock,
    ) -> None:
        self.leases = leases
        self._settings = settings
        self._frontier = frontier
        self._filter = url_filter
        self._clock = clock
        self._under_way: dict[int, KnownUrl] = {}
        self._queue = make_queue(frontier, url_filter, self._under_way)
        self.outlook = Outlook(db, frontier, self._queue, clock)

    def next_request(self, only: Collection[int] | None = None) -> Request | Result | None:
        """Leases the best host that may be asked, or one that has one of these URLs. Some URLs need no request."""
        while lease := self._lease(only):
            known = self._queue.known(self._queue.slots.id_in(lease.url_id))
            if known.state == UrlState.QUEUED and (begun := self._begin(lease.host, known)):
                return begun
            self._frontier.release(lease.host)
        return None

    def release(self, request: Request, answer: Answer) -> Result | None:
        """Ends the lease. Returns the URL's result if the scheduler decides it: to try again, or to hold it."""
        known, health = request.known, self.leases.release(request, answer)
        is_about_the_url = request.purpose in (Purpose.ADDRESS, Purpose.PAGE)
        if isinstance(answer, Failure) and answer.cause == Cause.PRIVATE_ADDRESS and is_about_the_url:
            return Held(known, Refusal(Hold.PRIVATE, answer.address))
        if request.purpose is not Purpose.PAGE or health is Health.WELL:
            return None
        assert isinstance(answer, Response | Failure)
        host, detail = self._frontier.host(known.host), trouble_of(answer).detail
        if health is Health.UNKNOWN or (not self._settings.source.is_live and is_turning_away(answer)):
            return Postponed(known, detail, known.attempts)
        self._note_failure(host, known)
        if health is Health.ERROR:
            return None
        if isinstance(answer, Failure) and host.failures in FAILURES_THAT_SPARE_URLS:
            return Postponed(known, detail, known.attempts)
        return Postponed(known, detail, known.attempts + 1) if known.attempts + 1 < ATTEMPTS else None

    def complete(self, requests: Iterable[Request], batch: Sequence[Stored]) -> None:
        """Brings the queues into line. Call it in the transaction that has stored the results of these requests."""
        for request in requests:
            if not request.is_prerequisite:
                self._count_visit(self._under_way.pop(request.known.id), -1)
        for stored in batch:
            if stored.counts:
                self._count_visit(stored.known, 1)
            elif not stored.outcome and (host := self._frontier.host(stored.known.host)).trouble.cause == STAND_IN:
                self._note_failure(host, stored.known)
        self._filter.update(batch)
        self._queue.update(batch)
        with_new_holds = {name for stored in batch for name in stored.refilter.hosts}
        for name in with_new_holds | self.leases.save():
            self._queue.review_host(name, on_disk=name in with_new_holds)
        self._filter.save_alarms()

    async def rerank(
        self, model: PageModel | None = None, topic: Topic | None = None, *, rescore: bool = False
    ) -> None:
        """Sorts the queues anew, while fetching goes on. With a new page model, the link model learns again first.

        With `rescore`, it scores the pages that it learns from, since the store still has an older model's scores.
        """
        await self._queue.rerank(model, topic, rescore=rescore)

    def advise(self, llm_labels: Mapping[int, bool]) -> None:
        """Moves links at once by a language model's new labels. The link model learns them at the next `rerank`."""
        self._queue.advise(llm_labels)

    def configure(self, settings: Settings, *, refilter: bool) -> None:
        """Takes new settings. It also reads the seeds and the decisions about warnings again."""
        self._settings = settings
        self._frontier.configure(settings)
        self._filter.configure(settings)
        if refilter:
            self._queue.review_all()

    def reload(self, *, url_ids: Sequence[int] | None = None, hosts: Sequence[str] = (), unpark: bool = False) -> None:
        """Reads again what the user has decided about some URLs or hosts."""
        self.leases.reload(hosts, unpark=unpark)
        if url_ids is not None:
            self.leases.prerequisites.try_all_hosts_again()
            hosts = [*hosts, *self._filter.reconsider(url_ids)]
            self._queue.review(url_ids)
        for name in dict.fromkeys(hosts):
            self._queue.review_host(name)

    def maintain(self, *, stalled: bool) -> bool:
        """Keeps the queues within their cap, and returns whether they should be loaded again.

        `stalled` says that nothing in memory can be fetched soon.
        """
        return self._queue.maintain(self._settings.max_frontier, stalled=stalled)

    def save(self) -> None:
        """Stores what a later load needs."""
        self._queue.save()

    def _lease(self, only: Collection[int] | None) -> Lease | None:
        if only is None:
            return self._frontier.lease(self._clock())
        slots = (self._queue.slots.of(url_id) for url_id in only if url_id not in self._under_way)
        return next(filter(None, (self._frontier.lease_url(slot, self._clock()) for slot in slots)), None)

    def _begin(self, host: HostQueue, known: KnownUrl) -> Request | Result | None:
        """Begins a URL's turn. It returns None if it is another project's turn at the host."""
        if result := self._without_asking(known):
            self._frontier.release(host)
            return result
        request = self.leases.lease_for_visit(host, known, self._queue.request_for)
        if request is None or request.is_prerequisite:
            self._queue.put_back(known.id)
        else:
            self._under_way[known.id] = known
            self._count_visit(known, 1)
        return request

    def _without_asking(self, known: KnownUrl) -> Result | None:
        if refusal := self._filter.refusal(known):
            return Held(known, refusal)
        if (plain := self._filter.plain(known)) != known.url:
            return Redirected(known, plain)
        return self.leases.prerequisites.failure_of(known)

    def _note_failure(self, host: HostQueue, known: KnownUrl) -> None:
        """The frontier then tries the host on another of its URLs."""
        host.failed_ids = (*host.failed_ids[1 - _FAILED_URLS_KEPT :], self._queue.slots.of(known.id))

    def _count_visit(self, known: KnownUrl, step: int) -> None:
        """A visit counts against its site while it is under way too, so that no budget is overrun."""
        if known.kind != LinkKind.SITEMAP:
            self._filter.budgets.count(known, step)
