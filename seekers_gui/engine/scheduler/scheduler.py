"""The scheduler: it leases a host for each request, releases it, and takes in what the results have come to."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus

from seekers_classifiers.page_model import PageModel
from seekers_gui.core.documents import Flag, LinkKind
from seekers_gui.core.events import HostStatus, QueuedUrl
from seekers_gui.core.fetching import REFUSING_STATUSES, Cause, Failure, Resource, Response
from seekers_gui.core.records import KnownUrl, Topic
from seekers_gui.core.settings import Settings
from seekers_gui.core.states import HostMode, Rule, UrlState
from seekers_gui.core.urls import authority_of, host_of, without_route
from seekers_gui.engine.background import BackgroundTasks
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.messages import (
    Answer,
    Batch,
    Download,
    Held,
    Postponed,
    Purpose,
    Redirected,
    Request,
    Result,
    trouble_of,
)
from seekers_gui.engine.scheduler.pacing import ATTEMPTS, FAILURES_THAT_SPARE_URLS, Pacing
from seekers_gui.engine.scheduler.prerequisites import Prerequisites
from seekers_gui.engine.scheduler.reply_cache import ReplyCache
from seekers_gui.engine.scheduler.robots_cache import RobotsCache
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.scheduler.url_queue import MakeQueue, described
from seekers_gui.engine.workers.parsing import ParsedPage
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.frontier import Frontier, HostQueue, Lease
from seekers_gui.frontier.politeness import Health
from seekers_gui.frontier.scope import Refusal, Scope
from seekers_gui.net.robots import RobotsFile
from seekers_gui.store import urls
from seekers_gui.store.database import Database

_FAILED_URLS_KEPT = 32
_PREFETCHED_HOSTS = 8
_SHELL_SECONDS = 3600.0
_HEAD_ROWS = 100
_HOST_ROWS = 1000


@dataclass(frozen=True, slots=True)
class SchedulerStats:
    key_queue: int
    url_queue: int
    """With all that are on the disk."""
    next_host: HostStatus | None
    """The waiting host whose time comes first."""

    @property
    def queued(self) -> int:
        return self.key_queue + self.url_queue


class Scheduler:
    def __init__(
        self, db: Database, settings: Settings, make_queue: MakeQueue, tasks: BackgroundTasks, clock: Clock
    ) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock
        self._frontier = Frontier(settings)
        self._pacing = Pacing(db, self._frontier, clock)
        self._robots = RobotsCache(db, clock)
        self._shells = ReplyCache(clock)
        self._resource_scope = _resource_scope(settings)
        self._leases: dict[Request, HostQueue] = {}
        self._under_way: dict[int, KnownUrl] = {}
        self._hosts_with_new_rules: set[str] = set()
        self.url_filter = UrlFilter(db, settings, self._frontier, self._robots, tasks)
        """The pipeline asks it about each link before storing it."""
        self._prerequisites = Prerequisites(db, self._frontier, self._robots, self.url_filter, clock)
        self._queue = make_queue(self._frontier, self.url_filter, self._under_way)

    def next_request(self, only: Collection[int] | None = None) -> Request | Result | None:
        """Leases the best host that may be asked, or one that has one of these URLs. Some URLs need no request."""
        while lease := self._lease(only):
            known = self._queue.known(self._queue.slots.id_in(lease.url_id))
            if known.state == UrlState.QUEUED and (begun := self._begin(lease.host, known)):
                return begun
            self._frontier.release(lease.host)
        return None

    def allows_resource(self, page: KnownUrl, url: str) -> bool:
        """Blocks and robots.txt hold for what a page's scripts ask for, but not what merely narrows the crawl."""
        link = page._replace(url=url, host=authority_of(url), kind=LinkKind.PAGE, rule="", depth=1, pinned=False)
        return not (self._resource_scope.refusal(link) or self.url_filter.refusal(link._replace(pinned=True)))

    def request_for_resource(self, page: KnownUrl, resource: Resource) -> Request | None:
        """Leases its host, if that may be asked now. The request may be for what must come first."""
        host = self._frontier.host(authority_of(resource.url))
        if not self._lease_host(host):
            return None
        request = self._prerequisites.for_access(host, page, resource.url)
        return self._leased(host, request or Request(Purpose.RESOURCE, resource.url, page, headers=resource.headers))

    def lease_for(self, request: Request) -> bool:
        """For a request whose answer is of no concern here. End the lease with `abort`."""
        host = self._frontier.host(authority_of(request.url))
        return self._lease_host(host) and bool(self._leased(host, request))

    def delay_of(self, request: Request) -> float:
        return self._frontier.politeness.delay(self._frontier.host(authority_of(request.url)))

    def seconds_to_wait_for(self, name: str, patience: float) -> float | None:
        """Until this host may be asked. None where it is paused, or that is more than `patience` beyond its delay."""
        host, politeness = self._frontier.host(name), self._frontier.politeness
        wait = politeness.earliest(host) - self._clock()
        return wait if host.mode == HostMode.OPEN and wait <= politeness.delay(host) + patience else None

    @contextlib.contextmanager
    def occupying(self, name: str, *, claims: int = 0, renderings: int = 0) -> Iterator[None]:
        """Keeps a host's queue from running ahead of the browser."""
        host = self._frontier.host(name)
        self._frontier.occupy(host, claims, renderings)
        try:
            yield
        finally:
            self._frontier.occupy(host, -claims, -renderings)

    def release(self, request: Request, answer: Answer) -> Result | None:
        """Ends the lease. Returns the URL's result where the scheduler decides it: to try again, or to hold it."""
        host, result = self._leases[request], None
        if isinstance(answer, str):
            host.address = answer
        elif isinstance(answer, RobotsFile):
            self._prerequisites.adopt_rules(host, request, answer)
            if request.purpose is not Purpose.TDMREP:
                self._hosts_with_new_rules.add(host.name)
            # Only a page clears a host's failures: robots.txt often works where nothing else does.
            self._pacing.rest(host)
        elif request.reply is None:
            result = self._judge(request, host, answer)
        if "#" in request.url:
            self._keep_shell(request, answer)
        self._end_lease(self._leases.pop(request))
        return result

    def abort(self, request: Request, *, by_error: bool) -> None:
        """Ends the lease of a request that was cancelled or that raised, if it still has one."""
        if host := self._leases.pop(request, None):
            self._pacing.rest(host, Health.DOWN if by_error else Health.UNKNOWN)
            self._end_lease(host)

    def note_page(self, request: Request, download: Download) -> None:
        """Once it is parsed, a page shows whether its site welcomes us or tests for robots."""
        host, page, reply = self._frontier.host(request.known.host), download.parsed, download.answer
        if isinstance(page, ParsedPage) and page.document.flag == Flag.CHALLENGE:
            self._pacing.refused(host, request.url)
        elif isinstance(reply, Response) and 200 <= reply.status < 300:
            self._frontier.politeness.welcomed(host, self._clock())
        if isinstance(page, ParsedPage) and page.is_shell:
            self._keep_shell(request, reply)

    def complete(self, requests: Iterable[Request], batch: Batch) -> None:
        """Call it in the transaction that has stored the results of these requests."""
        for request in requests:
            if not request.is_prerequisite:
                self._count_visit(self._under_way.pop(request.known.id), -1)
        for known in batch.visits:
            self._count_visit(known, 1)
        self._prerequisites.origins_to_probe.update(batch.origins_to_probe)
        self.url_filter.update(batch)
        self._queue.update(batch)
        for name in {*batch.hosts_to_review, *self._hosts_with_new_rules}:
            self._queue.review_host(name, on_disk=name in batch.hosts_to_review)
        self._hosts_with_new_rules.clear()
        self.url_filter.save_alarms()
        self._robots.save()
        self._pacing.save()

    async def rerank(
        self, model: PageModel | None = None, topic: Topic | None = None, *, rescore: bool = False
    ) -> None:
        """With a new page model, the link model learns again first. Fetching goes on meanwhile.

        With `rescore`, it scores the pages that it learns from, since the store still has an older model's scores.
        """
        await self._queue.rerank(model, topic, rescore=rescore)

    def configure(self, settings: Settings, *, refilter: bool) -> None:
        """Also reads the seeds and the decisions about warnings again."""
        self._settings = settings
        self._resource_scope = _resource_scope(settings)
        self._frontier.configure(settings)
        self.url_filter.configure(settings)
        if refilter:
            self._queue.review_all()

    def reload_urls(self, ids: Sequence[int]) -> None:
        self._prerequisites.try_all_hosts_again()
        self.url_filter.configure(self._settings)
        self._queue.review(ids)

    def reload_hosts(self, names: Sequence[str], *, unpark: bool = False) -> None:
        for name in names:
            self._pacing.reload(name, unpark=unpark)
            self._queue.review_host(name)

    def confine(self, in_reach: Callable[[str], bool] | None) -> None:
        """Hosts with other names are not leased until this is called with None."""
        self._frontier.confine(in_reach and (lambda host: in_reach(host_of(f"//{host.name}"))))

    def maintain(self, *, stalled: bool) -> bool:
        """Returns whether it should be loaded again. `stalled` says that nothing in memory can be fetched soon."""
        return self._queue.maintain(self._settings.max_frontier, stalled=stalled)

    def save(self) -> None:
        self._queue.save()

    def seconds_to_wait(self, only: Collection[int] | None = None) -> float:
        """Until a host may be asked, or one that has one of these URLs. Infinity where none will be."""
        if only is not None:
            return min(map(self._frontier.turn_of, map(self._queue.slots.of, only)), default=math.inf) - self._clock()
        return 0.0 if self._frontier.has_ready_host() else self.next_wake() - self._clock()

    def next_wake(self) -> float:
        """When the time of the next host comes that is not ready yet."""
        return self._frontier.next_wake()

    def rivals(self) -> int:
        """How many ready hosts are about as promising as the best."""
        return self._frontier.rivals(self._settings.connections)

    def hosts_to_look_up(self) -> list[str]:
        upcoming = self._frontier.upcoming_hosts(_PREFETCHED_HOSTS)
        return [host_of(f"//{host.name}") for host in upcoming if not host.address]

    def stats(self) -> SchedulerStats:
        key_queue, url_queue = self._frontier.lengths()
        return SchedulerStats(key_queue, url_queue + self._queue.spilled, self._frontier.next_host(self._clock()))

    def heads(self) -> tuple[list[QueuedUrl], list[QueuedUrl], list[HostStatus], list[int]]:
        """The best of the KeyQueue and of the URL queue, the most active hosts, and the links most worth judging."""
        key_queue, url_queue = (described(self._db, self._queue, head) for head in self._frontier.heads(_HEAD_ROWS))
        to_judge = self._queue.worth_judging(_HEAD_ROWS).tolist()
        return key_queue, url_queue, self._frontier.statuses(self._clock(), _HOST_ROWS), to_judge

    def _lease(self, only: Collection[int] | None) -> Lease | None:
        if only is None:
            return self._frontier.lease(self._clock())
        slots = (self._queue.slots.of(url_id) for url_id in only if url_id not in self._under_way)
        return next(filter(None, (self._frontier.lease_url(slot, self._clock()) for slot in slots)), None)

    def _lease_host(self, host: HostQueue) -> bool:
        if not self._frontier.lease_host(host, self._clock()):
            return False
        if not (has_turn := self._pacing.take_turn(host)):
            self._frontier.release(host)
        return has_turn

    def _end_lease(self, host: HostQueue) -> None:
        self._pacing.end_turn(host)
        self._frontier.release(host)

    def _without_asking(self, known: KnownUrl) -> Result | None:
        if refusal := self.url_filter.refusal(known):
            return Held(known, refusal)
        if (plain := self._plain(known)) != known.url:
            return Redirected(known, plain)
        return self._prerequisites.failure_of(known)

    def _begin(self, host: HostQueue, known: KnownUrl) -> Request | Result | None:
        """None where it is another project's turn."""
        if result := self._without_asking(known):
            self._frontier.release(host)
            return result
        if not self._pacing.take_turn(host):
            self._queue.put_back(known.id)
            return None
        if request := self._prerequisites.for_page(host, known):
            self._queue.put_back(known.id)
        else:
            request = self._with_shell(self._queue.request_for(known))
            self._under_way[known.id] = known
            self._count_visit(known, 1)
        return self._leased(host, request)

    def _keep_shell(self, request: Request, answer: Answer) -> None:
        if isinstance(answer, Response) and answer.status == HTTPStatus.OK and request.reply is None:
            self._shells.put(without_route(request.url), answer, _SHELL_SECONDS)

    def _with_shell(self, request: Request) -> Request:
        """All the routes of a page have one response. A page that is tried again may need a newer one."""
        shell = None if request.known.attempts else self._shells.get(without_route(request.url))
        return dataclasses.replace(request, reply=dataclasses.replace(shell, url=request.url)) if shell else request

    def _leased(self, host: HostQueue, request: Request) -> Request:
        if request.purpose is not Purpose.ADDRESS and request.reply is None:
            self._pacing.asking(host)
        self._leases[request] = host
        return request

    def _plain(self, known: KnownUrl) -> str:
        """A parameter that means nothing stays where the site has redirected us in order to add it."""
        plain = self.url_filter.traps.plain(known.url) if known.depth and not known.pinned else known.url
        bare = urls.find(self._db, plain) if plain != known.url else None
        return known.url if bare and bare.redirect_id == known.id else plain

    def _judge(self, request: Request, host: HostQueue, reply: Response | Failure) -> Result | None:
        known, purpose = request.known, request.purpose
        private = None
        if isinstance(reply, Failure) and reply.cause == Cause.PRIVATE_ADDRESS:
            private = Held(known, Refusal(Rule.PRIVATE, reply.address))
        if private and purpose is Purpose.ADDRESS:
            return private
        health = self._pacing.answered(host, purpose, reply)
        if purpose is not Purpose.PAGE:
            if health is not Health.UNKNOWN:
                self._prerequisites.judge(request, host, reply)
            return None
        if health in (Health.DOWN, Health.ERROR):
            host.failed_ids = (*host.failed_ids[1 - _FAILED_URLS_KEPT :], self._queue.slots.of(known.id))
        if isinstance(reply, Response) and reply.status in REFUSING_STATUSES:
            self._pacing.refused(host, known.url)
        if private:
            return private
        away = health is Health.DOWN and isinstance(reply, Failure) and host.failures in FAILURES_THAT_SPARE_URLS
        if away or health is Health.UNKNOWN:
            return Postponed(known, trouble_of(reply).detail, known.attempts)
        again = health is Health.DOWN and known.attempts + 1 < ATTEMPTS
        return Postponed(known, trouble_of(reply).detail, known.attempts + 1) if again else None

    def _count_visit(self, known: KnownUrl, step: int) -> None:
        """A visit counts against its site while it is under way too, so that no budget is overrun."""
        if known.kind != LinkKind.SITEMAP:
            self.url_filter.budgets.count(known, step)


def _resource_scope(settings: Settings) -> Scope:
    wide = dataclasses.replace(settings, allow_domains=(), allow_patterns=(), allow_types=(), block_types=(), survey=0)
    return Scope(wide, (), can_read)
