"""httpx's transports, on aiohttp: one request costs the same with three connections as with hundreds."""

import socket
import ssl
import time
from collections import OrderedDict
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

import aiohttp
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from httpx_aiohttp import AiohttpTransport

from seekers_gui.core.fetching import PRODUCT_TOKEN, Headers
from seekers_gui.core.urls import is_web_url
from seekers_gui.net.dns import Resolver, preferred
from seekers_gui.net.http.cookies import as_sent
from seekers_gui.net.http.lenient_parser import make_lenient
from seekers_gui.net.http.proxies import SocksConnector, proxy_url

MAX_KEPT_ALIVE = 128
_KEEP_ALIVE_SECONDS = 4.0  # Under Apache's five, so that we are the side that hangs up.
_MAX_HEADER_BYTES = 65_536
_MAX_HEADERS = 2000


class Exchange(NamedTuple):
    """What the transport does not pass on."""

    address: str
    protocol: str
    request_headers: Headers


last_exchange: ContextVar[Exchange] = ContextVar("last_exchange")
"""That of this task's latest reply."""


class Transports:
    """`check` is called with each address just before a socket connects to it, and raises to refuse."""

    def __init__(self, resolver: Resolver, check: Callable[[str], None], tls: ssl.SSLContext) -> None:
        self._resolver = resolver
        self._check = check
        self._tls = tls
        self._made: dict[tuple[str, bool], AiohttpTransport] = {}
        self._kept_until: OrderedDict[str, float] = OrderedDict()

    def to(self, origin: str, proxy: str) -> httpx.AsyncBaseTransport:
        key = (proxy, self._keeps_alive(origin))
        if key not in self._made:
            url = proxy and proxy_url(proxy)
            self._made[key] = AiohttpTransport(
                verify=self._tls,
                proxy=httpx.Proxy(url, headers={"User-Agent": PRODUCT_TOKEN}) if is_web_url(url) else None,
                client=lambda: self._open(url, keep_alive=key[1]),
            )
        return self._made[key]

    async def close(self) -> None:
        for transport in self._made.values():
            await transport.aclose()

    def _keeps_alive(self, origin: str) -> bool:
        """aiohttp puts no bound on idle sockets, so only so many origins at a time may have one."""
        now = time.monotonic()
        while self._kept_until and next(iter(self._kept_until.values())) < now:
            self._kept_until.popitem(last=False)
        if origin not in self._kept_until and len(self._kept_until) >= MAX_KEPT_ALIVE:
            return False
        # An idle socket is closed at the second sweep at the latest.
        self._kept_until[origin] = now + 2 * _KEEP_ALIVE_SECONDS
        self._kept_until.move_to_end(origin)
        return True

    def _open(self, proxy: str, keep_alive: bool) -> aiohttp.ClientSession:
        options: dict[str, Any] = {
            "limit": 0,
            "ssl": self._tls,
            "resolver": _CachedNames(self._resolver),
            "use_dns_cache": False,
            "force_close": not keep_alive,
            "keepalive_timeout": _KEEP_ALIVE_SECONDS if keep_alive else None,
            # A proxy is the user's own choice, and is usually on their network.
            "socket_factory": None if proxy else self._checked_socket,
        }
        socks = proxy and not is_web_url(proxy)
        connector = (
            SocksConnector(proxy, self._checked_address, **options) if socks else aiohttp.TCPConnector(**options)
        )
        make_lenient(connector)
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            response_class=_RecordingResponse,
            middlewares=(_with_usual_case, _without_retry),
            max_line_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
            max_field_size=_MAX_HEADER_BYTES,
        )

    def _checked_socket(self, target: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = target
        self._check(str(address[0]))
        return socket.socket(family, kind, protocol)

    async def _checked_address(self, host: str) -> str:
        """A name that only the proxy can look up stands for itself."""
        if not (addresses := await self._resolver.addresses(host)):
            return host
        self._check(address := preferred(addresses))
        return address


async def _with_usual_case(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """httpx hands the names over in lower case, which no browser sends in HTTP/1.1, and some servers refuse."""
    fields = [(name.title(), value) for name, value in request.headers.items()]
    request.headers.clear()
    request.headers.extend(fields)
    return await send(request)


async def _without_retry(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Keeps aiohttp from repeating a request.

    After these two errors aiohttp would at once ask again, within the host's delay.
    """
    try:
        return await send(request)
    except (aiohttp.ClientConnectorError, aiohttp.ServerTimeoutError):
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError("the server hung up") from error


class _RecordingResponse(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        name = connection.transport.get_extra_info("peername") if connection.transport else None
        await super().start(connection)
        sent = tuple(
            (str(key), as_sent(value) if key == "Cookie" else value)
            for key, value in self.request_info.headers.items()
            if key != "Proxy-Authorization"
        )
        last_exchange.set(Exchange(name[0] if name else "", "HTTP/{}.{}".format(*self.version or (1, 1)), sent))
        # The transport fails on a reason phrase that is not UTF-8.
        self.reason = (self.reason or "").encode(errors="replace").decode()
        return self


class _CachedNames(AbstractResolver):
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        addresses = await self._resolver.addresses(host)
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, f"the name {host} was not found")
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        """The resolver belongs to the fetcher."""
