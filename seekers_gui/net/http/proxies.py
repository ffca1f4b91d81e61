"""Which proxy, if any, a URL goes through, and connections by way of SOCKS."""

import asyncio
import functools
import urllib.request
from collections.abc import Awaitable, Callable
from typing import Any

import aiohttp
import python_socks
from aiohttp.client_proto import ResponseHandler
from python_socks.async_.asyncio import Proxy
from yarl import URL

from seekers_gui.core.fetching import Cause, FetchError
from seekers_gui.core.urls import WEB_SCHEMES, resolve
from seekers_gui.net.guard import is_loopback

_SOCKS_PORT = 1080
# As in curl, the h and the a leave names to the proxy. GNOME writes plain socks.
_SOCKS_4, _SOCKS_5 = ("socks4", "socks4a"), ("socks", "socks5", "socks5h")
_REMOTE_DNS = ("socks4a", "socks5h")


class Proxies:
    """Chooses the proxy for each request, by the project's setting or the system's."""

    def __init__(self, setting: str) -> None:
        direct = setting.lower() == "none"
        self._named = "" if direct else setting
        self._system = {} if setting else urllib.request.getproxies()
        self._bypasses = functools.lru_cache(maxsize=8192)(urllib.request.proxy_bypass)

    def choose(self, scheme: str, host: str) -> str:
        """The proxy as the user or the system wrote it, or an empty string."""
        if self._named:
            return self._named
        proxy = self._system.get(scheme) or self._system.get("all")
        return proxy if proxy and not is_loopback(host) and not self._bypasses(host) else ""


def proxy_url(proxy: str) -> str:
    url = resolve(proxy if "://" in proxy else f"http://{proxy}")
    if url is None or url.partition(":")[0] not in (*WEB_SCHEMES, *_SOCKS_4, *_SOCKS_5) or not URL(url).host:
        # The address is left out of the message, since it may hold a password.
        remedy = "set proxy to http://HOST:PORT, socks5://HOST:PORT or none"
        raise FetchError(Cause.PROXY, f"the proxy's address is not understood; {remedy}")
    return url


class SocksConnector(aiohttp.TCPConnector):
    """`pin` gives the checked address that the proxy is to reach in place of a name."""

    def __init__(self, proxy: str, pin: Callable[[str], Awaitable[str]], **options: Any) -> None:
        super().__init__(**options)
        url = URL(proxy)
        kind = python_socks.ProxyType.SOCKS4 if url.scheme in _SOCKS_4 else python_socks.ProxyType.SOCKS5
        self._proxy = Proxy(kind, url.host or "", url.port or _SOCKS_PORT, url.user, url.password, rdns=True)
        self._pin = None if url.scheme in _REMOTE_DNS else pin
        self._tls = options["ssl"]

    async def _create_connection(
        self,
        req: aiohttp.ClientRequest,
        traces: object,
        timeout: aiohttp.ClientTimeout,  # noqa: ASYNC109
    ) -> ResponseHandler:
        """aiohttp-socks would put its own parser in place of our lenient one."""
        host = req.url.raw_host or ""
        tunnel = await self._proxy.connect(
            await self._pin(host) if self._pin else host, req.url.port or 0, timeout.connect
        )
        tls, name = (self._tls, host) if req.is_ssl() else (None, None)
        loop = asyncio.get_running_loop()
        return (await loop.create_connection(self._factory, sock=tunnel, ssl=tls, server_hostname=name))[1]
