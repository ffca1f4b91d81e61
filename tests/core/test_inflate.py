import contextlib
import gzip
import tracemalloc
import zlib

import brotli
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.fetching import Response
from seekers_gui.core.inflate import inflate

PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=4),
    "zstd": zstandard.compress,
}
TEXT = b"".join(b"line %d of a page\n" % number for number in range(30_000))


def reply(body, coding):
    return Response("http://a.localhost/", 200, (("Content-Encoding", coding),), body)


def packed(data, *codings):
    for coding in codings:
        data = PACKERS[coding](data)
    return reply(data, ", ".join(codings))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.binary(max_size=300), st.lists(st.sampled_from(list(PACKERS)), max_size=4))
def test_any_nesting_is_undone(data, codings):
    assert inflate(packed(data, *codings), 1000) == data


@pytest.mark.parametrize("coding", PACKERS)
def test_the_limit_is_exact(coding):
    response = packed(TEXT, coding)
    assert inflate(response, len(TEXT)) == TEXT
    assert inflate(response, 100, truncate=True) == TEXT[:100]
    with pytest.raises(UnreadableError, match="larger than"):
        inflate(response, len(TEXT) - 1)


@pytest.mark.parametrize("codings", [("gzip", "gzip"), ("deflate",), ("br",), ("zstd", "br")])
def test_a_bomb_is_never_unpacked(codings):
    bomb = packed(bytes(40_000_000), *codings)
    tracemalloc.start()
    with pytest.raises(UnreadableError, match="larger than"):
        inflate(bomb, 1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6_000_000


@pytest.mark.parametrize("coding", PACKERS)
def test_a_stream_that_ends_early_gives_its_start(coding):
    start = inflate(reply(PACKERS[coding](TEXT)[:-200], coding), len(TEXT))
    assert start
    assert TEXT.startswith(start)


@pytest.mark.parametrize(
    ("body", "coding"),
    [
        (b"plain", "gzip"),
        (b"plain", "UTF-8"),
        (zlib.compress(b"plain", wbits=-15), "deflate"),
        (gzip.compress(b"pl") + gzip.compress(b"ain") + b"\n", "X-GZIP"),
    ],
    ids=["not-compressed", "no-coding", "bare-deflate", "members-and-junk"],
)
def test_sloppy_servers_are_understood(body, coding):
    assert inflate(reply(body, coding), 100) == b"plain"


def test_damage_and_endless_nesting_are_named():
    with pytest.raises(UnreadableError, match="damaged"):
        inflate(reply(b"\x1f\x8b" + b"junk" * 9, "gzip"), 100)
    with pytest.raises(UnreadableError, match="times over"):
        inflate(packed(b"deep", *["gzip"] * 5), 1000)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(list(PACKERS)), st.integers(0, 60), st.binary(min_size=1, max_size=9))
def test_damaged_streams_raise_nothing_else(coding, at, noise):
    body = PACKERS[coding](TEXT[:500])
    with contextlib.suppress(UnreadableError):
        assert len(inflate(reply(body[:at] + noise + body[at + 1 :], coding), 600)) <= 600
