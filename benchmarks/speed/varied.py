"""A web of any size, made of a recorded one. Each page is a real one with other links and a part of its words."""

import gzip
import random
import re
import zlib
from collections.abc import Mapping
from functools import cache
from itertools import islice
from pathlib import Path

from joblib import Parallel, delayed

from benchmarks.speed.webs import PORT, RecordedWeb
from tests.support.archive import warc_record

HOSTS = 250
CHANGED_WORDS = 0.25

_PIECES = re.compile(r"(?is)(<(?:script|style)\b.*?</(?:script|style)>|<[^>]*>|&#?\w+;)")
_ADDRESS = re.compile(rf'(?<=")(http://[\d.]+:{PORT}/[^"]*)')
_WORD = re.compile(r"(?<!\S)([^\W\d_]{3,})(?!\S)")


class VariedPages(Mapping):
    """Pages by their URL, each made when it is asked for. No two have texts so alike that they are duplicates."""

    def __init__(self, recorded: RecordedWeb, count: int):
        self._names = [url.rpartition("/")[2] for url in recorded.pages]
        self._bodies, self._count = list(recorded.pages.values()), count
        self._template = cache(self._cut_up)

    def __len__(self):
        return self._count

    def __iter__(self):
        return map(self._url, range(self._count))

    def __contains__(self, url):
        number = url.rpartition("/")[2]
        return number.isdecimal() and int(number) < self._count and url == self._url(int(number))

    def __getitem__(self, url):
        if url not in self:
            raise KeyError(url)
        number = int(url.rpartition("/")[2])
        pieces, word_places, link_places, words = self._template(number % len(self._bodies))
        pieces = pieces.copy()
        for place, word in zip(word_places, random.Random(number).choices(words, k=len(word_places)), strict=True):
            pieces[place] = word
        for place in link_places:
            pieces[place] = self._url(zlib.crc32(pieces[place].encode(), number) % self._count)
        return "".join(pieces).encode()

    def _url(self, number):
        return f"http://127.6.0.{number % HOSTS + 1}:{PORT}/{self._names[number % len(self._names)]}/{number}"

    def _cut_up(self, model):
        """Returns a page's pieces, the places of the words and of the links that vary, and all its words."""
        pieces, word_places, link_places = [], [], []
        for at, piece in enumerate(_PIECES.split(self._bodies[model].decode())):
            pattern, places = (_ADDRESS, link_places) if at % 2 else (_WORD, word_places)
            parts = pattern.split(piece)
            places += range(len(pieces) + 1, len(pieces) + len(parts), 2)
            pieces += parts
        changed = random.Random(model).sample(word_places, round(CHANGED_WORDS * len(word_places)))
        return pieces, changed, link_places, [pieces[place] for place in word_places]


def write_warc(pages: VariedPages, count: int, path: Path, *, gzipped: bool) -> None:
    """Writes the first pages, as a server would send them with or without compression."""
    headers = "Content-Type: text/html; charset=utf-8" + "\r\nContent-Encoding: gzip" * gzipped

    def packed(url):
        return gzip.compress(
            warc_record(url, gzip.compress(pages[url], 6) if gzipped else pages[url], headers=headers), 1
        )

    with path.open("wb") as file:
        file.writelines(Parallel(-1, "threading", return_as="generator")(map(delayed(packed), islice(pages, count))))
