"""Removes running heads and page numbers, which would stand in the middle of sentences."""

import re
import statistics
from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from seekers_gui.extract.pdf.page import PrintedLine

_NUMBER = re.compile(r"\d{1,5}")
_ROMAN = re.compile(r"[ivxl]{1,7}|[IVXL]{1,7}")
_MOST_ROWS = 3
_LONGEST = 200
_LEAST_PAGES = 3
# These two are multiples of what the document's lines have as a rule.
_GAP = 1.4
_LARGEST_TYPE = 1.25


class _Candidate(NamedTuple):
    """A line that stands apart at the top or the foot of a page."""

    page: int
    line: PrintedLine
    is_head: bool


def without_margins(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    """Drops the lines that stand apart from the text and come again in the same place, but for the page's number.

    The first page keeps its head, which breaks no sentence and may be the document's title.
    """
    rows = [_rows_of(lines) for lines in pages]
    steps = [upper[0].bottom - lower[0].bottom for page in rows for upper, lower in pairwise(page)]
    if not steps:
        return pages
    spacing = statistics.median(steps)
    size = statistics.median(line.height for lines in pages for line in lines)
    signs: dict[_Candidate, set[Hashable]] = {}
    for number, page in enumerate(rows):
        for is_head, from_the_edge in ((True, page), (False, page[::-1])):
            for line in _set_apart(from_the_edge, spacing):
                if len(line.text) <= _LONGEST and line.height <= _LARGEST_TYPE * size:
                    candidate = _Candidate(number, line, is_head)
                    signs[candidate] = _signs_of(candidate, spacing)
    pages_with = Counter(sign for _, sign in {(one.page, sign) for one in signs for sign in signs[one]})
    least = max(2, min(_LEAST_PAGES, len(pages) - 1))
    dropped = {
        (one.page, one.line)
        for one in signs
        if any(pages_with[sign] >= least for sign in signs[one]) and not _may_be_the_title(one)
    }
    return [[line for line in lines if (number, line) not in dropped] for number, lines in enumerate(pages)]


def _may_be_the_title(candidate: _Candidate) -> bool:
    return candidate.page == 0 and candidate.is_head and not candidate.line.text.strip().isdigit()


def _rows_of(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    """Groups the lines that stand side by side, from the top of the page down."""
    rows: list[list[PrintedLine]] = []
    for line in sorted(lines, key=lambda line: -line.bottom):
        if rows and rows[-1][0].is_level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _set_apart(from_the_edge: list[list[PrintedLine]], spacing: float) -> list[PrintedLine]:
    """Returns the lines of the few outermost rows that a gap parts from the rest."""
    for count, (outer, inner) in enumerate(pairwise(from_the_edge[: _MOST_ROWS + 1]), 1):
        if abs(outer[0].bottom - inner[0].bottom) > _GAP * spacing:
            return [line for row in from_the_edge[:count] for line in row]
    return []


def _signs_of(candidate: _Candidate, spacing: float) -> set[Hashable]:
    """Returns what a line would share with its like on other pages."""
    text = " ".join(candidate.line.text.split())
    wordings: set[Hashable] = {"roman" if _ROMAN.fullmatch(text) else text}
    for number in _NUMBER.finditer(text):
        before, after = text[: number.start()], text[number.end() :]
        offset = int(number[0]) - candidate.page
        wordings.add((before, offset, after))
        # A head changes with the chapter. At the foot, a line that starts with a number may be a footnote.
        if not after or (candidate.is_head and not before):
            wordings.add(offset)
    place = round(candidate.line.bottom / max(1, spacing))
    return {(place, wording) for wording in wordings}
