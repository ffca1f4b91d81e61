"""Turns a text into its buckets and tokens at the cost of one look-up a word."""

from array import array

import numpy as np
from numpy.typing import NDArray

from seekers_classifiers.meaning import TokenVectors
from seekers_classifiers.words import BUCKETS, split_words, word_buckets

_SIGNS_TO_SPACES = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_MOST_WORDS = 150_000
# Text without spaces comes in long pieces, which never recur.
_LONGEST_WORD = 48


class Lexicon(dict[bytes, bytes]):
    def __init__(self, vectors: TokenVectors | None) -> None:
        self._vectors = vectors

    def codes(self, text: str) -> NDArray[np.intc]:
        """Tokens are numbered on from the buckets."""
        words = text.encode(errors="replace").translate(_SIGNS_TO_SPACES).split()
        return np.frombuffer(b"".join(map(self.__getitem__, words)), np.intc)

    def __missing__(self, word: bytes) -> bytes:
        text = word.decode()
        codes = array("i", [code for part in split_words(text) for code in word_buckets(part)])
        if self._vectors:
            codes.extend([BUCKETS + token for token in self._vectors.tokens(text)])
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = codes.tobytes()
        return codes.tobytes()
