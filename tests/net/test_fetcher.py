import asyncio
import gzip
import itertools
import time

import pytest

from seekers_gui import __version__
from seekers_gui.core.fetching import Cause
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import normalize, path_of
from seekers_gui.extract.reading import read_document
from seekers_gui.net import fetcher
from seekers_gui.net.http import connections, cookies
from seekers_gui.net.limits import Bandwidth
from seekers_gui.net.robots import redirect_target
from tests.support.web import Reply, redirect, unused_port


def in_turn(*urls):
    async def scenario(fetcher):
        return [await fetcher.fetch(url) for url in urls]

    return scenario


def test_a_reply_comes_back_as_it_was_sent(site, fetch):
    body = gzip.compress(b"owls")
    url = site.route("/a%20b?q=%2F|[]", Reply(body, headers=[("Content-Encoding", "gzip"), ("X", "1"), ("X", "ü")]))
    response = fetch(url, {"headers": (("If-None-Match", '"v1"'), ("If-Modified-Since", "a\r\nb: c"))})
    assert (response.url, response.status, response.reason, response.body) == (url, 200, "OK", body)
    assert response.header_values("x") == ["1", "ü"]
    assert (response.address, response.protocol) == ("127.0.0.1", "HTTP/1.1")
    assert response.elapsed > 0
    assert {name.lower(): value for name, value in response.request_headers} == site.requests[0].headers
    assert site.requests[0].headers["if-none-match"] == '"v1"'


@pytest.mark.parametrize("kept_alive", [0, 1])
def test_the_recorded_request_is_the_one_on_the_wire(run, monkeypatch, kept_alive):
    monkeypatch.setattr(connections, "MAX_KEPT_ALIVE", kept_alive)
    heads = []

    async def answer(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write("HTTP/1.0 200 OK\r\nSet-Cookie: town=Köln\r\n\r\n".encode())
        writer.close()

    async def scenario(fetcher):
        async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
            url = normalize(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/ä|[%2f]^'%?q={{`|\\}}%&'")
            return [await fetcher.fetch(url, headers=(("if-none-match", "v"),)) for _ in range(2)][1]

    response = run(scenario)
    fields = "".join(f"{name}: {value}\r\n" for name, value in response.request_headers)
    assert heads[1] == f"GET {path_of(response.url)} HTTP/1.1\r\n{fields}\r\n"
    names = ["Host", "User-Agent", "Accept", "Accept-Encoding", "If-None-Match", "Cookie", "Connection"]
    assert [name for name, _ in response.request_headers] == names[: len(names) - kept_alive]


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/é?é".encode(), "/%C3%A9?%C3%A9"),
        (b"/h\xe9ron%20x?\xe9=1&b", "/h%E9ron%20x?%E9=1&b"),
        (b"/\x92\xb9", "/%92%B9"),
    ],
)
def test_a_location_keeps_its_bytes(site, fetch, location, path):
    response = fetch(site.route("/", Reply(raw=b"HTTP/1.1 301 Moved\r\nLocation: %s\r\n\r\n" % location)))
    assert redirect_target(response) == site.url(path)


@pytest.mark.parametrize("status", [301, 404])
@pytest.mark.parametrize("rest", [b"Content-Length: 99\r\n\r\nshort", b"Transfer-Encoding: chunked\r\n\r\n9\r\nsho"])
def test_a_status_outlives_a_body_that_ends_early(site, fetch, status, rest):
    response = fetch(site.route("/", Reply(raw=b"HTTP/1.1 %d X\r\nLocation: /new\r\n%s" % (status, rest))))
    assert (response.status, response.header("location")) == (status, "/new")


def test_a_status_outlives_a_body_that_stalls(site, fetch):
    assert fetch(site.route("/", Reply("ab", status=404, drip=60)), timeout=0.3).status == 404


def test_the_largest_sitemap_that_the_protocol_allows_is_read(site, fetch):
    body = b"<urlset><url><loc>http://a.test/first</loc></url>%s<url><loc>http://a.test/last</loc></url></urlset>"
    body %= (b"<x/>" + b" " * 1020) * 51_199
    response = fetch(site.route("/", Reply(body.ljust(52_428_800), content_type="text/xml")), max_body_mb=50)
    links = read_document(response, 50 << 20).links
    assert {link.url for link in links} == {"http://a.test/first", "http://a.test/last"}


@pytest.mark.parametrize("location", ["/next", "http://[broken", "mailto:x"])
def test_a_redirect_is_not_followed(site, fetch, location):
    assert fetch(site.route("/", redirect(location))).header("location") == location
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("contact", "comment"),
    [("", ""), ("lab@uni.example", " (+lab@uni.example)"), ("Büro (2)\r\nX: y", " (+B%C3%BCro %282%29 X: y)")],
)
def test_the_user_agent_is_honest_and_safe(site, fetch, contact, comment):
    fetch(site.url(), contact=contact)
    assert site.requests[0].headers["user-agent"] == f"Seekers/{__version__}{comment}"


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.0 200 Gr\xfc\xdfe\r\nX: \xff\r\n\r\nhello",
        b"HTTP/1.1 200\nContent-Length: 5\n\nhello",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nX: a\r\n b\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Security-Policy: " + b"x" * 30_000 + b"\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Type: text/plain\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello, and more than was announced",
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nContent-Length: 5, 5\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
        b"\r\nHTTP/1.1 200 OK\r\nno colon\r\nBad Name: x\r\nX : y\r\nZ: \0\r\n\r\nhello",
    ],
    ids=lambda raw: repr(raw[9:50]),
)
def test_sloppy_replies_are_read(site, fetch, raw):
    assert fetch(site.route("/", Reply(raw=raw))).body == b"hello"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(raw=b""), Cause.CONNECTION),
        (Reply(raw=b"SSH-2.0-server\r\n\r\n"), Cause.BAD_REPLY),
        (Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort"), Cause.CONNECTION),
        (Reply(raw=b"HTTP/1.1 200 OK\r\n" + b"X: y\r\n" * 9000 + b"\r\n"), Cause.BAD_REPLY),
        (Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n"), Cause.TOO_LARGE),
        (Reply(itertools.repeat(bytes(50_000))), Cause.TOO_LARGE),
    ],
)
def test_broken_replies_fail_and_are_asked_for_once(site, fetch, reply, cause):
    assert fetch(site.route("/", reply), max_body_mb=1).cause == cause
    assert site.paths == ["/"]


def test_a_name_that_only_browsers_accept(web, fetch):
    assert fetch(web.site("xn--ls8h").route("//a^b?%", "hello")).body == b"hello"


def test_a_hang_up_on_a_reused_connection_is_not_retried(site, run):
    results = run(in_turn(site.route("/", "fine"), site.route("/drop", Reply(raw=b""))))
    assert results[1].cause == Cause.CONNECTION
    assert site.paths == ["/", "/drop"]
    assert len({request.client_port for request in site.requests}) == 1


def test_silence_and_dripping_end(site, fetch, monkeypatch):
    assert fetch(site.route("/silent", Reply(delay=60)), timeout=0.1).cause == Cause.TIMEOUT
    assert fetch(site.route("/stalls", Reply("ab", drip=60)), timeout=0.1).cause == Cause.TIMEOUT
    monkeypatch.setattr(fetcher, "TOTAL_SECONDS", 0.3)
    assert fetch(site.route("/drips", Reply(itertools.repeat(b"x"), drip=0.02))).cause == Cause.TOO_SLOW


def test_the_size_cap_is_exact_and_can_truncate(site, fetch):
    url = site.route("/", Reply([b"01234", b"56789"]))
    assert fetch(url, {"limit": 10}).body == b"0123456789"
    assert fetch(url, {"limit": 9}).received == 10
    assert fetch(url, {"limit": 7, "truncate": True}).body == b"0123456"
    assert fetch(site.route("/gone", Reply(itertools.repeat(bytes(9999)), status=410))).status == 410


def test_an_unwanted_type_is_left_unread(site, fetch):
    options = {"accepts": lambda media_type: media_type == "text/html"}
    failure = fetch(site.route("/film", Reply("x", content_type="video/mp4", drip=60)), options)
    assert (failure.cause, failure.received) == (Cause.UNWANTED_TYPE, 0)
    assert fetch(site.route("/", Reply("x", content_type="TEXT/HTML ; charset=x")), options).status == 200
    assert fetch(site.route("/gone", Reply(status=404, content_type="image/png")), options).status == 404


def test_bandwidth_is_shared_and_saves_up_only_a_second():
    now = 0.0
    bandwidth = Bandwidth(1000, lambda: now)
    assert [bandwidth.pause_after(500) for _ in range(3)] == [0.5, 1.0, 1.5]
    now = 100.0
    assert [bandwidth.pause_after(1000) for _ in range(2)] == [0.0, 1.0]


def test_waiting_for_bandwidth_is_not_held_against_the_server(site, fetch, monkeypatch):
    monkeypatch.setattr(fetcher, "TOTAL_SECONDS", 1.0)
    started = time.monotonic()
    assert len(fetch(site.route("/", bytes(120_000)), bandwidth_kb=100).body) == 120_000
    assert time.monotonic() - started > 1.1


def test_cancellation_passes_through(site, run):
    url = site.route("/", Reply(delay=60))
    with pytest.raises(TimeoutError):
        run(lambda fetcher: asyncio.wait_for(fetcher.fetch(url), 0.05))


def test_what_cannot_be_reached_is_named(fetch):
    assert fetch(f"http://127.0.0.1:{unused_port()}/").detail == "the server refused the connection"
    assert fetch("http://unknown.test/").cause == Cause.DNS
    assert "protocols" in fetch("ftp://files.localhost/").detail


def test_cookies_stay_with_their_site(web, run):
    one, other = web.site("one"), web.site("other")
    jar = [("Set-Cookie", "pass=1"), ("Set-Cookie", "wide=1; Domain=localhost"), ("Set-Cookie", "odd=\x7f")]
    run(in_turn(one.route("/", Reply(status=302, headers=jar)), one.url("/b"), other.url()))
    assert "pass=1" in one.requests[1].headers["cookie"]
    assert "odd" not in one.requests[1].headers["cookie"]
    assert "cookie" not in other.requests[0].headers


@pytest.mark.parametrize("cookie", ["town=Voilà".encode(), "töwn=Köln".encode("latin-1"), b'a="50% b%0d%0aX:%F6"'])
def test_a_cookie_goes_back_as_it_came(site, run, cookie):
    head = b"HTTP/1.1 302 Found\r\nX: \xff\r\nSet-Cookie: %s; Path=/\r\nSet-Cookie: bad=\x01\r\n\r\n" % cookie
    run(in_turn(site.route("/", Reply(raw=head)), site.url("/b")))
    assert site.requests[1].headers["cookie"].encode("latin-1") == cookie


def test_cookies_are_bounded(web, run, monkeypatch):
    monkeypatch.setattr(cookies, "MAX_COOKIE_SITES", 2)
    sites = [web.site(f"s{number}") for number in range(3)]
    for site in sites:
        site.fallback = lambda request: Reply(headers={"Set-Cookie": f"c{request.path[1:]}={'x' * 900}"})
    run(in_turn(*[site.url() for site in sites], *[sites[0].url(f"/{number}") for number in range(30)]))
    sizes = [len(request.headers.get("cookie", "")) for request in sites[0].requests]
    assert sizes[1] == 0
    assert 0 < max(sizes) <= cookies.MAX_COOKIE_CHARACTERS


def test_only_so_many_idle_sockets_are_kept(web, run, monkeypatch):
    monkeypatch.setattr(connections, "MAX_KEPT_ALIVE", 2)
    monkeypatch.setattr(connections, "_KEEP_ALIVE_SECONDS", 60)
    sites = [web.site(f"s{number}") for number in range(4)]
    run(in_turn(*[site.url() for site in sites * 2]))
    assert [len({request.client_port for request in site.requests}) for site in sites] == [1, 1, 2, 2]


def test_private_addresses_are_refused_however_they_are_named(web, names, fetch):
    site = web.site()
    names["innocent.test"] = ("127.0.0.1",)
    for host in ("127.0.0.1", "a.localhost", "innocent.test"):
        url = f"http://{host}:{site.port}/"
        assert fetch(url, allow_private=False).cause == Cause.PRIVATE_ADDRESS
        assert fetch(url).status == 404
    assert len(site.requests) == 3


@pytest.mark.parametrize("name", ["", "birds"])
def test_the_guard_also_stands_at_the_socket(web, fetch, monkeypatch, name):
    async def fooled(*_, **__):
        return ("127.0.0.1",)

    monkeypatch.setattr(fetcher.Fetcher, "_permitted", fooled)
    site = web.site(name)
    assert fetch(site.url(), allow_private=False).cause == Cause.PRIVATE_ADDRESS
    assert not site.requests


def test_new_settings_hold_for_an_open_connection(site, run):
    async def scenario(fetcher):
        await fetcher.fetch(site.url())
        fetcher.configure(Settings())
        return await fetcher.fetch(site.url()), await fetcher.address_of(site.host)

    assert [result.cause for result in run(scenario)] == [Cause.PRIVATE_ADDRESS] * 2


def test_a_lost_network_is_told_from_a_dead_host(site, names, run):
    route = [False]

    async def scenario(fetcher):
        assert (await fetcher.fetch(f"http://127.0.0.1:{unused_port()}/")).cause == Cause.CONNECTION
        assert (await fetcher.address_of("back.test")).cause == Cause.NO_NETWORK
        assert not await fetcher.network_is_up()
        route[0], names["back.test"] = True, ("127.0.0.1",)
        assert await fetcher.network_is_up()
        assert await fetcher.address_of("back.test") == "127.0.0.1"

    run(scenario, routed=lambda: route[0])


def test_a_page_may_come_with_hundreds_of_headers(site, fetch):
    links = "".join(f"Link: </{number}.js>; rel=preload\r\n" for number in range(500))
    reply = Reply(raw=f"HTTP/1.1 200 OK\r\n{links}Content-Length: 4\r\n\r\npage".encode())
    assert fetch(site.route("/", reply)).body == b"page"
