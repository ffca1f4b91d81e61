"""The corpus's words: how many, and which are frequent or distinctive."""

import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.project.project import OpenProject
from seekers_gui.store.corpus import search, word_counts
from seekers_gui.store.corpus.word_counts import TextKey
from seekers_gui.store.database import Database, WriteError

LISTS = ("distinctive words", "distinctive phrases", "frequent words", "frequent phrases")

_COUNTING = "Counting the words"
_LISTED = 200
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 1000, 2_500_000
_CHANGE_BEFORE_A_NEW_SHORTLIST = 0.25


class Term(NamedTuple):
    """A word or a phrase, with its counts."""

    text: str
    uses: int
    pages: int


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The corpus's size in words, and its lists of frequent and distinctive terms."""

    words: int
    is_rough: bool
    """Whether some pages of an earlier format were counted in a rough text, which an export would replace."""
    lists: dict[str, list[Term]]
    """By the names in `LISTS`, the best first."""


@dataclass(slots=True)
class _Counts:
    """As it is stored."""

    texts: list[TextKey] = field(default_factory=list)
    changes: int = 0
    """Texts that have come or gone since the terms to count were chosen."""
    words: int = 0
    terms: dict[str, tuple[int, int, float]] = field(default_factory=dict)
    """The uses and pages of each, and its share of the words in general use."""
    lists: dict[str, list[str]] = field(default_factory=dict)

    def vocabulary(self) -> Vocabulary:
        lists = {name: [Term(term, *self.terms[term][:2]) for term in self.lists.get(name, ())] for name in LISTS}
        return Vocabulary(self.words, any(key < 0 for key in self.texts), lists)


def stored_vocabulary(project: OpenProject) -> tuple[Vocabulary | None, bool]:
    """The vocabulary as it was last counted, and whether the corpus has changed since. It is quick."""
    with project.db.reading():
        counts, texts = _Counts(**word_counts.load(project.db)), word_counts.corpus_texts(project.db)
    return counts.vocabulary() if counts.texts else None, set(counts.texts) != set(texts)


def update_vocabulary(project: OpenProject, report: Report = no_report) -> Vocabulary:
    """Counts the texts that have come into the corpus, and takes off those that have left."""
    db = project.db
    while True:
        age, counts, texts = search.age(db), _Counts(**word_counts.load(db)), word_counts.corpus_texts(db)
        if set(counts.texts) == set(texts):
            return counts.vocabulary()
        try:
            counts = _recounted(project, counts, texts, report)
        except UnreadableError as error:
            raise UserError(f"The words were not counted, since {error}; try again.") from error
        with suppress(WriteError), db.transaction():
            # An erasure clears the search index too. The counts may then hold words of the erased page.
            if search.age(db) != age:
                continue
            word_counts.save(db, {name: getattr(counts, name) for name in _Counts.__match_args__})
        return counts.vocabulary()


def _recounted(project: OpenProject, counts: _Counts, texts: list[TextKey], report: Report) -> _Counts:
    from seekers_classifiers.vocabulary import shortlist
    from seekers_gui.engine.workers.counting import tallies

    db = project.db
    come, gone = set(texts) - set(counts.texts), set(counts.texts) - set(texts)
    counts.changes += len(come) + len(gone)
    report(_COUNTING, 0, 0)
    if counts.changes > _CHANGE_BEFORE_A_NEW_SHORTLIST * len(texts) or None in _read(db, gone):
        chosen = project.workers.submit(shortlist, _sample(db, texts)).result()
        counts = _Counts(terms={term: (0, 0, in_general) for term, in_general in chosen.items()})
        come, gone = set(texts), set()
    done = 0
    for keys, sign in ((come, 1), (gone, -1)):
        read = (text or "" for text in _read(db, keys))
        for tally in tallies(project.workers, read, list(counts.terms), crawling=project.is_crawling()):
            counts.words += sign * tally.words
            for term, more in tally.uses.items():
                uses, pages, in_general = counts.terms[term]
                counts.terms[term] = uses + sign * more, pages + sign * tally.pages[term], in_general
            done += tally.texts
            report(_COUNTING, done, len(come) + len(gone))
    counts.texts, counts.lists = texts, _ranked(counts)
    return counts


def _read(db: Database, keys: Collection[TextKey]) -> Iterator[str | None]:
    return (word_counts.text(db, key) for key in sorted(keys))


def _sample(db: Database, texts: Sequence[TextKey]) -> list[str]:
    """A long text gives a passage from anywhere in it."""
    draw = random.Random(0)
    chosen = draw.sample(texts, min(len(texts), _SAMPLE_TEXTS))
    length, sample = _SAMPLE_CHARACTERS // max(len(chosen), 1), []
    for text in filter(None, _read(db, chosen)):
        start = draw.randint(0, max(len(text) - length, 0))
        sample.append(text[start : start + length])
    return sample


def _ranked(counts: _Counts) -> dict[str, list[str]]:
    from seekers_classifiers.vocabulary import distinctiveness, is_phrase, whole_terms

    uses = {term: found[0] for term, found in counts.terms.items() if found[0]}
    distinctive = {term: distinctiveness(*counts.terms[term][:2], counts.words, counts.terms[term][2]) for term in uses}
    lists = {}
    for name in LISTS:
        merits = distinctive if name.startswith("distinctive") else uses
        fit = (term for term in merits if merits[term] > 0 and is_phrase(term) == name.endswith("phrases"))
        lists[name] = whole_terms(sorted(fit, key=lambda term: (-merits[term], term)), uses, _LISTED)
    return lists
