"""Fetches what a page's scripts ask for, as any other request is fetched: each one under a lease of the scheduler."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from seekers_gui.core.fetching import Resource, Response
from seekers_gui.core.records import KnownUrl
from seekers_gui.core.urls import authority_of, is_web_url, origin_of, without_route
from seekers_gui.engine.messages import Download, Purpose, Request, trouble_of
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.reply_cache import ReplyCache
from seekers_gui.engine.side_requests import Missed, SideRequests
from seekers_gui.frontier.politeness import DAY
from seekers_gui.net import caching
from seekers_gui.net.robots import MAX_REDIRECTS, redirect_target

# Long enough that a site's pages do not each ask for a missing script, and short enough to outlast no bad spell.
_MISSING_SCRIPT_SECONDS = 4.0


class ResourceLoader:
    """The browser's only way to the network."""

    def __init__(self, leases: HostLeases, side_requests: SideRequests, clock: Callable[[], float]) -> None:
        self._leases = leases
        self._side_requests = side_requests
        self._cache = ReplyCache(clock)
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def load(self, page: KnownUrl, resource: Resource) -> Response | Missed | None:
        """Fetches a resource, and follows its redirects. Returns None if it is not to be had."""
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
        with self._leases.occupying(host, claims=1):
            async with self._turns.setdefault(host, asyncio.Lock()):
                # Another page may have fetched it meanwhile.
                if cached := self._cache.get(key):
                    return cached
                reply = await self._ask(page, resource)
                if isinstance(reply, Response) and (seconds := _lifetime(resource, reply)):
                    self._cache.put(key, reply, seconds)
                return reply

    async def _ask(self, page: KnownUrl, resource: Resource) -> Response | Missed | None:
        download = await self._side_requests.ask(
            Request(Purpose.RESOURCE, resource.url, page, headers=resource.headers)
        )
        if isinstance(download, Missed):
            return replace(download, detail=f"for its scripts, {download.detail}")
        if not (isinstance(download, Download) and isinstance(download.answer, Response)):
            return None
        if download.answer.status >= 500:
            detail = f"for its scripts, {trouble_of(download.answer).detail}"
            return Missed(authority_of(resource.url), detail, was_asked=True, is_passing=False)
        return download.answer


def _lifetime(resource: Resource, reply: Response) -> float | None:
    """A script is kept for the run, unless an error or a page has come in its place."""
    is_page = "html" in reply.header("content-type").lower()
    is_temporary = reply.status not in (200, 301, 308)
    if resource.is_script:
        return _MISSING_SCRIPT_SECONDS if is_page or is_temporary else DAY
    return None if reply.status >= 400 else caching.lifetime(reply)
