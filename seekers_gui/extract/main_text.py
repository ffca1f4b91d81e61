"""The slow, clean reading of an HTML page."""

import contextlib
import re
import warnings

from selectolax.lexbor import LexborHTMLParser

from seekers_gui.core.documents import Document, MainText, UnreadableError
from seekers_gui.extract import bylines, limits
from seekers_gui.extract.failures import only_unreadable
from seekers_gui.extract.html import Source, stated_text
from seekers_gui.extract.lines import Line, Outline
from seekers_gui.extract.metadata import iso_date, joined_names
from seekers_gui.extract.selection import Kind, Selection
from seekers_gui.extract.text import tidy, within_limit

with warnings.catch_warnings(action="ignore"):  # Their downloaders, which are never used, miss SOCKS support.
    import htmldate
    import trafilatura

# Trafilatura takes minutes over the largest pages that the fast reading allows.
_MOST_TAGS = 60_000
_MOST_ITEMS = 20
_THREAD_TYPE = re.compile("DiscussionForumPosting|QAPage")
_THREAD_URL = re.compile(
    r"/(?:threads?|t|d|topic|questions|comments|discussions?|forums?)/.*\d|viewtopic|showthread|/thread-"
)
_REVISION_TAG = re.compile("modif|updat|revis|lastmod|expir|image|description|title", re.IGNORECASE)
_OTHER_WORK = re.compile("Comment|Answer|Review$|Object$|ListItem")


def read_main_text(markup: str, url: str, fast: Document) -> MainText:
    source = Source(markup)
    if source.tree.body is None or not fast.text:
        return MainText(fast.text, "", fast.published, fast.headline, fast.author, fast.truncated)
    kind = _kind_of(source, url)
    selection = Selection(Outline(source.tree.body), _extracted(source.tree.html or "") or fast.text, kind)
    lines, own, foreign = selection.text(), selection.own_lines(), selection.foreign_elements()
    byline = bylines.byline_of(own, lines, fast.headline)
    stated_dates = [*source.linked_data.stated("datePublished"), *_microdata(source.tree, "datePublished", foreign)]
    published = (
        fast.published
        or next(filter(None, (iso_date(one) or bylines.written_date(one, fast.language) for one in stated_dates)), "")
        or bylines.shown_date(byline, own, fast.language, is_thread=kind is Kind.THREAD)
        or _date_in_head(source.tree)
    )
    stated_author = fast.author or joined_names(_microdata(source.tree, "author", foreign)[:1])
    # A forum's author tag names the forum.
    trusted = stated_author if kind is not Kind.THREAD or source.linked_data.authors() else ""
    # An article is what stands below its headline.
    if kind is Kind.ARTICLE and len(lines) > 1 and lines[0].text == fast.headline:
        lines = lines[1:]
    text = _joined(lines)
    comments = _joined(selection.comments())
    main = MainText(
        stated_text(source, text) or fast.text,
        comments[: limits.TEXT_CHARACTERS],
        published,
        fast.headline,
        trusted or bylines.shown_author(byline) or stated_author,
        truncated=fast.truncated or len(comments) > limits.TEXT_CHARACTERS,
    )
    return within_limit(main)


def _extracted(markup: str) -> str:
    found = None
    if markup.count("<") <= _MOST_TAGS:
        with contextlib.suppress(UnreadableError), only_unreadable():
            found = trafilatura.bare_extraction(markup, favor_recall=True)
    return "" if found is None or isinstance(found, dict) else found.text or ""


def _joined(lines: list[Line]) -> str:
    return tidy("\n".join(line.text for line in lines))


def _kind_of(source: Source, url: str) -> Kind:
    items = (node.attrs.get("itemtype") or "" for node in source.tree.css("[itemtype]"))
    types = [*source.linked_data.types, *(item.rpartition("/")[2] for item in items)]
    is_article = "article:published_time" in source.tags or any(re.search("Article|BlogPosting", one) for one in types)
    if any(map(_THREAD_TYPE.search, types)) or (_THREAD_URL.search(url) and not is_article):
        return Kind.THREAD
    if "product" in source.tags.get("og:type", ()) or types.count("Product") + types.count("ProductGroup") in (1, 2):
        return Kind.PRODUCT
    return Kind.ARTICLE if is_article else Kind.OTHER


def _date_in_head(tree: LexborHTMLParser) -> str:
    """Has htmldate read the many publishers' tags that it knows.

    Given the body too, it would also take a comment's or a teaser's date.
    """
    tags = (node.html or "" for node in tree.css("head > meta"))
    head = "".join(tag for tag in tags if not _REVISION_TAG.search(tag))
    page = f"<html><head>{head}</head><body><p></p><p></p></body></html>"
    return htmldate.find_date(page, extensive_search=False, original_date=True) or ""


def _microdata(tree: LexborHTMLParser, name: str, foreign: set[int]) -> list[str]:
    """Returns the values of a microdata property of the page's own item."""
    values = []
    for node in tree.css(f"[itemprop~={name}]")[:_MOST_ITEMS]:
        around = [node]
        while (parent := around[-1].parent) and parent.is_element_node:
            around.append(parent)
        item = next(filter(None, (one.attrs.get("itemtype") for one in around[1:])), "")
        if not _OTHER_WORK.search(item) and foreign.isdisjoint(one.mem_id for one in around):
            value = node.css_first("[itemprop~=name]") or node
            values.append(value.attrs.get("content") or value.attrs.get("datetime") or value.text())
    return values
