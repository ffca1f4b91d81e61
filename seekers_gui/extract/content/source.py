"""An HTML page, parsed and made ready for reading."""

import re
from html import unescape

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from selectolax.lexbor import LexborHTMLParser

from seekers_gui.extract.content.markup import parse, repaired, reveal
from seekers_gui.extract.directives import Tags
from seekers_gui.extract.linked_data import LinkedData
from seekers_gui.extract.text import one_line, tidy

_FURNITURE = (
    "nav, aside, footer, select, button, dialog, [role=navigation], [role=banner], [role=contentinfo], "
    "#nav, #menu, #sidebar, #footer, .nav, .navbar, .menu, .sidebar, .footer, #comments, "
    "div[id*=cookie i], div[class*=cookie i]"
)
_FRAMING = re.compile(r"</?(?:frameset|noframes?)\b[^<>]*>", re.IGNORECASE)
_FRAME = re.compile(r"<frame(\s[^<>]*)>", re.IGNORECASE)
_LONG_TEXT = 1000
_SHORT_ARTICLE = 200


class Source:
    """A parsed page, without its scripts and styles."""

    def __init__(self, markup: str) -> None:
        markup = repaired(markup)
        tree = parse(markup)
        if tree.css_first("frameset, noframes"):
            markup, tree = _without_frames(markup)
        self.tree, self.tags = tree, _meta_tags(tree)
        title = tree.css_first("title:not(svg *)")
        self.title = one_line(title.text() if title else "")
        scripts = [node.text() for node in tree.css("script[type='application/ld+json']")]
        self.linked_data = LinkedData(scripts, " ".join([self.title, *self.tags.get("og:title", ())]))
        self.noscript = " ".join(node.text() for node in tree.tags("noscript")[:20])
        tree.strip_tags(["script", "style", "template", "svg"])
        if reveal(tree):
            markup = tree.html or ""
        self.markup = markup


def stated_text(source: Source, shown: str) -> str:
    """Returns the shown text, or the article in the page's JSON-LD if that is much longer and not for subscribers."""
    body = next(iter(source.linked_data.stated("articleBody")), "")
    if len(body) <= 2 * len(shown) or source.linked_data.is_for_subscribers:
        return shown
    text = whole_text(body) if "</" in body else tidy(unescape(body))
    return text if len(text) > max(2 * len(shown), _SHORT_ARTICLE) else shown


def visible_text(markup: str, tree: LexborHTMLParser) -> str:
    """Returns the text without boilerplate.

    A page made of lists and tables looks all boilerplate, and is kept whole.
    """
    document = HTMLTree.parse(markup)
    text = _text_of(document, main_content=True)
    trusted = len(text) > len(markup) / 2 or (len(text) >= _SHORT_ARTICLE and _marks_its_article(tree))
    if not trusted:
        whole = _text_of(document, skip=_FURNITURE) or _text_of(document)
        if len(whole) > len(text) * (2 if len(text) >= _LONG_TEXT else 1):
            text = whole
    # The headline often stands in the page's header, and goes with it.
    headings = (one_line(node.text(separator=" ")) for node in tree.css("h1, h1 + h2")[:2])
    start = "".join(text[:_LONG_TEXT].split())
    missing = [line for line in headings if line.replace(" ", "") not in start]
    return "\n".join(filter(None, [*missing, text]))


def _marks_its_article(tree: LexborHTMLParser) -> bool:
    return tree.css_first("article, main, [role=main], [itemprop=articleBody], meta[content=article]") is not None


def whole_text(markup: str) -> str:
    markup = repaired(markup)
    tree = parse(markup)
    if tree.css_first("ruby, math") and reveal(tree):
        markup = tree.html or ""
    return _text_of(HTMLTree.parse(markup))


def _without_frames(markup: str) -> tuple[str, LexborHTMLParser]:
    """Returns the markup and the tree of the page that browsers without frames saw.

    If that page is a mere apology, the markup stays as it was, and only the tree's links are of use.
    """
    unframed = _FRAME.sub(r"<iframe\1></iframe>", _FRAMING.sub("", markup))
    text = whole_text(unframed)
    apology = len(text) < _SHORT_ARTICLE * (3 if "frame" in text.lower() else 1)
    return (markup if apology else unframed), parse(unframed)


def _text_of(tree: HTMLTree, *, main_content: bool = False, skip: str = "") -> str:
    text = extract_plain_text(
        tree,
        main_content=main_content,
        list_bullets=False,
        alt_texts=False,
        comments=not main_content,
        post_meta=not main_content,
        skip_elements=[skip] if skip else None,
    )
    return tidy(text)


def _meta_tags(tree: LexborHTMLParser) -> Tags:
    tags: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        # A refresh in <noscript> sends browsers without scripts to an apology, away from a readable page.
        if "http-equiv" in attributes and node.parent and node.parent.tag == "noscript":
            continue
        for key in ("name", "property", "http-equiv", "itemprop"):
            if (name := attributes.get(key)) and (content := attributes.get("content")):
                tags.setdefault(name.strip().lower(), []).append(content)
    return tags
