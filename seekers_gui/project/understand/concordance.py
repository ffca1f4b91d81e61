"""Each use of a word in the corpus, with what stands around it."""

import heapq
import random
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.project.project import OpenProject
from seekers_gui.store.corpus import composition
from seekers_resources.scripts import MATCHED_BY_CHARACTER, UNSPACED

_LONGEST = 200
_CONTEXT = 70
_LETTER = rf"(?![{UNSPACED}])(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
# “Haven't” is no use of “haven”.
_REST_OF_A_NEGATION = "(?<=[nN])['’][tT]"
_BY_CHARACTER = re.compile(f"[{MATCHED_BY_CHARACTER}]")


class ConcordanceLine(NamedTuple):
    """One use of a word, with what stands before and after it."""

    page_id: int
    url: str
    title: str
    before: str
    match: str
    after: str
    place: int
    """In the page's text."""


@dataclass(frozen=True, slots=True)
class Concordance:
    """The uses of a word in the corpus."""

    term: str
    lines: list[ConcordanceLine]
    uses: int
    page_ids: list[int]
    is_whole: bool
    """Whether all of the corpus was read."""

    @property
    def choice(self) -> PageFilter:
        return PageFilter(corpus=True, ids=tuple(self.page_ids), name=f"those that use “{self.term}”")


def concordance(
    project: OpenProject, typed: str, count: int, report: Report = no_report, *, quickly: bool = False
) -> Concordance:
    """Lists the uses of a word.

    Where there are more uses than `count`, as many pages as possible get a line, and they are drawn at random.

    `quickly` stops once there are that many pages. It reads the texts, so it needs no search index.
    """
    term = " ".join(unicodedata.normalize("NFKC", typed).strip('"“” \t').split())
    pattern, clue = _pattern(term)
    ids = composition.corpus_ids(project.db)
    draw = random.Random(0)
    draw.shuffle(ids)
    kept: list[tuple[int, int, ConcordanceLine]] = []
    uses, page_ids, done = 0, [], 0
    for done, page in enumerate(composition.texts(project.db, ids), 1):
        report(f"Looking for “{term}”", done, len(ids))
        text = unicodedata.normalize("NFKC", page.text)
        if clue not in text.lower() or not (matches := list(pattern.finditer(text))):
            continue
        uses += len(matches)
        page_ids.append(page.page_id)
        for turn, match in enumerate(draw.sample(matches, len(matches))):
            if len(kept) == count and (-turn, -done) < kept[0][:2]:
                break
            add = heapq.heappushpop if len(kept) == count else heapq.heappush
            add(kept, (-turn, -done, _line(page, text, match)))
        if quickly and len(page_ids) == count:
            break
    lines = [line for *_, line in sorted(kept, key=lambda one: (-one[1], one[2].place))]
    return Concordance(term, lines, uses, page_ids, done == len(ids) or not quickly)


def _pattern(term: str) -> tuple[re.Pattern[str], str]:
    """A term's pattern, and a part that every match has in lower case, which is far quicker to look for."""
    words = re.findall(r"[^\s*-]+", term)
    if not any(map(str.isalnum, term)) or len(term) > _LONGEST:
        raise UserError(f"Give a word or a phrase of up to {_LONGEST} characters, such as “barn owl” or hunt*.", "word")
    first, rest = words[0][0], "-".join(words)[1:]
    # Beginning with a class of characters lets the search skip ahead, which a look behind or ignored case does not.
    cases = "".join(case for case in {first, first.lower(), first.upper()} if len(case) == 1)
    start = f"[{re.escape(cases)}]" + ("" if _BY_CHARACTER.match(first) else f"(?<!{_part_of(first)}.)")
    middle = re.sub("['’]", "['’]", r"(?:[^\S\n]|-)+".join(map(re.escape, rest.split("-"))))
    if term[-1] == "*":
        end = f"(?:{_LETTER})*"
    elif _BY_CHARACTER.match(term[-1]):
        end = ""
    else:
        end = f"(?!{_part_of(term[-1])}|{_REST_OF_A_NEGATION})"
    return re.compile(f"{start}(?i:{middle}){end}"), max(re.split(r"\W", term.lower()), key=len)


def _part_of(character: str) -> str:
    """What would make the word or the number longer."""
    return r"\d" if character.isdigit() else _LETTER


def _line(page: composition.StoredText, text: str, match: re.Match[str]) -> ConcordanceLine:
    start, end = match.span()
    parts = text[max(start - _CONTEXT, 0) : start], match[0], text[end : end + _CONTEXT]
    before, word, after = (re.sub(r"\s+", " ", part) for part in parts)
    return ConcordanceLine(page.page_id, page.url, page.title, before, word, after, start)
