"""The passage of a page that shows why it was found."""

import re
from dataclasses import dataclass
from itertools import accumulate

from seekers_gui.core.corpus.coding import Coding
from seekers_gui.store.corpus import coding, search, search_syntax
from seekers_gui.store.database import Database

_LENGTH = 200
_LEAD = 50
_LONGEST_WORD = 20
_MOST_MATCHES = 200
_MATCH = re.compile(f"{search.MARK_START}(.*?){search.MARK_END}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Snippet:
    """A short passage of a page, with the places of the words that were searched for."""

    text: str
    """One line of plain text."""
    matches: tuple[tuple[int, int], ...] = ()
    """The start and end of each match in it."""


def snippet_of(db: Database, page_id: int, typed: str) -> Snippet:
    """Cuts a snippet from the body, or from the user's own words or the incoming anchors where only they match."""
    entry = search.read_entry(db, page_id)
    if entry is None:
        return Snippet("")
    coded = coding.of_pages(db, [page_id]).get(page_id, Coding())
    own = search_syntax.spaced(" · ".join(filter(None, (*coded.tags, coded.reason, coded.note))))
    title, anchors, own, body = search.marked(db, typed, [entry.title, entry.anchors, own, entry.body])
    if search.MARK_START in own and search.MARK_START not in body:
        body = f"You wrote: {own}"
    elif search.MARK_START in anchors and search.MARK_START not in title + body:
        body = "Linked as: " + anchors.replace("\n", " · ")
    parts = _MATCH.split(" ".join(body.split()))
    ends = list(accumulate(map(len, parts)))
    return _best_passage("".join(parts), list(zip(ends[::2], ends[1::2], strict=False)))


def _best_passage(text: str, spans: list[tuple[int, int]]) -> Snippet:
    """The first one with the most different matches."""
    candidates = spans[:_MOST_MATCHES]

    def variety(first: int) -> int:
        return len({text[a:b].casefold() for a, b in candidates if first <= a < first + _LENGTH - _LEAD})

    first = max((start for start, _ in candidates), key=variety, default=0)
    start = max(0, first - _LEAD)
    if start:
        start = text.find(" ", start, min(first, start + _LONGEST_WORD)) + 1 or start
    end = start + _LENGTH
    if end < len(text) and (space := text.rfind(" ", end - _LONGEST_WORD, end)) > 0:
        end = space
    lead, tail = "…" * bool(start), "…" * (end < len(text))
    shift = len(lead) - start
    shown = tuple((max(a, start) + shift, min(b, end) + shift) for a, b in spans if a < end and b > start)
    return Snippet(lead + text[start:end] + tail, shown)
