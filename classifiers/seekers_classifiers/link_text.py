"""What a link says of its target: rows of numbers, which index one table of weights."""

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
    """The shape of the address, and the words of its folders."""


STORED_ROWS = 4
"""The rows that are stored of a link. The last is not read, and can go when features next get a new version."""

_FOLDER_PAGE = bucket("/folder")


@lru_cache(maxsize=1 << 13)
def name_rows(name: str, vectors: TokenVectors | None) -> tuple[list[int], list[int]]:
    """The words and the tokens of an anchor or a title, which are the first two rows of a link."""
    return _stems(name, 12), _tokens(name, vectors, 16) if vectors else []


def link_rows(url: str, anchor: str, vectors: TokenVectors | None) -> tuple[list[int], ...]:
    slug, address = _address(url)
    return *name_rows(f"{anchor[:100]} {slug}", vectors), address, []


def without_index_page(url: str) -> str:
    return _INDEX_PAGE.sub("", url)


@lru_cache(maxsize=1 << 13)
def _address(url: str) -> tuple[str, list[int]]:
    bare = without_index_page(url)
    folders, _, last = url_path(bare).rpartition("/")
    form = [bucket(name) for name in url_shape(url)] + [_FOLDER_PAGE] * (bare != url)
    return path_text(_ENDING.sub("", last)), form + _stems(path_text(folders), 6)


def _stems(text: str, most: int) -> list[int]:
    return list(dict.fromkeys(map(stem_bucket, split_words(text))))[:most]


def _tokens(text: str, vectors: TokenVectors, most: int) -> list[int]:
    return [BUCKETS + token for token in dict.fromkeys(vectors.tokens(text))][:most]
