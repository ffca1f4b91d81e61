"""Counts words in the workers, since in a thread it would make the window stutter."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from seekers_classifiers.vocabulary import count_terms
from seekers_gui.core.lookahead import drawn_ahead
from seekers_gui.core.wording import count_words
from seekers_gui.engine.workers.pool import Workers

_CHARACTERS_A_JOB = 1_000_000


class WordTally(NamedTuple):
    """The counts of words in a batch of texts."""

    texts: int
    words: int
    uses: Counter[str]
    pages: Counter[str]


def tallies(workers: Workers, texts: Iterable[str], terms: Collection[str], *, crawling: bool) -> Iterator[WordTally]:
    """One for each batch of the texts. A running crawl is left a core."""
    jobs = (workers.submit(_count, batch, terms) for batch in _batches(texts))
    at_once = max(workers.count - 1, 1) if crawling else workers.count + 1
    return (job.result() for job in drawn_ahead(jobs, at_once - 1))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        if (characters := characters + len(text)) >= _CHARACTERS_A_JOB:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _count(texts: list[str], terms: Collection[str]) -> WordTally:
    return WordTally(len(texts), sum(map(count_words, texts)), *count_terms(texts, terms))
