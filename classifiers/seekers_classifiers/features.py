"""Text in, stored features out. This runs in the parser workers, so it imports little."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seekers_classifiers.meaning import TokenVectors, unit
from seekers_classifiers.packing import pack_page, pack_rows
from seekers_classifiers.records import LinkText, PageText
from seekers_classifiers.words import BUCKETS, bucket, path_text, split_words, url_path, url_shape, word_buckets

_VERSION = 1
_PAGE_CHARACTERS = 4000
_EXAMPLE_CHARACTERS = 12000
_PASSAGES = 8


class Featuriser:
    """Without a model folder it knows words only. Raises `ModelError` if the folder holds no usable model."""

    def __init__(self, model_folder: Path | None, cache: Path) -> None:
        self.vectors = TokenVectors(model_folder, cache) if model_folder else None
        self.space = f"{_VERSION}-{self.vectors.name if self.vectors else 'words'}"

    def page(self, page: PageText) -> bytes:
        return self._features(page, passages(page.body, _PAGE_CHARACTERS))

    def example(self, page: PageText) -> bytes:
        return self._features(page, passages(page.body, _EXAMPLE_CHARACTERS))

    def links(self, links: Sequence[LinkText]) -> bytes:
        return pack_rows([self._link(link) for link in links])

    def _link(self, link: LinkText) -> list[int]:
        text = f"{link.anchor[:100]} {path_text(url_path(link.url).rstrip('/').rpartition('/')[2])}"
        row = [entry for word in dict.fromkeys(split_words(text)) for entry in word_buckets(word)][:30]
        if self.vectors:
            row += [BUCKETS + token for token in dict.fromkeys(self.vectors.tokens(text))][:20]
        return row

    def _features(self, page: PageText, body: str) -> bytes:
        heading = f"{page.title[:300]} {page.anchors[:200]}"
        counts: Counter[int] = Counter()
        for text, weight in ((body, 1), (heading, 3), (path_text(url_path(page.url)), 1)):
            for word, count in Counter(split_words(text)).items():
                for entry in word_buckets(word):
                    counts[entry] += weight * count
        counts.update(map(bucket, url_shape(page.url)))
        if not self.vectors:
            return pack_page(np.zeros(0, dtype=np.float32), counts)
        return pack_page(unit(self.vectors.embed(body) + 0.3 * self.vectors.embed(heading)), counts)


def passages(body: str, budget: int) -> str:
    """The opening, and passages spread over the rest, so that a report is not judged by its cover."""
    if len(body) <= budget:
        return body
    opening = budget // 2
    length = (budget - opening) // _PASSAGES
    starts = np.linspace(opening, len(body) - length, _PASSAGES + 1).astype(int)[:-1]
    return " ".join([body[:opening], *(body[start : start + length] for start in starts)])
