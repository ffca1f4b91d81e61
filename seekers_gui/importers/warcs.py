"""Reads WARC files (ISO 28500) a record at a time, and finds its way on after a damaged one.

warcio parses the headers. Its own iterator ends at the first damage, and passes a cut record off as whole.
"""

import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

WARC_SUFFIXES = (".warc", ".warc.gz")

_VERSION_LINES = (b"WARC/1.", b"WARC/0.1")
_GZIP = b"\x1f\x8b\x08"
_CHUNK = 1 << 16
_LONGEST_LINE = 1 << 16
_MOST_HEADERS = 1000


@dataclass(frozen=True, slots=True)
class WarcRecord:
    """A whole record of a WARC file."""

    headers: StatusAndHeaders
    block: bytes | None
    """It is None if it was not wanted."""

    def header(self, name: str) -> str:
        return str(self.headers.get_header(name, ""))


@dataclass(frozen=True, slots=True)
class WarcDamage:
    """A stretch of the file that could not be read."""

    start: int
    reaches_the_end: bool


class _DamageError(Exception):
    """The bytes at hand are no whole record."""


def is_warc(start: bytes) -> bool:
    """Tells by a file's first few thousand bytes."""
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(wbits=31).decompress(start, 16)
        except zlib.error:
            return False
    return start.lstrip().startswith(_VERSION_LINES)


def is_wacz(names: Iterable[str]) -> bool:
    """Tells by the names in a ZIP file. A WACZ file keeps its WARC files in the folder `archive`."""
    return any(name.startswith("archive/") and name.lower().endswith(WARC_SUFFIXES) for name in names)


def records_in(file: IO[bytes], wants: Callable[[StatusAndHeaders, int], bool]) -> Iterator[WarcRecord | WarcDamage]:
    """Yields every record. `wants` is given its headers and its length, and says whether to keep its block."""
    is_packed = _is_packed(file)
    offset: int | None = 0
    damaged_from: int | None = None
    while offset is not None:
        stream = _Stream(file, offset, is_packed=is_packed)
        try:
            while record := _next_record(stream, wants):
                if damaged_from is not None:
                    yield WarcDamage(damaged_from, reaches_the_end=False)
                    damaged_from = None
                yield record
            break
        except _DamageError:
            if damaged_from is None:
                damaged_from = stream.record_start
            offset = _find(file, _GZIP if is_packed else b"WARC/", stream.record_start + 1)
    if damaged_from is not None:
        yield WarcDamage(damaged_from, reaches_the_end=True)


def _is_packed(file: IO[bytes]) -> bool:
    """The file's very start may be what is damaged, so a later record may have to tell."""
    if file.read(_CHUNK).lstrip().startswith(_VERSION_LINES):
        return False
    offset = _find(file, _GZIP, 0)
    while offset is not None:
        file.seek(offset)
        if is_warc(file.read(_CHUNK)):
            return True
        offset = _find(file, _GZIP, offset + 1)
    return False


def _next_record(stream: "_Stream", wants: Callable[[StatusAndHeaders, int], bool]) -> WarcRecord | None:
    if not stream.begin_record():
        return None
    lines = [stream.line()]
    if not lines[0].startswith(_VERSION_LINES):
        raise _DamageError
    while lines[-1].strip():
        lines.append(stream.line())
        # Where a record was cut within its headers, the next one's first line ends one of them.
        if len(lines) > _MOST_HEADERS or lines[-1].rstrip().endswith((b"WARC/1.0", b"WARC/1.1")):
            raise _DamageError
    headers = StatusAndHeadersParser([], verify=False).parse(io.BytesIO(b"".join(lines)))
    length = headers.get_header("Content-Length", "")
    if not (length.isascii() and length.isdecimal() and len(length) < 20):
        raise _DamageError
    is_wanted = wants(headers, int(length))
    block = stream.take(int(length), keep=is_wanted)
    stream.end_record()
    return WarcRecord(headers, block if is_wanted else None)


def _find(file: IO[bytes], mark: bytes, offset: int) -> int | None:
    file.seek(offset)
    window = b""
    while chunk := file.read(_CHUNK):
        kept = window[-len(mark) + 1 :]
        window = kept + chunk
        if mark in window:
            return offset - len(kept) + window.index(mark)
        offset += len(chunk)
    return None


class _Stream:
    """The unpacked bytes of a file from some offset on. It knows where in the file the present record began."""

    def __init__(self, file: IO[bytes], offset: int, *, is_packed: bool) -> None:
        self.record_start = offset
        self._is_packed = is_packed
        self._chunks = _unpacked_chunks(file, offset) if is_packed else _plain_chunks(file, offset)
        self._chunk, self._chunk_start, self._at = b"", offset, 0

    def begin_record(self) -> bool:
        """Passes over empty lines, and returns whether anything follows them."""
        while True:
            if not self._has_more(between_records=True):
                return False
            if self._chunk[self._at] not in b"\r\n\0":
                self.record_start = self._chunk_start + (0 if self._is_packed else self._at)
                return True
            self._at += 1

    def end_record(self) -> None:
        """A block is followed by two line ends, which some writers leave out. Anything else shows a wrong length."""
        for _ in range(2):
            if self._at == len(self._chunk) and (self._is_packed or not self._has_more()):
                return
            if self._chunk.startswith(_VERSION_LINES, self._at):
                return
            if self.line().strip():
                raise _DamageError

    def line(self) -> bytes:
        line = b""
        while not line.endswith(b"\n"):
            if not self._has_more() or len(line) > _LONGEST_LINE:
                raise _DamageError
            end = self._chunk.find(b"\n", self._at) + 1 or len(self._chunk)
            line += self._chunk[self._at : end]
            self._at = end
        return line

    def take(self, length: int, *, keep: bool) -> bytes:
        parts = []
        while length:
            if not self._has_more():
                raise _DamageError
            part = self._chunk[self._at : self._at + length]
            self._at += len(part)
            length -= len(part)
            if keep:
                parts.append(part)
        return b"".join(parts)

    def _has_more(self, *, between_records: bool = False) -> bool:
        while self._at == len(self._chunk):
            start, chunk = next(self._chunks, (-1, b""))
            if start < 0:
                return False
            if chunk is None:
                if between_records:
                    self.record_start = start
                raise _DamageError
            self._chunk, self._chunk_start, self._at = chunk, start, 0
        return True


def _plain_chunks(file: IO[bytes], offset: int) -> Iterator[tuple[int, bytes | None]]:
    file.seek(offset)
    while chunk := file.read(_CHUNK):
        yield offset, chunk
        offset += len(chunk)


def _unpacked_chunks(file: IO[bytes], offset: int) -> Iterator[tuple[int, bytes | None]]:
    """Yields each chunk with the start of its gzip member, and None for a chunk that is damaged.

    A member's last chunk is held back until its checksum has been found right.
    """
    file.seek(offset)
    packed = b""
    while packed := packed or file.read(_CHUNK):
        start, unpacker, held = file.tell() - len(packed), zlib.decompressobj(wbits=31), b""
        while not unpacker.eof:
            packed = packed or file.read(_CHUNK)
            try:
                chunk = unpacker.decompress(packed, _CHUNK)
            except zlib.error:
                chunk = packed = b""
            if not (packed or chunk or unpacker.eof):
                yield start, None
                return
            packed = unpacker.unused_data if unpacker.eof else unpacker.unconsumed_tail
            if len(held) >= _CHUNK and len(chunk) > len(b"\r\n\r\n"):
                yield start, held
                held = b""
            held += chunk
        yield start, held
