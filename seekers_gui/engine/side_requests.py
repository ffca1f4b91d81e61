"""Requests that are in no queue: those of a page's scripts, and those that verify an answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from seekers_gui.core.fetching import Failure, Response
from seekers_gui.core.urls import authority_of
from seekers_gui.engine.budget import PATIENCE, Budget
from seekers_gui.engine.messages import Download, Purpose, Request, bytes_of, trouble_of
from seekers_gui.engine.scheduler.leases import HostLeases
from seekers_gui.engine.scheduler.pacing import is_passing
from seekers_gui.engine.scheduler.url_filter import UrlFilter
from seekers_gui.engine.verify.network import NetworkCheck

_LEAST_WAIT = 0.005
_MOST_WAIT = 0.1


@dataclass(frozen=True, slots=True)
class Missed:
    """Something that could not be had now, but may well be had later."""

    host: str
    detail: str
    was_asked: bool
    is_passing: bool = True
    """Whether its host is busy or away, as opposed to failing on this one request."""


class SideRequests:
    """Makes each of them under a lease of its host, so that all rules of politeness hold for them too."""

    def __init__(
        self,
        leases: HostLeases,
        url_filter: UrlFilter,
        network: NetworkCheck,
        budget: Budget,
        is_paused: Callable[[], bool],
    ) -> None:
        self._leases = leases
        self._filter = url_filter
        self._network = network
        self._budget = budget
        self._is_paused = is_paused

    async def ask(self, wanted: Request) -> Download | Missed | None:
        """Waits for the host's turn, and fetches robots.txt first if need be. Returns None if the URL is forbidden."""
        host = authority_of(wanted.url)
        while self._filter.allows(wanted):
            wait = self._leases.seconds_until_free(host, PATIENCE)
            if wait is None:
                return Missed(host, "a host cannot be asked now", was_asked=False)
            if self._is_paused():
                await asyncio.sleep(_MOST_WAIT)
                continue
            request = self._leases.lease(wanted)
            if request is None:
                await asyncio.sleep(min(max(wait, _LEAST_WAIT), _MOST_WAIT))
                continue
            download = await self._exchange(request)
            reply = download.answer
            if isinstance(reply, Response | Failure):
                if is_passing(reply) or request.purpose is Purpose.ROBOTS:
                    return Missed(host, trouble_of(reply).detail, was_asked=True)
                return download if request.purpose is wanted.purpose else None
        return None

    async def _exchange(self, request: Request) -> Download:
        try:
            download = await self._network.download(request)
            self._leases.release(request, download.answer)
        finally:
            self._leases.abort(request, by_error=False)
        self._budget.downloaded += bytes_of(download.answer)
        return download
