"""Cookies, which go back to their site byte for byte, whatever their encoding."""

import re
import string
from collections import OrderedDict
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import quote, unquote, unquote_to_bytes

import httpx
from aiohttp import http_writer

MAX_COOKIE_SITES = 2000
MAX_COOKIE_CHARACTERS = 6000
"""Servers commonly refuse a header above 8 KB."""
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_UNESCAPED = string.punctuation.replace("%", "") + " \t"
_COOKIE_LINE = re.compile(rb"(?<=\r\nCookie: )[^\r]*")
_serialize_as_utf8 = http_writer._serialize_headers


class SiteCookies:
    """The cookies that sites have set. They are kept apart by site, bounded, and only in memory."""

    def __init__(self) -> None:
        self._jars: OrderedDict[str, httpx.Cookies] = OrderedDict()

    def attach(self, site: str, request: httpx.Request) -> None:
        if site in self._jars:
            self._jars.move_to_end(site)
            self._jars[site].set_cookie_header(request)

    def remember(self, site: str, request: httpx.Request, response: httpx.Response) -> None:
        # A cookie that could not be sent back would spoil every later request to the site.
        sent = [value for name, value in response.headers.raw if name.lower() == b"set-cookie"]
        lines = [line for line in sent if not _CONTROL.search(line)]
        if not lines:
            return
        if site not in self._jars:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._jars[site] = httpx.Cookies(CookieJar(policy))
        cookies = self._jars[site]
        headers = httpx.Headers([(b"set-cookie", _escaped(line)) for line in lines])
        cookies.extract_cookies(httpx.Response(200, headers=headers, request=request))
        if _size(cookies.jar) > MAX_COOKIE_CHARACTERS:
            del self._jars[site]
        elif len(self._jars) > MAX_COOKIE_SITES:
            self._jars.popitem(last=False)


def as_sent(cookies: str) -> str:
    """The value of a request's Cookie header as its site reads it, without the jar's escapes."""
    return unquote(cookies)


def _escaped(line: bytes) -> bytes:
    """Escapes a cookie's name and value, since the jar and aiohttp take only text. `_serialize` undoes it."""
    pair, semicolon, attributes = line.partition(b";")
    return quote(pair, safe=_UNESCAPED).encode() + semicolon + attributes


def _size(jar: CookieJar) -> int:
    return sum(len(f"{cookie.name}={cookie.value}; {cookie.path}") for cookie in jar)


def _serialize(status_line: str, headers: Any) -> bytes:
    """Writes a request's head with the very bytes of its cookies."""
    head = _serialize_as_utf8(status_line, headers)
    if "Cookie" not in headers:
        return head
    return _COOKIE_LINE.sub(lambda line: unquote_to_bytes(line[0]), head)


# aiohttp writes only UTF-8, and has no public hook between its headers and the socket.
http_writer._serialize_headers = _serialize
