"""The fast reading of an HTML page. Nothing in it is run or fetched."""

import itertools
import re
from html import unescape

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from selectolax.lexbor import LexborHTMLParser

from seekers_gui.core.documents import Document, Link
from seekers_gui.core.fetching import Response
from seekers_gui.core.urls import resolve
from seekers_gui.extract import metadata
from seekers_gui.extract.directives import Tags, directives_of
from seekers_gui.extract.flags import PageSigns, flag_of, has_empty_frame
from seekers_gui.extract.linked_data import LinkedData
from seekers_gui.extract.links import distinct, html_links, script_redirect, target_of
from seekers_gui.extract.markup import parse, repaired, reveal
from seekers_gui.extract.structure import structure_of
from seekers_gui.extract.text import one_line, tidy

_FURNITURE = (
    "nav, aside, footer, select, button, dialog, [role=navigation], [role=banner], [role=contentinfo], "
    "#nav, #menu, #sidebar, #footer, .nav, .navbar, .menu, .sidebar, .footer, #comments, "
    "div[id*=cookie i], div[class*=cookie i]"
)
_FRAMING = re.compile(r"</?(?:frameset|noframes?)\b[^<>]*>", re.IGNORECASE)
_FRAME = re.compile(r"<frame(\s[^<>]*)>", re.IGNORECASE)
_REFRESH = re.compile(r"\s*([\d.]{1,9})\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
_PROMPT_REFRESH_SECONDS = 1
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


def read_html(markup: str, response: Response, codec: str = "utf-8") -> Document:
    source = Source(markup)
    tree, tags, linked_data = source.tree, source.tags, source.linked_data
    base = _base_of(tree, response.url)
    text = stated_text(source, _fast_text(source.markup, tree))
    title, headline = metadata.title_and_headline(source.title, tree, tags, linked_data, response.url)
    directives = directives_of(response, tags)
    page = PageSigns(response, markup, tree, title, text, source.noscript, linked_data, tags)
    flag = flag_of(page, directives.noindex)
    delay, onward = _refresh_of(next(iter(tags.get("refresh", ())), response.header("refresh")), base)
    onward = "" if onward == response.url else onward
    scripted = script_redirect(markup) if len(text) < _SHORT_ARTICLE else []
    named = (target_of(reference, base) for reference in (*tags.get("citation_pdf_url", ()), *scripted))
    canonical = tree.css_first("link[rel~=canonical i][href]")
    return Document(
        media_type="text/html",
        title=title,
        text=text,
        language=metadata.language_of(text, _declared_language(tree, tags, response)),
        published=metadata.published_date(tags, linked_data, response.url),
        canonical=(target_of(canonical.attrs.get("href") or "", base) or "") if canonical else "",
        refresh=onward if delay <= _PROMPT_REFRESH_SECONDS else "",
        licence=metadata.licence_of(tree, tags),
        flag=flag,
        opt_outs=directives.opt_outs,
        tdm_reservation=directives.tdm_reservation,
        headline=headline,
        author=metadata.author_of(tags, linked_data),
        structure=structure_of(markup),
        has_empty_frame=has_empty_frame(page),
        # Last, since it spoils the tree.
        links=distinct(
            Link(link.url, link.anchor, link.context, link.kind, True) if directives.nofollow else link
            for link in itertools.chain((Link(url) for url in (onward, *named) if url), html_links(tree, base, codec))
        ),
    )


def stated_text(source: Source, shown: str) -> str:
    """Returns the shown text, or the article in the page's JSON-LD if that is much longer and not for subscribers."""
    body = next(iter(source.linked_data.stated("articleBody")), "")
    if len(body) <= 2 * len(shown) or source.linked_data.is_for_subscribers:
        return shown
    text = whole_text(body) if "</" in body else tidy(unescape(body))
    return text if len(text) > max(2 * len(shown), _SHORT_ARTICLE) else shown


def _fast_text(markup: str, tree: LexborHTMLParser) -> str:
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


def _base_of(tree: LexborHTMLParser, url: str) -> str | None:
    own = resolve(url)
    node = tree.css_first("base[href]")
    if node is None:
        return own
    return target_of(node.attrs.get("href") or "", own) or own


def _declared_language(tree: LexborHTMLParser, tags: Tags, response: Response) -> str:
    attributes = tree.root.attributes if tree.root else {}
    in_tags = tags.get("content-language") or tags.get("dc.language") or tags.get("og:locale") or [""]
    return attributes.get("lang") or attributes.get("xml:lang") or in_tags[0] or response.header("content-language")


def _refresh_of(content: str, base: str | None) -> tuple[int, str]:
    """Returns the seconds and the target of a refresh."""
    match = _REFRESH.match(" ".join(content.split()))
    if not match:
        return 0, ""
    reference = match[2].strip()
    if reference[:1] in ("'", '"'):
        reference = reference[1:].partition(reference[0])[0]
    return int(match[1].partition(".")[0] or 0), target_of(reference, base) or ""
