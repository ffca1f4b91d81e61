"""What a link says of its target: four rows of numbers, which index one table of weights."""

import re
from enum import IntEnum
from functools import lru_cache

from seekers_classifiers.embeddings import TokenVectors
from seekers_classifiers.words import BUCKETS, bucket, path_text, split_words, stem_bucket, url_path, url_shape

_INDEX_PAGE = re.compile(r"/((index|default|home)\.\w+)?$")
_ENDING = re.compile(r"\.\w{2,5}$")


class LinkPart(IntEnum):
    """The rows of a link's features, in their order."""

    WORDS = 0
    """The words of the anchor and of the address's last part."""
    TOKENS = 1
    """The same text, for its embedding. Tokens are numbered on from the buckets."""
    ADDRESS = 2
    CONTEXT = 3


_FOLDER_PAGE = bucket("/folder")


@lru_cache(maxsize=1 << 13)
def name_rows(name: str, vectors: TokenVectors | None) -> tuple[list[int], list[int]]:
    """The words and the tokens of an anchor or a title, which are the first two rows of a link."""
    return _stems(name, 12), _tokens(name, vectors, 16) if vectors else []


def link_rows(url: str, anchor: str, context: str, vectors: TokenVectors | None) -> tuple[list[int], ...]:
    slug, address = _address(url)
    return *name_rows(f"{anchor[:100]} {slug}", vectors), address, _context(context[:150], vectors)


def without_index_page(url: str) -> str:
    return _INDEX_PAGE.sub("", url)


@lru_cache(maxsize=1 << 13)
def _address(url: str) -> tuple[str, list[int]]:
    bare = without_index_page(url)
    folders, _, last = url_path(bare).rpartition("/")
    form = [bucket(name) for name in url_shape(url)] + [_FOLDER_PAGE] * (bare != url)
    return path_text(_ENDING.sub("", last)), form + _stems(path_text(folders), 6)


@lru_cache(maxsize=1 << 11)
def _context(text: str, vectors: TokenVectors | None) -> list[int]:
    return _tokens(text, vectors, 16) if vectors else _stems(text, 12)


def _stems(text: str, most: int) -> list[int]:
    return list(dict.fromkeys(map(stem_bucket, split_words(text))))[:most]


def _tokens(text: str, vectors: TokenVectors, most: int) -> list[int]:
    return [BUCKETS + token for token in dict.fromkeys(vectors.tokens(text))][:most]
