"""Cookies, kept apart by site, bounded, and only in memory."""

from collections import OrderedDict
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

MAX_SITES = 2000
MAX_SITE_CHARACTERS = 6000
"""Servers commonly refuse a header above 8 KB."""


class SiteCookies:
    def __init__(self) -> None:
        self._jars: OrderedDict[str, httpx.Cookies] = OrderedDict()

    def attach(self, site: str, request: httpx.Request) -> None:
        if site in self._jars:
            self._jars.move_to_end(site)
            self._jars[site].set_cookie_header(request)

    def remember(self, site: str, request: httpx.Request, response: httpx.Response) -> None:
        # One that could not be sent back would spoil every later request to the site.
        lines = [line for line in response.headers.get_list("set-cookie") if line.isascii() and line.isprintable()]
        if not lines:
            return
        if site not in self._jars:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._jars[site] = httpx.Cookies(CookieJar(policy))
        cookies = self._jars[site]
        cookies.extract_cookies(httpx.Response(200, headers=[("set-cookie", line) for line in lines], request=request))
        if _size(cookies.jar) > MAX_SITE_CHARACTERS:
            del self._jars[site]
        elif len(self._jars) > MAX_SITES:
            self._jars.popitem(last=False)


def _size(jar: CookieJar) -> int:
    return sum(len(f"{cookie.name}={cookie.value}; {cookie.path}") for cookie in jar)
