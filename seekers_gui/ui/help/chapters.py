"""The guide's Markdown files, divided into sections."""

import functools
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

import seekers_resources

FOLDER = Path(seekers_resources.__file__).parent / "guide"
FIRST = "README.md"


@dataclass(slots=True)
class Section:
    """A heading of the guide, with the text below it."""

    place: str
    """What a link to it says, such as `paper.md#take-a-snapshot`."""
    title: str
    paragraphs: list[str]
    """The paragraphs as plain text."""


@dataclass(frozen=True, slots=True)
class Chapter:
    """One Markdown file of the guide, divided into sections."""

    html: str
    sections: list[Section]
    """The first has the chapter's own title."""


def anchor(heading: str) -> str:
    """Returns a heading's anchor as GitHub makes it, so that the same links work there."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@functools.cache
def chapter(name: str) -> Chapter:
    markdown = MarkdownIt().enable("table")
    tokens = markdown.parse((FOLDER / name).read_text(encoding="utf-8"))
    sections: list[Section] = []
    for before, token in itertools.pairwise(tokens):
        text = "".join(" " if part.type == "softbreak" else part.content for part in token.children or ())
        if before.type == "heading_open":
            before.attrSet("id", anchor(text))
            sections.append(Section(f"{name}#{anchor(text)}", text, []))
        elif text:
            sections[-1].paragraphs.append(text)
    return Chapter(markdown.renderer.render(tokens, markdown.options, {}), sections)


def contents() -> list[Chapter]:
    """Returns the chapters in the order in which the first one links to them."""
    return [chapter(name) for name in dict.fromkeys([FIRST, *re.findall(r'href="([\w-]+\.md)"', chapter(FIRST).html)])]
