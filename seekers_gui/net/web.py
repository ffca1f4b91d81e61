"""One exchange over HTTP or HTTPS."""

import httpx

from seekers_gui.core.fetching import Headers, Response
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import authority_of, host_of, origin_of, site_of
from seekers_gui.net.cookies import SiteCookies
from seekers_gui.net.identity import user_agent
from seekers_gui.net.meter import Meter
from seekers_gui.net.transports import Transports, peer

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MAX_ERROR_PAGE = 1 << 20


class WebClient:
    """Speaks to the transport itself: httpx's client would parse each Location and keep every cookie."""

    def __init__(self, transports: Transports) -> None:
        self._transports = transports
        self._cookies = SiteCookies()

    async def get(self, url: str, headers: Headers, proxy: str, settings: Settings, meter: Meter) -> Response:
        site = site_of(host_of(url))
        request = _request(url, headers, settings)
        self._cookies.attach(site, request)
        reply = await self._transports.to(origin_of(url), proxy).handle_async_request(request)
        try:
            address, protocol = peer.get()
            self._cookies.remember(site, request, reply)
            body = await _body(reply, meter)
        finally:
            await reply.aclose()
        return Response(
            url,
            reply.status_code,
            _decoded(reply.headers),
            body,
            address="" if proxy else address,
            protocol=protocol,
            reason=reply.reason_phrase,
            request_headers=_decoded(request.headers),
        )


def _request(url: str, extra: Headers, settings: Settings) -> httpx.Request:
    headers = {
        "Host": authority_of(url),  # httpx would decode the name, and refuse some that browsers take.
        "User-Agent": user_agent(settings.contact),
        "Accept": _ACCEPT,
        "Accept-Encoding": "gzip, deflate, br, zstd",
    }
    # A validator that came from a server is sent back only if it is fit for a header.
    headers |= {name.title(): value for name, value in extra if value.isascii() and value.isprintable()}
    silence = {"connect": settings.timeout, "read": settings.timeout}
    return httpx.Request("GET", url, headers=headers, extensions={"timeout": silence})


async def _body(reply: httpx.Response, meter: Meter) -> bytes:
    if reply.is_success:
        length = reply.headers.get("content-length", "")
        meter.expect(reply.headers.get("content-type", ""), int(length) if length.isdecimal() else None)
    else:
        # The status is what counts, however long the page that comes with it.
        meter.limit, meter.truncate = min(meter.limit, _MAX_ERROR_PAGE), True
    parts = []
    async for chunk in reply.aiter_raw():
        parts.append(await meter.take(chunk))
        if len(parts[-1]) < len(chunk):
            break
    return b"".join(parts)


def _decoded(headers: httpx.Headers) -> Headers:
    return tuple((_text(name), _text(value)) for name, value in headers.raw)


def _text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
