"""Which lines of a page are its main text, and which are readers' comments.

An extractor finds the text well, but drops parts of it and whole pages that are no article. So its result only says
where the text is, and the page's own lines are kept.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from itertools import pairwise

from seekers_gui.extract.content.lines import Box, Line, Outline

_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d[\d,.]*")
_FURNITURE_TAGS = frozenset({"aside", "dialog", "footer", "menu", "nav"})
_FURNITURE = re.compile(
    r"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?<!tag-)(?<!category-)"
    r"(?:nav|navbar|navigation|menu|breadcrumbs?|pagination|toolbar|dropdown|filters?|facets?|toc"
    r"|footer|contentinfo|sidebar|complementary|cookies?|consent|gdpr|onetrust|dialog|modal|popup|drawer|minicart"
    r"|related|recommend\w*|similar|popular|trending|upsells?|cross-?sell|recently|ads?|advert\w*"
    r"|share(?!d|holder)\w*|sharing|social|newsletter|subscribe|signup|signature|respond)(?![a-z])"
)
_ELSEWHERE_TAGS = frozenset({"aside", "figure", "nav"})
_ELSEWHERE = re.compile(r"(?:^|\s)(?:sidebar|related|recommend|popular|trending|recent|masthead|top-?bar|site-header)")
_COMMENTS = re.compile(r"(?<![a-z])(?:comments?|commentlist|disqus|reviews)(?![a-z])")
_CONTENTS_TITLE = re.compile(r"(?:table of )?contents|on this page|in this article", re.IGNORECASE)
# Blocks that are text even where they are all links.
_NO_MENU = frozenset({"dt", "pre", "summary", "tr"})
_SENTENCE = 60
_SHORTEST_TEXT = 200
_LONGEST_TEASER = 600
# How much more prose a page may have than its article, before the page is kept whole.
_MOST_UNCLAIMED = 1.6


class Kind(Enum):
    """What a page says that it is."""

    ARTICLE = auto()
    THREAD = auto()
    PRODUCT = auto()
    OTHER = auto()


class Selection:
    """Sorts a page's lines into main text, readers' comments and furniture."""

    def __init__(self, outline: Outline, extracted_text: str, kind: Kind) -> None:
        self._boxes, self._lines, self.kind = outline.boxes, outline.lines, kind
        self._extracted = _found_in(extracted_text, self._lines)
        self._unlinked_sizes = self._sums((line, len(line.text) - line.linked) for line in self._lines)
        self._extracted_sizes = self._sums((line, len(line.text)) for line in self._extracted)
        self._headlines = self._sums((line, 1) for line in self._lines if line.block.tag == "h1")
        self._furniture = self._apart(b for b in self._boxes if b.tag in _FURNITURE_TAGS or _FURNITURE.search(b.names))
        self._remarks = self._find_remarks()
        self._teasers = self._find_teasers()
        elsewhere = (box for box in self._boxes if box.tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(box.names))
        self._foreign = self._remarks | self._teasers | self._apart(elsewhere)
        self._hidden = self._apart(box for box in self._boxes if box.hidden)
        self._left_out = self._furniture | self._remarks | self._unseen()
        self._left_out.update(line for line in self._lines if _CONTENTS_TITLE.fullmatch(line.text))
        self.text = self._choose()

    def _choose(self) -> list[Line]:
        page = _without_copies(self._page())
        if self.kind is Kind.THREAD:
            return self._posts(page)
        article = _without_copies(self._article(page))
        if _size(article) < _SHORTEST_TEXT:
            return page
        if self.kind is Kind.PRODUCT:
            return article
        prose = self._prose_size(article)
        least_share = 0.15 if self.kind is Kind.ARTICLE else 0.5
        if self._prose_size(page) > _MOST_UNCLAIMED * prose or prose < least_share * _size(page):
            return page
        return article

    def comments(self) -> list[Line]:
        forms = self._within(box for box in self._boxes if box.tag == "form" and not self._headlines[box])
        lines = self._remarks - self._furniture - self._hidden - forms
        said = [line for line in self._lines if line in lines and not line.is_link and not line.block.in_heading]
        return said if any(len(line.text) > _SENTENCE / 2 for line in said) else []

    def own_lines(self) -> list[Line]:
        """Returns the lines that speak of the page itself, and not of comments, pictures or other pages."""
        return [line for line in self._lines if line not in self._foreign]

    def foreign_elements(self) -> set[int]:
        """Returns the `mem_id` of each element that has text, but none of the page's own lines."""
        own = self._sums((line, 1) for line in self.own_lines())
        return {box.node.mem_id for box in self._sums((line, 1) for line in self._foreign) if box not in own}

    def _page(self) -> list[Line]:
        """Returns all of the page's main part but its furniture."""
        lines = [line for line in self._lines if line not in self._left_out]
        main = self._within(box for box in self._boxes if box.tag == "main" or box.names.endswith(" main "))
        if main and 2 * _size(main & self._extracted) >= _size(self._extracted - self._left_out):
            return [line for line in lines if line in main or line.block.tag == "h1"]
        first = next((n for n, line in enumerate(lines) if line in self._extracted and not line.is_link), 0)
        return lines[_headline_above(lines, first) :]

    def _posts(self, page: list[Line]) -> list[Line]:
        """Returns a thread's posts, without their buttons and counters, and without what follows the last."""
        said = {line for line in page if not line.is_link and len(line.text) > _SENTENCE}
        holders = (line.block.parent if line.block.tag == "p" else line.block for line in said)
        paths = {box.path for box in holders if box}
        signed = self._sums((line, 1) for line in page if line.names_a_writer or line.stamp)
        bodies = self._within(box for box in self._boxes if box.path in paths and box not in signed)
        shapes = {line: _NUMBER.sub("0", line.text) for line in page}
        counts = Counter(shapes.values())
        last = max((number for number, line in enumerate(page) if line in bodies or line in said), default=len(page))
        return [
            line
            for line in page[: last + 1]
            if line in bodies
            or line in said
            or line.names_a_writer
            or (counts[shapes[line]] < 3 and (line in self._extracted or not line.is_link))
        ]

    def _article(self, page: list[Line]) -> list[Line]:
        """Returns what the extractor found, with what it dropped within that and after it."""
        unwanted = self._left_out | {x for x in self._teasers if not (x.is_prose and x in self._extracted)}
        unwanted |= self._apart(box for box in self._boxes if box.tag == "figcaption" or "caption" in box.names)
        lines = [line for line in self._lines if line not in unwanted]
        plain = {line for line in page if not line.is_link}
        found = self._extracted.intersection(lines)
        continued = _continuation(found, plain - unwanted)
        found |= continued
        start, end = _span(lines, found, continued)
        top = _headline_above(lines, start)
        plain -= self._apart(box for box in self._boxes if box.tag == "form" or "gallery" in box.names)
        holders = {line.block.parent for line in found if line.is_prose}
        beside = self._within(box for box in holders if box and self._is_mostly_extracted(box))

        def was_dropped(line: Line) -> bool:
            return line.block.tag in _NO_MENU or (line in plain and (_says_something(line) or line in self._hidden))

        kept = {line for line in lines[start:end] if line in found or was_dropped(line)}
        kept |= {line for line in lines[top:start] + lines[end:] if line in beside and was_dropped(line)}
        # In news, links within the text advertise other news. Elsewhere they are part of it.
        if self.kind is Kind.ARTICLE:
            kept = {line for line in kept if not _points_elsewhere(line)}
        elif self.kind is Kind.OTHER:
            kept |= beside.intersection(lines[start:end]) | (beside & plain).intersection(lines[top:start])
        for following, line in pairwise(reversed(lines)):
            if following in kept and ((line.block.in_heading and not line.is_link) or _is_question(line)):
                kept.add(line)
        kept.update(line for line in lines[top : top + 1] if line.block.tag == "h1" and not line.is_link)
        return [line for line in lines if line in kept]

    def _is_mostly_extracted(self, box: Box) -> bool:
        return 2 * self._extracted_sizes[box] > self._unlinked_sizes[box]

    def _prose_size(self, lines: list[Line]) -> int:
        return _size(line for line in lines if line.is_prose and line not in self._teasers)

    def _find_remarks(self) -> set[Line]:
        """Finds the lines among the readers' comments. A thread whose posts are called comments has none."""
        boxes = [box for box in self._boxes[1:] if _COMMENTS.search(box.names)]
        lines = self._within(box for box in boxes if not self._headlines[box])
        if self.kind is Kind.THREAD:
            return lines if 2 * _size(lines) < _size(set(self._lines) - self._furniture) else set()
        other_prose = _size(line for line in self._extracted - lines if line.is_prose)
        return lines if other_prose > _SHORTEST_TEXT else self._apart(boxes)

    def _find_teasers(self) -> set[Line]:
        """Finds teasers: three or more short boxes of one look, each with a heading that leads elsewhere."""
        headings = self._sums((line, 1) for line in self._lines if line.block.in_heading)
        cards = []
        for line in self._lines:
            if line.block.in_heading and line.is_link and line.block.tag != "h1":
                card = line.block
                while (
                    card.parent and headings[card.parent] == 1 and self._unlinked_sizes[card.parent] <= _LONGEST_TEASER
                ):
                    card = card.parent
                cards.append(card)
        counts = Counter(card.path for card in cards)
        return self._within(card for card in cards if counts[card.path] >= 3)

    def _unseen(self) -> set[Line]:
        """Finds the hidden lines that are no part of the text.

        A line that a click on the line before it unfolds is part of it, unless it is a copy.
        """
        unseen, folded = set(), False
        for before, line in pairwise(self._lines):
            if line not in self._hidden:
                continue
            if before not in self._hidden:
                titled = before.block.in_heading or before.block.tag in ("dt", "summary") or _is_question(before)
                folded = (titled and before.block.tag != "h1") or bool(before.linked and line.is_prose)
            if not folded and not (line.is_prose and line in self._extracted):
                unseen.add(line)
        hidden = self._within(box for box in self._boxes if box.hidden)
        shown = "\n".join(line.text for line in self._lines if line not in hidden)
        return unseen | _found_in(shown, [line for line in hidden if line.is_prose])

    def _apart(self, boxes: Iterable[Box]) -> set[Line]:
        """Returns the lines of these boxes.

        Names can mislead, so boxes of a look that holds the page itself are passed over.
        """
        alike = defaultdict(list)
        for box in boxes:
            if box.tag not in ("body", "main"):
                alike[box.path].append(box)

        def holds_the_page(group: list[Box]) -> bool:
            extracted, unlinked, headlines = (
                sum(sums[box] for box in group) / max(1, sums[self._boxes[0]])
                for sums in (self._extracted_sizes, self._unlinked_sizes, self._headlines)
            )
            if headlines:
                return max(extracted, unlinked) > 0.5
            return extracted > 0.5 and unlinked > 0.25

        return self._within(box for group in alike.values() if not holds_the_page(group) for box in group)

    def _within(self, boxes: Iterable[Box]) -> set[Line]:
        inside = set(boxes)
        for box in self._boxes if inside else ():
            if box.parent in inside:
                inside.add(box)
        return {line for line in self._lines if line.box in inside}

    def _sums(self, values: Iterable[tuple[Line, int]]) -> Counter[Box]:
        """Adds up, for each box, the values of the lines within it."""
        sums = Counter[Box]()
        for line, value in values:
            sums[line.box] += value
        for box in reversed(self._boxes):
            if box.parent and box in sums:
                sums[box.parent] += sums[box]
        return sums


def _found_in(text: str, lines: list[Line]) -> set[Line]:
    """Finds the lines that stand in a text, whatever was done to their spaces and marks."""
    words = _WORD.findall(text.lower()) if lines else []
    runs = set(zip(words, words[1:], words[2:], strict=False))
    whole = {tuple(_WORD.findall(line)) for line in text.lower().splitlines()} if lines else set()

    def is_found(line: Line) -> bool:
        own = tuple(_WORD.findall(line.text.lower()))
        common = sum(run in runs for run in zip(own, own[1:], own[2:], strict=False))
        return bool(own) and (own in whole or (len(own) >= 6 and 3 * common > 2 * (len(own) - 2)))

    return set(filter(is_found, lines))


def _headline_above(lines: list[Line], place: int) -> int:
    """Returns the place of the last `h1` up to this place, or this place itself if there is none."""
    return max((number for number, line in enumerate(lines[: place + 1]) if line.block.tag == "h1"), default=place)


def _continuation(found: set[Line], candidates: set[Line]) -> set[Line]:
    """Finds where an article goes on: in containers that look like those that hold much of its prose."""
    sizes = Counter[int]()
    for line in found:
        sizes[line.block.path] += len(line.text) * line.is_prose
    least = 0.3 * _size(found)
    return {line for line in candidates if sizes[line.block.path] > least}


def _span(lines: list[Line], found: set[Line], sure: set[Line]) -> tuple[int, int]:
    """Returns where the text starts and ends: at its first and last sentence, with the short lines that adjoin them.

    Short lines further off were found by chance.
    """
    places = [n for n, line in enumerate(lines) if line in sure or (line in found and len(line.text) >= _SENTENCE)]
    start, end = (places[0], places[-1] + 1) if places else (0, 0)
    while start and (lines[start - 1] in found or lines[start - 1].block.in_heading):
        start -= 1
    while end < len(lines) and (lines[end] in found or lines[end].block.in_heading):
        end += 1
    return start, end


def _without_copies(lines: list[Line]) -> list[Line]:
    """Drops each sentence that returns in another part of the template, as for a smaller screen or in a quotation."""
    paths: dict[str, int] = {}
    return [
        line
        for line in lines
        if line.block.in_code
        or (len(line.text) < _SENTENCE and not line.is_link)
        or paths.setdefault(line.text, line.block.path) == line.block.path
    ]


def _says_something(line: Line) -> bool:
    """Tells whether a line is more than a label, such as that of an advert or a button."""
    return line.is_prose or line.block.tag in ("li", "dd", "caption") or line.text.endswith(tuple(".:!。：！"))


def _points_elsewhere(line: Line) -> bool:
    return line.block.tag in ("p", "div") and line.linked > 0.9 * len(line.text)


def _is_question(line: Line) -> bool:
    return line.text.endswith(("?", "？", "؟"))


def _size(lines: Iterable[Line]) -> int:
    return sum(len(line.text) for line in lines)
