import gzip
import hashlib
import io
import random
import zipfile
import zlib

import brotli
import pytest
import zstandard
from warcio.archiveiterator import ArchiveIterator

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.fetching import Response
from seekers_gui.corpus.export import warc
from seekers_gui.corpus.export.wacz import search_key
from seekers_gui.project.publish.exporting import Target, export
from seekers_gui.store import captures
from seekers_gui.store.crawl import urls
from tests.corpus.test_formats import write_titles

URL = "http://packed.example/"
PAGE = b"<p>Owls hunt at night.</p>" * 20
PACKED = {
    "zstd": zstandard.compress(PAGE),
    "br": brotli.compress(PAGE),
    "deflate": zlib.compress(PAGE),
    "X-Gzip": gzip.compress(PAGE),
    "gzip, br": brotli.compress(gzip.compress(PAGE)),
}


def archived(project, path, coding, body):
    """The heads and contents that a reader gets for a page which was captured twice."""
    url_id = urls.add(project.db, URL, "page", 0, None)
    headers = (("Content-Encoding", coding), ("Content-Length", str(len(body))))
    for moment in (1, 2):
        captures.add(project.db, url_id, captures.pack(Response(URL, 200, headers, body, moment)))
    write_titles(project, path, ["packed"], url=URL, content_sha256=hashlib.sha256(body).hexdigest())
    records = ArchiveIterator(io.BytesIO(path.read_bytes()), check_digests="raise")
    return [(one, one.content_stream().read()) for one in records if one.rec_type in ("response", "revisit")]


@pytest.mark.parametrize("coding", PACKED)
def test_a_coding_that_replay_tools_lack_is_undone(owls, out, coding):
    (first, content), (revisit, _) = archived(owls, out / "a.warc.gz", coding, PACKED[coding])
    renamed = [("X-Crawler-Content-Encoding", coding), ("X-Crawler-Content-Length", str(len(PACKED[coding])))]
    assert content == PAGE
    assert first.http_headers.headers == [*renamed, ("Content-Length", str(len(PAGE)))]
    assert revisit.http_headers.headers == renamed
    assert revisit.rec_headers["WARC-Payload-Digest"] == first.rec_headers["WARC-Payload-Digest"]


def test_a_body_that_cannot_be_decoded_stays_as_it_came(owls, out):
    (first, content), (revisit, _) = archived(owls, out / "a.warc.gz", "zstd", b"not zstd at all")
    assert content == b"not zstd at all"
    assert first.http_headers["Content-Encoding"] == revisit.http_headers["Content-Encoding"] == "zstd"


def test_a_large_gzipped_body_is_archived_as_it_came(owls, out):
    page = random.Random(0).randbytes(30_000).hex().encode()
    (_, content), _ = archived(owls, out / "a.warc.gz", "gzip", body := gzip.compress(page))
    assert content == page
    assert body in (out / "a.warc.gz").read_bytes()


def test_an_archive_and_its_index_are_the_same_however_the_work_is_shared(owls, out, monkeypatch):
    export(owls, Target(out / "at once.wacz"), PageFilter())
    monkeypatch.setattr(warc, "_BATCH_PAGES", 1)
    export(owls, Target(out / "page by page.wacz"), PageFilter())
    assert (out / "page by page.wacz").read_bytes() == (out / "at once.wacz").read_bytes()


def test_members_lie_where_replayweb_page_expects_them(owls, out):
    """It reads a member's own header only if the directory shows an extra field."""
    export(owls, Target(out / "a.wacz"), PageFilter())
    data = (out / "a.wacz").read_bytes()
    with zipfile.ZipFile(out / "a.wacz") as package:
        for member in package.infolist():
            extra = int.from_bytes(data[member.header_offset + 28 :][:2], "little") if member.extra else 0
            start = member.header_offset + 30 + len(member.filename) + extra
            assert data[start:][: member.file_size] == package.read(member)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://example.org/owls/", "org,example)/owls"),
        ("http://example.org//a//b/?q=/", "org,example)/a/b?q=/"),
        ("http://example.org/a%2Fb%2C%20%C3%89", "org,example)/a/b,%20%c3%89"),
        ("http://example.org/100%2525%23%", "org,example)/100%25%23%25"),
        ("http://example.org/?a1=1&A=2&u=x%26b%3Dc", "org,example)/?a=2&a1=1&b=c&u=x"),
        ("http://www2.example.org/", "org,example)/"),
    ],
)
def test_keys_are_those_that_pywb_looks_up(url, key):
    assert search_key(url) == key
