"""What a request brings back."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

PRODUCT_TOKEN = "Seekers"
"""The name that servers and their robots.txt know us by."""

REFUSING_STATUSES = (402, 403, 451)
"""With these a site turns the crawl away. They say nothing of the page itself."""

Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Response:
    """One reply as it was received. A redirect is a reply like any other: the engine follows it."""

    url: str
    status: int
    headers: Headers = ()
    body: bytes = b""
    """Without transfer coding, but still in its Content-Encoding: see `core.inflate`."""
    fetched_at: float = 0.0
    elapsed: float = 0.0
    address: str = ""
    protocol: str = "HTTP/1.1"
    reason: str = ""
    request_headers: Headers = ()
    source: str = ""
    """The archive's address, or the name of the user's file, if it did not come from the site itself."""
    captured_at: float | None = None
    """When the site sent it, if that was to an archive or to another crawler."""

    @property
    def sent_at(self) -> float:
        """When the site sent it, to us or to anyone else."""
        return self.captured_at or self.fetched_at

    def header(self, name: str) -> str:
        """The first value of a header, or an empty string."""
        return next(iter(self.header_values(name)), "")

    def header_values(self, name: str) -> list[str]:
        name = name.lower()
        return [value for key, value in self.headers if key.lower() == name]

    def showing(self, rendered: bytes | None) -> "Response":
        """The response as readers are given it: with a browser's document for a body, if there is one."""
        if rendered is None:
            return self
        kept = (header for header in self.headers if header[0].lower() not in ("content-type", "content-encoding"))
        return replace(self, headers=(("content-type", "text/html; charset=utf-8"), *kept), body=rendered)


@dataclass(frozen=True, slots=True)
class Resource:
    """A script, or data that a script asks for."""

    url: str
    headers: Headers
    is_script: bool


Load = Callable[[Resource], Coroutine[Any, Any, Response | None]]
"""A browser's only way to the network."""


@dataclass(frozen=True, slots=True)
class Rendering:
    """The document that a browser has made of a page."""

    document: bytes
    """HTML in UTF-8."""
    moved_to: str = ""
    """Where a script wanted to take the browser."""
    had_sandbox: bool = True


class BrowserFault(StrEnum):
    """Why a browser renders no page at all. Each value ends the sentence “The browser…”."""

    NO_START = "did not start"
    NO_TAB = "opens no tab for other programs"
    NO_PAGE = "shows no page"
    NO_SCRIPTS = "runs no scripts"


class BrowserError(Exception):
    """No browser renders pages. The arguments pair each program with its `BrowserFault`; a cluster gives none."""


class Cause(StrEnum):
    """Why a request brought no reply that could be used."""

    PRIVATE_ADDRESS = "private-address"
    DNS = "dns"
    NO_NETWORK = "no-network"
    LOGIN_PAGE = "login-page"
    CONNECTION = "connection"
    PROXY = "proxy"
    TLS = "tls"
    TIMEOUT = "timeout"
    TOO_SLOW = "too-slow"
    TOO_LARGE = "too-large"
    UNWANTED_TYPE = "unwanted-type"
    BAD_REPLY = "bad-reply"
    ROBOTS = "robots"
    WORKER_LOST = "worker-lost"
    NOT_CAPTURED = "not-captured"
    OUTSIDE_WINDOW = "outside-window"
    WITHHELD = "withheld"


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that brought no usable reply, and why."""

    url: str
    cause: Cause
    detail: str
    """A plain phrase for the user."""
    received: int = 0
    """Bytes that were downloaded all the same."""
    address: str = ""
    """The private address that was refused."""


class FetchError(Exception):
    """Ends a transfer. The fetcher turns it into a Failure."""

    def __init__(self, cause: Cause, detail: str, address: str = "") -> None:
        super().__init__(detail)
        self.cause = cause
        self.address = address
