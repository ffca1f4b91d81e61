"""Hashes of a text's loose lines, which are those that a site's template might have put there."""

import struct
import zlib
from collections.abc import Iterable


def hash_of_line(line: str) -> int:
    return zlib.crc32(line.encode(errors="replace"))


def pack_lines(lines: Iterable[str]) -> bytes:
    hashes = sorted(set(map(hash_of_line, lines)))
    return struct.pack(f"<{len(hashes)}I", *hashes)


def unpack_lines(packed: bytes) -> set[int]:
    return {value for (value,) in struct.iter_unpack("<I", packed)}
