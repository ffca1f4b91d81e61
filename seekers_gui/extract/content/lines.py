"""All the text of an HTML page as lines, each of which knows the elements around it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
# Their ids are there to be linked to, and repeat their words.
_LINK_TARGETS = _HEADINGS | {"dt", "p"}
_NO_TEXT = frozenset(
    {"audio", "canvas", "datalist", "iframe", "noembed", "noframes", "noscript", "select", "textarea", "title", "video"}
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
# Unless another class shows the element on a wide screen.
_HIDING_CLASS = re.compile(r"(?!.*(?::|d-\w\w-)(?:block|flex|grid|inline|table))(?:.*\s)?(?:hidden|hide|d-none)\s")
_UNSEEN = re.compile(r"editsection|headerlink|(?:^|\s)(?:sr-only|screen-?reader(?:-text)?|visually-?hidden)\s")
_HEADING_CONTROL = re.compile(r"\W*(?:edit)?\W*", re.IGNORECASE)
_NUMBERED = re.compile(r"\S*\d\S*")
_NO_LETTERS = re.compile(r"[\W\d_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WRITER = re.compile(r"user-?(?:name|details|link)|author|creator|poster(?![a-z])|member-?name")
_LONGEST_NAME = 30
_PROSE_CHARACTERS = 100
# The HTML parser lets no NUL into a text.
_CELL = "\x00"


@dataclass(slots=True, eq=False)
class Box:
    """An HTML element, with what it inherits from the elements around it."""

    node: LexborNode
    tag: str
    parent: "Box | None" = None
    names: str = ""
    """Its classes, id and role, in lower case."""
    look: str = ""
    """Its tag and its classes, less those that number it."""
    path: int = 0
    """A hash that is the same for elements that play the same part in the page's template."""
    hidden: bool = False
    in_link: bool = False
    in_heading: bool = False
    in_code: bool = False

    def and_ancestors(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Line:
    """A paragraph, heading or table row of a page, and the elements that hold it."""

    text: str
    linked: int
    """How many of its characters are in links or buttons."""
    block: Box
    box: Box
    """The innermost element that holds all of it."""
    stamp: str = ""
    """The machine-readable value of its first `<time>`."""

    @property
    def names_a_writer(self) -> bool:
        """Tells whether the line is the name in a byline, or above a forum's post."""
        if not 1 < len(self.text) < _LONGEST_NAME or not (self.is_link or self.text.istitle()) or ":" in self.text:
            return False
        return any(_WRITER.search(box.names) for box in islice(self.box.and_ancestors(), 3))

    @property
    def is_link(self) -> bool:
        return 2 * self.linked > len(self.text)

    @property
    def is_prose(self) -> bool:
        return len(self.text) - self.linked >= _PROSE_CHARACTERS and not self.is_link


class Outline:
    """A page's text as lines, and its elements as boxes.

    Each paragraph is a line, and so is each row of a table, whose cells are set apart by tabs.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        # A page of frames has no body.
        body = tree.body or tree.create_node("body")
        self.lines: list[Line] = []
        self.boxes = [Box(body, "body")]
        """All elements in the page's order, in which parents come first."""
        self._blocks = self.boxes[:]
        self._parts: list[str] = []
        self._linked, self._stamp = 0, ""
        self._holders: list[Box] = []
        box, node = self.boxes[0], body.first_child
        while node or box.parent:
            if node is None and box.parent:
                if box.tag in _BLOCKS:
                    self._end_line()
                    self._blocks.pop()
                node, box = box.node.next, box.parent
            elif node and (inner := self._enter(node, box)):
                box, node = inner, node.first_child
            elif node:
                node = node.next
        self._end_line()
        self._forget_slugs()

    def _forget_slugs(self) -> None:
        """Drops the ids that are made from sections' headings.

        An id such as `related-work` says nothing of the part that its section plays in the template.
        """
        sections: dict[Box, str] = {}
        for line in self.lines:
            if line.block.in_heading and (box := line.block.parent) and (slug := box.node.id):
                heading = _NO_LETTERS.sub("", line.text.lower())
                if heading and _NO_LETTERS.sub("", slug.lower()).endswith(heading):
                    sections[box] = _in_words(slug)
        looks = Counter(box.look for box in sections)
        for box, slug in sections.items():
            if looks[box.look] > 1:
                box.names = box.names.replace(f" {slug} ", " ")

    def _enter(self, node: LexborNode, parent: Box) -> Box | None:
        tag = node.tag or "-"
        if tag == "-text":
            text = node.text_content or ""
            for number, part in enumerate(text.split("\n") if parent.in_code else [text]):
                if number:
                    self._end_line()
                self._parts.append(part)
                if length := len(part.strip()):
                    self._holders.append(parent)
                    self._linked += length * parent.in_link
        elif tag == "br":
            self._end_line()
        elif tag[0] != "-" and tag not in _NO_TEXT and (box := _box_of(node, tag, parent)):
            self.boxes.append(box)
            if tag in _BLOCKS:
                self._end_line()
                self._blocks.append(box)
            elif tag in ("td", "th"):
                self._parts.append(_CELL)
            elif tag == "time":
                self._stamp = self._stamp or node.attrs.get("datetime") or ""
            return box
        return None

    def _end_line(self) -> None:
        if self._holders:
            text = "\t".join(" ".join(cell.split()) for cell in "".join(self._parts).split(_CELL)).strip()
            holder = self._holders[0]
            if holder not in (self._holders[-1], self._blocks[-1]):
                around_last = set(self._holders[-1].and_ancestors())
                holder = next(box for box in holder.and_ancestors() if box in around_last)
            self.lines.append(Line(text, self._linked, self._blocks[-1], holder, self._stamp))
        self._parts, self._holders, self._linked, self._stamp = [], [], 0, ""


def _in_words(names: str) -> str:
    return _CAMEL_CASE.sub("-", names).lower()


def _box_of(node: LexborNode, tag: str, parent: Box) -> Box | None:
    """Makes an element's box, or returns None if its text is no part of the line that it stands in."""
    attributes = node.attributes
    classes, role = attributes.get("class") or "", attributes.get("role") or attributes.get("rel") or ""
    label = "" if tag in _LINK_TARGETS else attributes.get("id") or ""
    # The classes in code, such as `comment`, are those of its colouring.
    names = "" if parent.in_code else _in_words(f"{classes} {label} {role} ")
    hidden = bool(
        "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style") or "") or _HIDING_CLASS.match(names)
    )
    target = attributes.get("href") if tag == "a" else None
    if tag not in _BLOCKS:
        decoration = attributes.get("aria-hidden") == "true" and "katex" in names
        control = parent.in_heading and (target or tag == "button") and _HEADING_CONTROL.fullmatch(node.text())
        if decoration or control or ((hidden or _UNSEEN.search(names)) and not node.css_first("p, div, li")):
            return None
    # A heading's link to itself, or a button that unfolds its section, leads nowhere else.
    if parent.in_heading:
        leads_away = bool(target and not target.startswith("#"))
    else:
        leads_away = target is not None or tag == "button"
    look = " ".join([tag, *_NUMBERED.sub("", classes).split()])
    return Box(
        node,
        tag,
        parent,
        names,
        look,
        hash((parent.path, look)),
        hidden,
        in_link=parent.in_link or leads_away,
        in_heading=parent.in_heading or tag in _HEADINGS,
        in_code=parent.in_code or tag == "pre",
    )
