"""The requests that come before a host's pages: its address, robots.txt and its TDMRep file."""

import dataclasses

from seekers_gui.core.fetching import Cause, Failure, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import is_web_url, origin_of
from seekers_gui.engine.clock import Clock
from seekers_gui.engine.messages import Failed, Purpose, Request, trouble_of
from seekers_gui.engine.scheduler.pacing import ATTEMPTS, FAILURES_THAT_SPARE_URLS
from seekers_gui.engine.scheduler.robots_cache import RobotsCache
from seekers_gui.frontier.frontier import Frontier, HostQueue
from seekers_gui.frontier.politeness import Trouble
from seekers_gui.net import tdmrep
from seekers_gui.net.robots import RobotsFile
from seekers_gui.store.crawl import hosts
from seekers_gui.store.database import Database

_GIVEN_UP_SECONDS = 3600.0


class Prerequisites:
    """Says which request must come first, and gives up the hosts that never answer those."""

    def __init__(self, db: Database, frontier: Frontier, robots: RobotsCache, clock: Clock) -> None:
        self._db = db
        self._frontier = frontier
        self._robots = robots
        self._clock = clock
        self._source = frontier.politeness.source
        self._given_up: dict[str, tuple[Trouble, float]] = {}

    def for_access(self, host: HostQueue, known: KnownUrl, url: str) -> Request | None:
        """What must come before any request for a URL. `host` is the one that is asked, which may be an archive."""
        url = self._source.locate(url)
        if not host.address and self._source.is_live:
            return self._request(Purpose.ADDRESS, url, host, known)
        if is_web_url(url) and self._robots.fresh(origin := origin_of(url)) is None:
            return self._request(Purpose.ROBOTS, f"{origin}/robots.txt", host, known)
        return None

    def for_page(self, host: HostQueue, known: KnownUrl) -> Request | None:
        """What must come before a page is visited."""
        request = self.for_access(host, known, known.url)
        if request or not (self._source.is_live and is_web_url(known.url)):
            return request
        origin = origin_of(known.url)
        if self._robots.needs_tdmrep(origin) and (rules := self._robots.get(origin)):
            request = self._request(Purpose.TDMREP, origin + tdmrep.PATH, host, known)
            return dataclasses.replace(request, robots=rules.stored.body)
        return None

    def adopt_rules(self, host: HostQueue, request: Request, file: RobotsFile) -> None:
        if request.purpose is Purpose.TDMREP:
            self._robots.put_tdmrep(origin_of(request.url), file.body)
        else:
            self._robots.put_robots(origin_of(request.url), file)
            host.crawl_delay = self._robots.crawl_delay(host.name)

    def judge(self, request: Request, host: HostQueue, reply: Response | Failure) -> None:
        """Notes an answer that brought neither an address nor rules. A host that seems dead is given up for a while."""
        if not self._source.is_live:
            return
        trouble = trouble_of(reply)
        if request.purpose is Purpose.TDMREP and not (isinstance(reply, Response) and 0 < host.failures < ATTEMPTS):
            self._robots.postpone_tdmrep(origin_of(request.url))
        if request.purpose not in (Purpose.ADDRESS, Purpose.ROBOTS) or host.failures < ATTEMPTS:
            return
        is_dead = trouble.cause in (Cause.DNS, Cause.TLS) and not hosts.has_answered(self._db, host.name)
        if is_dead or (isinstance(reply, Failure) and host.failures >= FAILURES_THAT_SPARE_URLS.stop):
            self._given_up[host.name] = trouble, self._clock() + _GIVEN_UP_SECONDS
            self._frontier.politeness.unpark(host)

    def failure_of(self, known: KnownUrl) -> Failed | None:
        """The failure of a URL whose host has been given up."""
        dead = self._given_up.get(known.host)
        return Failed(known, *dead[0]) if dead and dead[1] > self._clock() else None

    def try_all_hosts_again(self) -> None:
        self._given_up.clear()

    def _request(self, purpose: Purpose, url: str, host: HostQueue, known: KnownUrl) -> Request:
        return Request(purpose, url, known, is_prerequisite=True, delay=self._frontier.politeness.delay(host))
