"""The downloader's protocol, and the downloader that uses this computer's network."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol, Self

from seekers_gui.core.settings import Settings
from seekers_gui.core.sources import WebArchive
from seekers_gui.core.urls import host_of, origin_of, without_route
from seekers_gui.engine.messages import Download, Purpose, Request
from seekers_gui.extract.processors import can_read
from seekers_gui.frontier.scope import Scope
from seekers_gui.net import robots, tdmrep
from seekers_gui.net.archive import ArchiveFetcher
from seekers_gui.net.fetcher import Fetcher


class Downloader(Protocol):
    """Makes single requests. It neither paces them nor follows redirects."""

    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *_: object) -> None: ...

    @property
    def problem(self) -> str:
        """Why it can take no request now; empty if it can."""

    def configure(self, settings: Settings) -> None:
        """Holds for the requests that start from now on."""

    async def download(self, request: Request) -> Download:
        """The caller holds the host's lease. A failure is an answer, and a page's redirect is not followed."""

    def prefetch(self, hosts: Iterable[str]) -> None:
        """Begins to look up the addresses of hosts that will soon be asked."""

    async def network_is_up(self) -> bool: ...


class LocalDownloader:
    """The downloader that uses this computer's network."""

    problem = ""

    def __init__(self, settings: Settings) -> None:
        source = settings.source
        self._fetcher = ArchiveFetcher(source, settings) if isinstance(source, WebArchive) else Fetcher(settings)
        self._scope = Scope(settings, (), can_read)

    async def __aenter__(self) -> Self:
        await self._fetcher.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._fetcher.__aexit__()

    def configure(self, settings: Settings) -> None:
        self._fetcher.configure(settings)
        self._scope = Scope(settings, (), can_read)

    async def download(self, request: Request) -> Download:
        fetcher, url = self._fetcher, without_route(request.url)
        if isinstance(fetcher, ArchiveFetcher):
            return await self._download_capture(fetcher, request)
        match request.purpose:
            case Purpose.ADDRESS:
                return Download(await fetcher.address_of(host_of(url)))
            case Purpose.ROBOTS:
                return Download(await robots.fetch_robots(fetcher, origin_of(url), request.delay))
            case Purpose.TDMREP:
                rules = robots.RobotsRules(request.robots)
                return Download(await tdmrep.fetch_tdmrep(fetcher, origin_of(url), request.delay, rules))
            case Purpose.RESOURCE:
                return Download(await fetcher.fetch(url, accepts=_is_no_medium, headers=request.headers))
        accepts = None if request.any_type else self._scope.accepts
        reply = await fetcher.fetch(url, accepts=accepts, headers=request.headers)
        return Download(reply if url == request.url else replace(reply, url=request.url))

    def prefetch(self, hosts: Iterable[str]) -> None:
        if not isinstance(self._fetcher, ArchiveFetcher):
            for host in hosts:
                self._fetcher.prefetch(host)

    async def network_is_up(self) -> bool:
        return await self._fetcher.network_is_up()

    async def _download_capture(self, fetcher: ArchiveFetcher, request: Request) -> Download:
        if request.purpose is Purpose.ROBOTS:
            return Download(await fetcher.fetch_robots(request.delay))
        url = without_route(request.url)
        if request.purpose is Purpose.RESOURCE:
            return Download(await fetcher.fetch(url, request.delay, _is_no_medium))
        reply = await fetcher.fetch(url, request.delay, None if request.any_type else self._scope.accepts)
        return Download(reply if url == request.url else replace(reply, url=request.url))


def _is_no_medium(media_type: str) -> bool:
    return not media_type.startswith(("image/", "font/", "audio/", "video/"))
