"""Fetches a page's capture from a web archive that speaks Memento (RFC 7089), such as the Wayback Machine or pywb."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from email.utils import format_datetime
from http import HTTPStatus
from typing import Self

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.fetching import Cause, Failure, Headers, Response
from seekers_gui.core.inflate import inflate
from seekers_gui.core.settings import Settings
from seekers_gui.core.sources import WebArchive
from seekers_gui.core.urls import authority_of, host_of, normalize, origin_of, path_of, resolve
from seekers_gui.net import robots
from seekers_gui.net.fetcher import Fetcher
from seekers_gui.net.retry_after import retry_after, timestamp

REST_AFTER_TOO_MANY = 60.0
"""The seconds to wait after a 429 that names no time. The Wayback Machine blocks those who ask sooner."""

_MOST_HOPS = 4
_TURNED_AWAY = (401, 403, 429, 511)
_ORIGINAL = "x-archive-orig-"
_OF_THE_BODY = ("content-type", "content-encoding", "content-length", "transfer-encoding")
_OF_THE_ARCHIVE = ("link", "content-location", "content-security-policy", "location")
_EXCLUSIONS = ("AdministrativeAccessControlException", "RobotAccessControlException", "URL has been excluded")
_NOTICE_BYTES = 1 << 20
_CHECK_ADDRESS = "check the archive's address in the settings"


class ArchiveFetcher:
    """Asks the archive, and no other server. It builds every address itself, so no redirect can lead it away."""

    def __init__(self, archive: WebArchive, settings: Settings) -> None:
        self._archive = archive
        self._fetcher = Fetcher(self._opened_to_the_archive(settings))

    async def __aenter__(self) -> Self:
        await self._fetcher.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._fetcher.__aexit__()

    def configure(self, settings: Settings) -> None:
        self._fetcher.configure(self._opened_to_the_archive(settings))

    async def network_is_up(self) -> bool:
        return await self._fetcher.network_is_up()

    async def fetch_robots(self, pause: float) -> robots.RobotsFile | Failure | Response:
        """Fetches the archive's own robots.txt."""
        url, host = f"{origin_of(self._archive.prefix)}/robots.txt", self._archive.shared_host
        return await robots.fetch_rules(
            self._fetcher, url, pause, robots.MAX_BYTES, lambda target: authority_of(target) == host
        )

    async def fetch(
        self, url: str, pause: float, accepts: Callable[[str], bool] | None = None, day: date | None = None
    ) -> Response | Failure:
        """Returns the nearest capture as the site once sent it, waiting `pause` seconds before any second request.

        A response without `captured_at` is the archive's own, and says that the archive is in trouble.
        """
        archive = dataclasses.replace(self._archive, day=day) if day else self._archive
        address, wanted = archive.locate(url), (("Accept-Datetime", format_datetime(archive.moment, usegmt=True)),)
        for _ in range(_MOST_HOPS):
            reply = await self._fetcher.fetch(address, accepts=accepts, headers=wanted)
            if isinstance(reply, Failure):
                return dataclasses.replace(reply, url=url)
            if captured_at := timestamp(reply.header("memento-datetime")):
                return self._outside_window(url, captured_at) or self._as_captured(url, reply, captured_at)
            if reply.status not in robots.REDIRECTS:
                return _without_capture(url, reply)
            target = resolve(reply.header("location"), address) or ""
            nearest = archive.capture_at(target)
            if nearest is None or archive.locate(nearest[1], nearest[0]) == address:
                return Failure(url, Cause.BAD_REPLY, f"the archive sends us on to {target[:200]}; {_CHECK_ADDRESS}")
            if too_far := self._outside_window(url, _time_of(nearest[0])):
                return too_far
            address = archive.locate(nearest[1], nearest[0])
            await asyncio.sleep(pause)
        return Failure(url, Cause.BAD_REPLY, "the archive redirects from one capture to another without end")

    def _opened_to_the_archive(self, settings: Settings) -> Settings:
        """The user has named this archive, so it may be on their own network."""
        allowed = (*settings.allowed_private, host_of(self._archive.prefix).strip("[]"))
        return dataclasses.replace(settings, allowed_private=allowed, protocols=("http", "https"))

    def _outside_window(self, url: str, captured_at: float | None) -> Failure | None:
        if captured_at is None or self._archive.covers(captured_at):
            return None
        day = datetime.fromtimestamp(captured_at, UTC).date()
        return Failure(url, Cause.OUTSIDE_WINDOW, f"the archive's nearest capture is of {day}")

    def _as_captured(self, url: str, reply: Response, captured_at: float) -> Response:
        headers = _original_headers(reply)
        if location := reply.header("location"):
            # One archive points to its own capture of the target, and another to the live web.
            capture = self._archive.capture_at(resolve(location, reply.url) or "")
            headers += (("Location", capture[1] if capture else location),)
        return dataclasses.replace(
            reply,
            url=self._address_of_capture(url, reply),
            headers=headers,
            address="",
            request_headers=(),
            captured_at=captured_at,
            source=self._archive.prefix,
        )

    def _address_of_capture(self, url: str, reply: Response) -> str:
        """Archives take /birds for /birds/, but the page's relative links need the slash."""
        capture = self._archive.capture_at(resolve(reply.header("content-location"), reply.url) or "")
        captured = normalize(capture[1]) if capture else None
        if captured and 200 <= reply.status < 300 and path_of(captured) == f"{path_of(url)}/":
            return f"{url}/"
        return url


def fetch_copies(
    wanted: Iterable[tuple[str, date | None]], archive: WebArchive, settings: Settings, waiting: Callable[[], None]
) -> Iterator[Response | Failure]:
    """Yields each URL's capture nearest to its day, as politely as a crawl would. `waiting` may raise to cancel.

    If the archive keeps failing, the last thing that it yields says so.
    """
    with asyncio.Runner() as runner:
        fetcher = ArchiveFetcher(archive, settings)
        try:
            yield from _Copies(fetcher, archive, settings, runner, waiting).fetch_all(wanted)
        finally:
            runner.run(fetcher.__aexit__())


class _Copies:
    """Paces the requests of `fetch_copies`."""

    def __init__(
        self,
        fetcher: ArchiveFetcher,
        archive: WebArchive,
        settings: Settings,
        runner: asyncio.Runner,
        waiting: Callable[[], None],
    ) -> None:
        self._fetcher = fetcher
        self._archive = archive
        self._delay = max(settings.delay, archive.least_delay)
        self._runner = runner
        self._waiting = waiting

    def fetch_all(self, wanted: Iterable[tuple[str, date | None]]) -> Iterator[Response | Failure]:
        rules: robots.RobotsRules | None = None
        for url, day in wanted:
            if rules is None:
                found = self._runner.run(self._fetcher.fetch_robots(self._delay))
                if not isinstance(found, robots.RobotsFile):
                    yield _giving_up(url, found)
                    return
                rules = robots.RobotsRules(found.body)
                self._delay = max(self._delay, rules.crawl_delay)
            if not rules.allows(self._archive.locate(url)):
                yield Failure(url, Cause.ROBOTS, "the archive's robots.txt forbids it")
                continue
            reply = self._fetch(url, day)
            if _is_away(reply):
                yield _giving_up(url, reply)
                return
            if isinstance(reply, Response) and not reply.captured_at:
                yield Failure(url, Cause.BAD_REPLY, f"the archive answered {reply.status}")
            else:
                yield dataclasses.replace(reply, url=url)

    def _fetch(self, url: str, day: date | None) -> Response | Failure:
        """Asks once more after a rest, if the archive asks for one that the user can wait for."""
        self._rest(self._delay)
        reply = self._runner.run(self._fetcher.fetch(url, self._delay, day=day))
        if not (isinstance(reply, Response) and _is_away(reply)):
            return reply
        rest = retry_after(reply, time.time())
        if rest is not None and rest > REST_AFTER_TOO_MANY:
            return reply
        self._rest(max(self._delay, REST_AFTER_TOO_MANY if rest is None else rest))
        return self._runner.run(self._fetcher.fetch(url, self._delay, day=day))

    def _rest(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._waiting()
            self._runner.run(asyncio.sleep(min(left, 0.2)))


def is_turning_away(reply: Response | Failure) -> bool:
    """Whether an archive refuses us or is out of reach, which cannot be the fault of the URL that was asked for."""
    if isinstance(reply, Response):
        return bool(reply.source) and not reply.captured_at and reply.status in _TURNED_AWAY
    return reply.cause in (Cause.DNS, Cause.CONNECTION, Cause.TLS, Cause.NO_NETWORK, Cause.PROXY)


def _is_away(reply: Response | Failure) -> bool:
    is_busy = isinstance(reply, Response) and not reply.captured_at and reply.status == HTTPStatus.SERVICE_UNAVAILABLE
    return is_busy or is_turning_away(reply)


def _giving_up(url: str, reply: Response | Failure) -> Failure:
    trouble = reply.detail if isinstance(reply, Failure) else f"it answered {reply.status}"
    detail = f"the archive cannot be asked now ({trouble}), so the remaining links were left too; try again later"
    return Failure(url, Cause.CONNECTION, detail)


def _original_headers(reply: Response) -> Headers:
    """The Wayback Machine puts a prefix before the site's headers, while pywb sends them among its own."""
    prefixed = [(name[len(_ORIGINAL) :], value) for name, value in reply.headers if name.lower().startswith(_ORIGINAL)]
    kept = [(name, value) for name, value in prefixed if name.lower() not in (*_OF_THE_BODY, "location")]
    for name, value in reply.headers:
        key = name.lower()
        is_the_sites = not prefixed and key not in _OF_THE_ARCHIVE
        if value and (is_the_sites or key in (*_OF_THE_BODY, "memento-datetime")):
            kept.append((name, value))
    return tuple(kept)


def _without_capture(url: str, reply: Response) -> Response | Failure:
    """Says what it means that the archive has answered for itself."""
    if reply.status == HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS or _tells_of_exclusion(reply):
        return Failure(url, Cause.WITHHELD, "the archive withholds its captures", len(reply.body))
    if reply.status == HTTPStatus.NOT_FOUND:
        return Failure(url, Cause.NOT_CAPTURED, "the archive has no capture of it", len(reply.body))
    if reply.status < 400:
        return Failure(url, Cause.BAD_REPLY, f"the reply has no date of capture; {_CHECK_ADDRESS}", len(reply.body))
    return dataclasses.replace(reply, url=url, source=origin_of(reply.url))


def _tells_of_exclusion(reply: Response) -> bool:
    notice = reply.header("x-archive-wayback-runtime-error")
    with contextlib.suppress(UnreadableError):
        notice += inflate(reply, _NOTICE_BYTES, truncate=True).decode(errors="replace")
    return any(mark in notice for mark in _EXCLUSIONS)


def _time_of(digits: str) -> float | None:
    """Reads a whole timestamp. A shorter one names no capture."""
    if len(digits) < len("YYYYMMDDhhmmss"):
        return None
    try:
        return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
