"""The responses as they were received, in WARC 1.1."""

import base64
import hashlib
import os
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import chain, islice
from typing import IO, NamedTuple

from seekers_gui.core.corpus.filters import iso_time
from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.fetching import Headers, Response
from seekers_gui.core.inflate import codings_of, inflate
from seekers_gui.core.lookahead import drawn_ahead
from seekers_gui.core.privacy import shareable_headers
from seekers_gui.core.urls import is_web_url, path_of, without_route
from seekers_gui.corpus.export.columns import PageColumn, columns_named
from seekers_gui.corpus.export.record import ARCHIVE_FIELDS, SOFTWARE, ExportJob, Record, erased
from seekers_gui.store import captures
from seekers_gui.store.corpus import exports
from seekers_gui.store.database import Database

_BREAKS = re.compile("[\r\n\0]+")
# Indexers pass over metadata of this type alone. Any other, they would replay in place of the page.
_FIELDS = "application/warc-fields"
_REQUEST, _RESPONSE = "application/http; msgtype=request", "application/http; msgtype=response"
_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
_NO_DATE = "1970-01-01T00:00:00Z"
_MAX_DECODED = 256 << 20
# The best compression takes several times as long, for a file that is a little smaller.
_QUICK = zlib.Z_BEST_SPEED
_GZIP = 16 + zlib.MAX_WBITS
_BODY_THAT_OUTWEIGHS_ITS_HEAD = 10_000
# Compressing and hashing need no GIL. With more threads, the rest would hold them up.
_THREADS = min(os.cpu_count() or 1, 4)
_BATCH_BYTES = 2 << 20
_BATCH_PAGES = 100


@dataclass(frozen=True, slots=True)
class Archived:
    """A response that has been written, and where it lies in the file."""

    response: Response
    offset: int
    length: int
    digest: str
    record: Record | None
    """None for a redirect, and for any capture but that of the exported version."""
    is_revisit: bool
    is_decoded: bool


class _Capture(NamedTuple):
    """A stored response that is to be archived."""

    response: Response
    sha256: bytes | None = None
    """Of its body. A redirect has none, since nothing refers to it."""
    record: Record | None = None
    truncated: bool = False


def write_warc(job: ExportJob) -> None:
    with job.draft.open("wb") as file:
        for _ in archive(job, file):
            pass


def archive(job: ExportJob, file: IO[bytes]) -> Iterator[Archived]:
    """Writes each page after the redirects that lead to it, and yields each response once it is written."""
    columns, records = columns_named(job.db, ARCHIVE_FIELDS), iter(job.records)
    first = list(islice(records, 1))
    written = file.write(_warcinfo(job.title, first[0].fetched_at if first else _NO_DATE))
    batches = _batches(_histories(job.db, chain(first, records)))
    with ThreadPoolExecutor(_THREADS) as threads:
        for packing in drawn_ahead((threads.submit(_Part, batch, columns) for batch in batches), _THREADS):
            part, start = packing.result(), written
            written += file.write(part.packed)
            yield from (replace(archived, offset=start + archived.offset) for archived in part.archived)


def _histories(db: Database, records: Iterable[Record]) -> Iterator[list[_Capture]]:
    """Gives each page's captures, after those of the redirects that lead to it."""
    written: set[str] = set()
    later_pages: list[str] = []
    for record in records:
        capture_id = exports.capture_of(db, record.url, record.content_sha256)
        if capture_id is None:
            raise erased(record.url)
        hops = [_Capture(captures.response(db, hop_id)) for hop_id in exports.redirects_to(db, record.url)]
        yield [*hops, *_captures(db, record.url, {capture_id: record})]
        written.add(record.url)
        later_pages += record.joined_pages[1:]
    # A thread's later pages have records of their own only in an export of all pages.
    yield from (list(_captures(db, url, {})) for url in later_pages if url not in written)


def _captures(db: Database, url: str, records: dict[int, Record]) -> Iterator[_Capture]:
    for capture_id, sha256 in exports.captures_of(db, url):
        response = captures.response(db, capture_id)
        lost = not response.body and captures.has_lost_its_body(db, capture_id)
        yield _Capture(response, sha256, records.get(capture_id), lost)


def _batches(histories: Iterable[list[_Capture]]) -> Iterator[list[list[_Capture]]]:
    batch, size = [], 0
    for history in histories:
        batch.append(history)
        size += sum(len(capture.response.body) for capture in history)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_PAGES:
            yield batch
            batch, size = [], 0
    yield batch


def _warcinfo(title: str, date: str) -> bytes:
    fields = {"software": SOFTWARE, "format": "WARC File Format 1.1", "isPartOf": title, "robots": "obey"}
    block = _fields(fields.items())
    names = {"WARC-Record-ID": _record_id("warcinfo", block.hex(), date), "WARC-Date": date}
    return _packed("", "warcinfo", block, names, _FIELDS)


class _Part:
    """The WARC records of some pages. Ids and dates come from the captures, so the same pages give the same bytes."""

    def __init__(self, histories: list[list[_Capture]], columns: list[PageColumn]) -> None:
        self.packed = bytearray()
        self._columns = columns
        self.archived = [archived for history in histories for archived in self._add_history(history)]

    def _add_history(self, history: list[_Capture]) -> Iterator[Archived]:
        """A capture that brought nothing new refers to the one that it confirms."""
        by_body: dict[bytes, Archived] = {}
        latest = None
        for capture in history:
            status = capture.response.status
            if capture.sha256 is not None and status < 300:
                yield (archived := self._add(capture, by_body.get(capture.sha256)))
                latest = by_body.setdefault(capture.sha256, archived)
            else:
                yield self._add(capture, latest if status == HTTPStatus.NOT_MODIFIED else None)

    def _add(self, capture: _Capture, same: Archived | None) -> Archived:
        response, _, record, truncated = capture
        url, offset = response.url, len(self.packed)
        own_id = _record_id("response", url, response.fetched_at)
        date = {"WARC-Date": iso_time(response.sent_at)}
        names = {"WARC-Record-ID": own_id, **date} | ({"WARC-IP-Address": response.address} if response.address else {})
        if truncated:
            names["WARC-Truncated"] = "unspecified"
        plain = None if same else _decoded(response)
        decoded = same.is_decoded if same else plain is not None
        if same:
            digest = same.digest
            head = _response_head(response, None, decoded=decoded) if is_web_url(url) else b""
            self.packed += _packed(url, "revisit", head, names | _reference(response, same), _RESPONSE if head else "")
        elif is_web_url(url):
            body = response.body if plain is None else plain
            names["WARC-Payload-Digest"] = digest = _digest(body)
            block = _response_head(response, body, decoded=decoded) + body
            is_compressed = codings_of(response) and not decoded and len(body) > _BODY_THAT_OUTWEIGHS_ITS_HEAD
            level = zlib.Z_NO_COMPRESSION if is_compressed else _QUICK
            self.packed += _packed(url, "response", block, names, _RESPONSE, level)
        else:
            names["WARC-Payload-Digest"] = digest = _digest(response.body)
            self.packed += _packed(url, "resource", response.body, names, response.header("content-type"))
        archived = Archived(response, offset, len(self.packed) - offset, digest, record, same is not None, decoded)
        beside = {**date, "WARC-Concurrent-To": own_id}
        if is_web_url(url):
            line = f"GET {path_of(without_route(url))} HTTP/1.1"
            head = _http_head(line, _lines(response.request_headers))
            self.packed += _packed(
                url, "request", head, {"WARC-Record-ID": _record_id("request", own_id), **beside}, _REQUEST
            )
        if record:
            block = _fields([(column.name, column.cell(record)) for column in self._columns])
            names = {"WARC-Record-ID": _record_id("metadata", own_id, block.hex()), **beside}
            self.packed += _packed(url, "metadata", block, names, _FIELDS)
        return archived


def _packed(url: str, kind: str, block: bytes, names: dict[str, str], media_type: str, level: int = _QUICK) -> bytes:
    """Makes one record, compressed by itself (WARC 1.1, section 4 and annex D)."""
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,
        **names,
        "WARC-Block-Digest": _digest(block),
        "Content-Type": media_type or "application/octet-stream",
        "Content-Length": len(block),
    }
    record = b"".join((b"WARC/1.1\r\n", _fields(fields.items()), b"\r\n", block, b"\r\n\r\n"))
    return zlib.compress(record, level, _GZIP)


def _digest(data: bytes) -> str:
    return f"sha1:{base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()}"


def _http_head(first_line: str, lines: Iterable[tuple[str, str]]) -> bytes:
    return "\r\n".join([first_line, *(f"{name}: {value}" for name, value in lines), "", ""]).encode()


def _reference(response: Response, same: Archived) -> dict[str, str]:
    """WARC 1.1, 6.7."""
    unchanged = response.status == HTTPStatus.NOT_MODIFIED
    return {
        "WARC-Profile": _PROFILES + ("server-not-modified" if unchanged else "identical-payload-digest"),
        "WARC-Payload-Digest": same.digest,
        "WARC-Refers-To": _record_id("response", same.response.url, same.response.fetched_at),
        "WARC-Refers-To-Target-URI": same.response.url,
        "WARC-Refers-To-Date": iso_time(same.response.sent_at),
    }


def _decoded(response: Response) -> bytes | None:
    """The plain body, or None where it stays as it came. A single gzip is the only coding that all readers undo."""
    if not codings_of(response) or response.header_values("content-encoding") == ["gzip"]:
        return None
    try:
        return inflate(response, _MAX_DECODED)
    except UnreadableError:
        return None


def _response_head(response: Response, body: bytes | None, *, decoded: bool) -> bytes:
    """Renames the headers that do not hold for the archived body, which a revisit lacks."""
    untrue = {"transfer-encoding", *(("content-encoding", "content-length") if decoded else ())}
    if body is not None and response.header("content-length") != str(len(body)):
        untrue.add("content-length")
    received = _lines(response.headers)
    lines = [(f"X-Crawler-{name}" if name.lower() in untrue else name, value) for name, value in received]
    if body is not None and lines != received and "content-length" in untrue:
        lines.append(("Content-Length", str(len(body))))
    protocol = response.protocol if response.protocol == "HTTP/1.0" else "HTTP/1.1"
    return _http_head(f"{protocol} {response.status} {_one_line(response.reason)}", lines)


def _fields(pairs: Iterable[tuple[str, object]]) -> bytes:
    lines = [f"{name}: {value}" for name, value in pairs if value is not None and value != ""]
    # One look at all lines spares nearly every record a look at each.
    if not "".join(lines).isprintable():
        lines = list(map(_one_line, lines))
    return "\r\n".join([*lines, ""]).encode()


def _lines(headers: Headers) -> list[tuple[str, str]]:
    return [(_one_line(name), _one_line(value)) for name, value in shareable_headers(headers)]


def _one_line(text: str) -> str:
    if text.isprintable():
        return text
    return _BREAKS.sub(" ", text).encode(errors="replace").decode()


def _record_id(*parts: object) -> str:
    return f"<{uuid.uuid5(uuid.NAMESPACE_URL, ascii(parts)).urn}>"
