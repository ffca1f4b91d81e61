"""Which proxy, if any, a URL goes through."""

import functools
import urllib.request

from seekers_gui.core.fetching import Cause
from seekers_gui.core.urls import WEB_SCHEMES, resolve
from seekers_gui.net.guard import is_loopback
from seekers_gui.net.meter import FetchError


class Proxies:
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
    if url is None or url.partition(":")[0] not in WEB_SCHEMES:
        # The address is left out of the message, since it may hold a password.
        raise FetchError(Cause.PROXY, "the proxy is not an HTTP proxy; set proxy to http://HOST:PORT, or to none")
    return url
