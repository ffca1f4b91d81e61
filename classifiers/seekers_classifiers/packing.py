"""The stored form of features: plain little-endian arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.words import BUCKETS, HASH_BITS

_STEPS = 16


@dataclass(frozen=True, slots=True)
class Ragged:
    """Rows of numbers, end to end."""

    lengths: NDArray[np.int64]
    values: NDArray[np.uint32]

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


@dataclass(frozen=True, slots=True)
class Pages:
    meaning: NDArray[np.float32]
    """One row a page; no columns without an embedding model."""
    starts: NDArray[np.int32]
    buckets: NDArray[np.int32]
    weights: NDArray[np.float32]


def pack_page(meaning: NDArray[np.float32], counts: Mapping[int, float]) -> bytes:
    buckets = np.fromiter(counts, dtype=np.uint32, count=len(counts))
    weights = np.log1p(np.fromiter(counts.values(), dtype=np.float32, count=len(counts)))
    entries = buckets | (np.rint(weights * _STEPS).astype(np.uint32) << HASH_BITS)
    levels = np.rint(meaning * (127 / max(np.abs(meaning).max(initial=0), 1e-9))).astype(np.int8)
    return len(meaning).to_bytes(2, "little") + levels.tobytes() + entries.astype("<u4").tobytes()


def unpack_pages(pages: Sequence[bytes]) -> Pages:
    size = int.from_bytes(pages[0][:2], "little") if pages else 0
    levels = np.frombuffer(b"".join([page[2 : 2 + size] for page in pages]), dtype=np.int8)
    meaning = levels.reshape(len(pages), size).astype(np.float32)
    meaning /= np.maximum(np.linalg.norm(meaning, axis=1, keepdims=True), 1)
    entries = np.frombuffer(b"".join([page[2 + size :] for page in pages]), dtype="<i4")
    starts = np.cumsum([0] + [(len(page) - 2 - size) // 4 for page in pages], dtype=np.int32)
    return Pages(meaning, starts, entries & (BUCKETS - 1), (entries >> HASH_BITS).astype(np.float32) / _STEPS)


def pack_rows(rows: Sequence[Sequence[int]]) -> bytes:
    """Each row has at most 255 numbers, all below 2**24."""
    values = np.array([value for row in rows for value in row], dtype="<u4")
    return bytes(map(len, rows)) + bytes(values.view(np.uint8).reshape(-1, 4)[:, :3])


def unpack_rows(packed: bytes, count: int) -> Ragged:
    data = np.frombuffer(packed, dtype=np.uint8)
    values = np.zeros(((len(data) - count) // 3, 4), dtype=np.uint8)
    values[:, :3] = data[count:].reshape(-1, 3)
    return Ragged(data[:count].astype(np.int64), values.view("<u4").ravel())
