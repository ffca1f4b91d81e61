"""Fingerprints by which equal and nearly equal texts are found."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np

_SHINGLE = 16
_LEAST_BYTES = 80
_SLOTS = 128
_BANDS = 6
_ROWS = 5
_RESEMBLANCE = 0.9
_WORDS_OF_A_SENTENCE = 6
# In scripts without spaces, each sign counts as a word.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d\u2e80-\u9fff]+")
_SPACE = b" \t\r\n"
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_NO_HASH = np.uint64(2**64 - 1)
_SLOT_STARTS = np.arange(_SLOTS, dtype=np.uint32) * np.uint32(2**32 // _SLOTS)


@dataclass(frozen=True)
class Fingerprint:
    """The hashes by which a text's exact and near duplicates are found."""

    exact: bytes
    """A hash that is equal for texts that differ only in white space."""
    sketch: bytes
    """The MinHash values that `near_duplicates` compares."""
    bands: tuple[int, ...]
    """Signed 64-bit keys. Near duplicates share at least one, 99 times in 100."""


def fingerprint(text: str) -> Fingerprint | None:
    """Returns a text's fingerprint, or None if the text is so short that two unrelated pages might both have it."""
    data = text.encode(errors="replace")
    letters = data.lower().translate(None, _SIGNS)
    if len(letters) < _LEAST_BYTES:
        return None
    minima = _minima(letters)
    # A band takes slots that lie far apart, since neighbours are alike in a short text.
    rows = (minima[band :: _SLOTS // _ROWS][:_ROWS] for band in range(0, 4 * _BANDS, 4))
    digests = (hashlib.blake2b(row.tobytes(), digest_size=8, salt=bytes([band])) for band, row in enumerate(rows))
    return Fingerprint(
        exact=hashlib.sha256(data.translate(None, _SPACE)).digest()[:16],
        sketch=minima.astype("<u2").tobytes(),
        bands=tuple(int.from_bytes(digest.digest(), "little", signed=True) for digest in digests),
    )


def near_duplicates(sketch_a: bytes, sketch_b: bytes) -> bool:
    """Tells whether about nine in ten of two texts' shingles are common to both."""
    if not len(sketch_a) == len(sketch_b) == 2 * _SLOTS:
        return False
    agreeing = np.count_nonzero(np.frombuffer(sketch_a, "<u2") == np.frombuffer(sketch_b, "<u2"))
    return bool(agreeing >= _RESEMBLANCE * _SLOTS)


def band_of(name: str) -> int:
    """Returns a key under which the index of bands can list the pages that go by one name."""
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def differ_in_wording(text_a: str, text_b: str) -> bool:
    """Tells whether each of two short texts has words that the other lacks. Numbers do not count."""
    a, b = _words_of(text_a), _words_of(text_b)
    return bool(a - b and b - a)


def have_own_sentences(text_a: str, text_b: str) -> bool:
    """Tells whether each text has a sentence's worth of words of its own in the lines that the other lacks."""
    lines_a, lines_b = set(text_a.split("\n")), set(text_b.split("\n"))
    a, b = _words_of(" ".join(lines_a - lines_b)), _words_of(" ".join(lines_b - lines_a))
    return min(len(a - b), len(b - a)) >= _WORDS_OF_A_SENTENCE


def _words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _minima(letters: bytes) -> np.ndarray:
    """MinHash with one permutation: the least hash in each slot, or the next slot's where it has none.

    A shingle is 16 bytes of UTF-8, about three words of English or five Chinese characters, so no spaces are needed.
    """
    halves = np.ndarray(len(letters) - 7, "<u8", letters, strides=1)
    hashes = halves[: -_SHINGLE // 2] * np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> np.uint64(32)
    hashes += halves[_SHINGLE // 2 :]
    hashes *= np.uint64(0xBF58476D1CE4E5B9)
    least = np.full(_SLOTS, _NO_HASH)
    np.minimum.at(least, (hashes // np.uint64(2**64 // _SLOTS)).view(np.int64), hashes)
    ordered = (least[least != _NO_HASH] >> np.uint64(32)).astype("<u4")
    minima: np.ndarray = ordered[np.searchsorted(ordered, _SLOT_STARTS) % len(ordered)]
    return minima
