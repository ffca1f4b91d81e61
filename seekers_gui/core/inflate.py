"""Undoes a reply's Content-Encoding without ever holding much more than a given size."""

import zlib
from collections.abc import Callable

import brotli
import zstandard

from seekers_gui.core.documents import Fault, UnreadableError
from seekers_gui.core.fetching import Response

MAX_LAYERS = 4
_MAX_GZIP_MEMBERS = 256
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_WINDOW = 8 << 20  # RFC 9659
_STEP = 1 << 18


def inflate(response: Response, limit: int, *, truncate: bool = False) -> bytes:
    """The plain body. One above `limit` bytes is unreadable, or is cut there if `truncate` is set.

    As in a browser, a stream that ends early gives what it holds, and a name that is no coding is ignored.
    """
    codings = codings_of(response)
    if len(codings) > MAX_LAYERS:
        raise UnreadableError(f"it is compressed more than {MAX_LAYERS} times over")
    body = response.body
    for coding in reversed(codings):
        try:
            body = _DECODERS[coding](body, limit + 1)
        except (zlib.error, brotli.error, zstandard.ZstdError) as error:
            raise UnreadableError(f"its {coding} compression is damaged", Fault.DAMAGED) from error
        if len(body) > limit and not truncate:
            break
    if len(body) > limit and not truncate:
        raise UnreadableError(f"it is larger than {limit:,} bytes when unpacked")
    return body[:limit]


def codings_of(response: Response) -> list[str]:
    """A response's content codings, in the order in which they were applied."""
    names = [name.strip() for name in ",".join(response.header_values("content-encoding")).lower().split(",")]
    return [name for name in names if name in _DECODERS]


def _gzip(data: bytes, enough: int) -> bytes:
    if not data.startswith(_GZIP_MAGIC):
        return data  # Servers do announce gzip and send plain text.
    plain = bytearray()
    for _ in range(_MAX_GZIP_MEMBERS):
        member = zlib.decompressobj(16 + zlib.MAX_WBITS)
        plain += member.decompress(data, enough - len(plain))
        data = member.unused_data
        if len(plain) >= enough or not data.startswith(_GZIP_MAGIC):
            return bytes(plain)
    raise UnreadableError(f"its gzip compression has more than {_MAX_GZIP_MEMBERS} parts")


def _deflate(data: bytes, enough: int) -> bytes:
    try:
        return zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data, enough)
    except zlib.error:
        # RFC 9110, 8.4.1.2: some servers leave out the zlib wrapper.
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, enough)


def _brotli(data: bytes, enough: int) -> bytes:
    stream = brotli.Decompressor()
    plain = bytearray(stream.process(data, output_buffer_limit=_STEP))
    while len(plain) < enough and not stream.is_finished() and (part := stream.process(b"", output_buffer_limit=_STEP)):
        plain += part
    return bytes(plain)


def _zstd(data: bytes, enough: int) -> bytes:
    stream = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW).stream_reader(data, read_across_frames=True)
    plain = bytearray()
    while len(plain) < enough and (part := stream.read(_STEP)):
        plain += part
    return bytes(plain)


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
