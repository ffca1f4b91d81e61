"""Writes out the main text of an HTML page, and its readers' comments."""

import re

from seekers_gui.core.corpus.line_hashes import pack_lines
from seekers_gui.core.documents import MainText
from seekers_gui.extract.content.layout import Kind
from seekers_gui.extract.content.lines import Line, joined
from seekers_gui.extract.content.selection import Selection
from seekers_gui.extract.content.source import ParsedMarkup, stated_text

_THREAD_TYPE = re.compile("DiscussionForumPosting|QAPage")
_THREAD_URL = re.compile(
    r"/(?:threads?|t|d|topic|questions|comments|discussions?|forums?)/.*\d|viewtopic|showthread|/thread-"
)


def main_text_of(source: ParsedMarkup, selection: Selection, headline: str) -> MainText:
    lines = selection.text
    # An article is what stands below its headline.
    if selection.kind is Kind.ARTICLE and len(lines) > 1 and lines[0].text == headline:
        lines = lines[1:]
    return MainText(stated_text(source, joined(lines)), joined(selection.comments))


def shown_text_of(source: ParsedMarkup, selection: Selection) -> str:
    """Returns the text with the notices and offers that stand beside it."""
    return stated_text(source, joined(selection.shown))


def loose_lines_of(selection: Selection) -> bytes | None:
    """Hashes the lines that a template might have put into the text.

    Headings, labels, code, tables and short items give a text its order, however often they recur. In a thread, so do
    the writers' names.
    """
    if selection.kind is Kind.THREAD:
        return None
    fixed = [line for line in selection.text if _gives_order(line)]
    return pack_lines(set(joined(selection.text).split("\n")) - set(joined(fixed).split("\n")))


def _gives_order(line: Line) -> bool:
    block = line.block
    if block.tag in ("li", "dd"):
        return not (line.is_link or line.is_prose)
    is_label = line.text.endswith((":", "：")) or line.names_a_writer
    return is_label or block.in_heading or block.in_code or block.tag in ("caption", "dt", "summary", "tr")


def kind_of(source: ParsedMarkup, url: str) -> Kind:
    items = (node.attrs.get("itemtype") or "" for node in source.tree.css("[itemtype]"))
    types = [*source.linked_data.types, *(item.rpartition("/")[2] for item in items)]
    is_article = "article:published_time" in source.tags or any(re.search("Article|BlogPosting", one) for one in types)
    if any(map(_THREAD_TYPE.search, types)) or (_THREAD_URL.search(url) and not is_article):
        return Kind.THREAD
    if "product" in source.tags.get("og:type", ()) or types.count("Product") + types.count("ProductGroup") in (1, 2):
        return Kind.PRODUCT
    return Kind.ARTICLE if is_article else Kind.OTHER
