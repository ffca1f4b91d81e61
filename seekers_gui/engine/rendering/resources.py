"""Fetches what a page's scripts ask for, as any other request is fetched: each one under a lease of the scheduler."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from seekers_gui.core.fetching import Failure, Resource, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import authority_of, is_web_url, origin_of, without_route
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.connectivity import Connectivity
from seekers_gui.engine.messages import Answer, Purpose, Request, bytes_of, trouble_of
from seekers_gui.engine.scheduler.pacing import is_passing
from seekers_gui.engine.scheduler.reply_cache import ReplyCache
from seekers_gui.engine.scheduler.scheduler import Scheduler
from seekers_gui.frontier.politeness import DAY
from seekers_gui.net import caching
from seekers_gui.net.robots import MAX_REDIRECTS, redirect_target

_LEAST_WAIT = 0.005
_MOST_WAIT = 0.1


@dataclass(frozen=True, slots=True)
class Missed:
    """A resource that may well be had later."""

    host: str
    detail: str
    was_asked: bool


class ResourceLoader:
    def __init__(
        self,
        scheduler: Scheduler,
        connectivity: Connectivity,
        budget: Budget,
        is_paused: Callable[[], bool],
        clock: Callable[[], float],
    ) -> None:
        self._scheduler, self._connectivity, self._budget, self._is_paused = scheduler, connectivity, budget, is_paused
        self._cache = ReplyCache(clock)
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def load(self, page: KnownUrl, resource: Resource) -> Response | Missed | None:
        """Follows redirects. None for what is not to be had."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._load_hop(page, replace(resource, url=without_route(resource.url)))
            if not (isinstance(reply, Response) and 300 <= reply.status < 400):
                return reply
            if not is_web_url(target := redirect_target(reply) or ""):
                break
            # What a script has added, such as a key, is for that origin alone.
            same = origin_of(target) == origin_of(resource.url)
            resource = Resource(
                target, tuple(one for one in resource.headers if same or one[0] == "origin"), resource.is_script
            )
        return None

    async def _load_hop(self, page: KnownUrl, resource: Resource) -> Response | Missed | None:
        # A reply may differ by any header that a script sets, and by the origin that asks.
        key = resource.url, resource.headers
        host = authority_of(resource.url)
        if cached := self._cache.get(key):
            return cached
        with self._scheduler.occupying(host, claims=1):
            async with self._turns.setdefault(host, asyncio.Lock()):
                # Another page may have fetched it meanwhile.
                if cached := self._cache.get(key):
                    return cached
                reply = await self._ask(page, resource)
                if isinstance(reply, Response) and (seconds := DAY if resource.is_script else caching.lifetime(reply)):
                    self._cache.put(key, reply, seconds)
                return reply

    async def _ask(self, page: KnownUrl, resource: Resource) -> Response | Missed | None:
        host = authority_of(resource.url)
        while self._scheduler.allows_resource(page, resource.url):
            wait = self._scheduler.seconds_to_wait_for(host, PATIENCE)
            if wait is None:
                return Missed(host, "a host that its scripts need cannot be asked now", was_asked=False)
            request = None if self._is_paused() else self._scheduler.request_for_resource(page, resource)
            if request is None:
                await asyncio.sleep(_MOST_WAIT if self._is_paused() else min(max(wait, _LEAST_WAIT), _MOST_WAIT))
            elif isinstance(reply := await self._exchange(request), Response | Failure):
                if is_passing(reply) or request.purpose is Purpose.ROBOTS:
                    return Missed(host, f"for its scripts, {trouble_of(reply).detail}", was_asked=True)
                return reply if isinstance(reply, Response) and request.purpose is Purpose.RESOURCE else None
        return None

    async def _exchange(self, request: Request) -> Answer:
        try:
            answer = (await self._connectivity.download(request)).answer
            self._scheduler.release(request, answer)
        finally:
            self._scheduler.abort(request, by_error=False)
        self._budget.downloaded += bytes_of(answer)
        return answer
