"""Decides whether a page is part of a thread or of an article in several pages, and reads it as such."""

import re
from dataclasses import dataclass, replace

from seekers_gui.core.documents import Document, Flag
from seekers_gui.core.threads import Part, Post, subject_of, thread_text
from seekers_gui.core.urls import host_of
from seekers_gui.extract import limits
from seekers_gui.extract.content.lines import Outline
from seekers_gui.extract.content.selection import Kind
from seekers_gui.extract.content.source import ParsedMarkup
from seekers_gui.extract.threads.forums import ForumPage, PostFinder, has_several_times
from seekers_gui.extract.threads.mail import mail_posts
from seekers_gui.extract.threads.paging import Paging, paging_of

_ANSWER_BY_MAIL = "a[href^='mailto:' i][href*='in-reply-to' i]"
_THREAD_ADDRESS = re.compile(r"/(?:topic|thread|discussion)/\w|[?&;](?:topic|showtopic|thread|tid)=\d")
_HOME_PAGE = re.compile(r"\w+://[^/]+/")
_MESSAGE_FILE = re.compile(r"[a-z]*\d+\.html?$")
_PAGE_IN_HEADLINE = re.compile(r"\W*\b(?:page|seite|página|pagina|p\.) ?\d+(?: ?(?:of|von|de|sur|/) ?\d+)?\W*", re.I)
_TITLE_SEPARATOR = re.compile(r"\s+[-–—|·•»]\s+")
_PAGER_LINK = re.compile(r">\s*+(?:[PpS]\w{3,5} )?[1-9]\d?\s*</(?:\w+>\s*</)?[aA]>")
_PARAGRAPH = 100
_ARTICLE = 300
_LEAST_SHARE_OF_TEXT = 0.25


@dataclass(frozen=True)
class ParsedHtml:
    """What the reader of threads needs of a page, besides its document."""

    url: str
    base: str | None
    markup: str
    source: ParsedMarkup
    outline: Outline
    kind: Kind


def with_part(document: Document, page: ParsedHtml) -> Document:
    """Returns a page's document with its posts and its place among its fellow pages, if it has either."""
    tree = page.source.tree
    messages = mail_posts(page.outline.lines, document.title, document.language)
    is_mail = bool(messages) or tree.css_first(_ANSWER_BY_MAIL) is not None
    has_the_address = page.kind is Kind.OTHER and document.flag is None and bool(_THREAD_ADDRESS.search(page.url))
    is_declared = page.kind is Kind.THREAD or is_mail or has_the_address
    found = None if messages else _found_on(page, document, is_declared=is_declared)
    if found and found.is_list:
        return _as_list(document, found)
    if not (messages or found or (_is_prose(document) and _may_have_a_pager(page))):
        return document
    paging = paging_of(tree, page.url, page.base, document.canonical, is_thread=found is not None)
    posts = _forum_posts(found, document, paging, is_declared=is_declared) if found else messages
    if not posts and not (paging.last > 1 and _is_prose(document)):
        return document
    if is_mail:
        # An archive of plain files keeps a month's messages in one folder, and has no page for a thread.
        paging = Paging(_MESSAGE_FILE.sub("", paging.stem))
    part = Part((paging.number,) if paging.number else (), paging.last, tuple(posts))
    if posts:
        document = _as_thread(document, part, page.outline)
    return replace(document, part=part, part_keys=_keys(document, page.url, paging, part))


def _found_on(page: ParsedHtml, document: Document, *, is_declared: bool) -> ForumPage | None:
    # On a page that says that it is something else, or has a text above them, posts are readers' comments.
    has_comments = 2 * len(document.comments) > len(document.text) > _ARTICLE
    if not is_declared and (page.kind is not Kind.OTHER or document.flag == Flag.LISTING or has_comments):
        return None
    if not is_declared and (_HOME_PAGE.fullmatch(page.url) or not has_several_times(page.outline)):
        return None
    outline = page.outline
    # Older forums set a post in a table's row, which must then not be read as one line of data.
    if any("\t" in line.text for line in outline.lines):
        outline = Outline(page.source.tree, joins_rows=False)
    return PostFinder(outline, document.language, is_declared=is_declared).find(document.text)


def _forum_posts(found: ForumPage, document: Document, paging: Paging, *, is_declared: bool) -> list[Post]:
    """Returns the posts with the opening one, unless they are a small part of a page that is something else."""
    posts, opening = found.posts, found.opening
    is_long = opening is not None and len(opening.own_text) >= _ARTICLE
    if not is_declared and (is_long or len({post.writer for post in posts}) < 2):
        return []
    if opening and paging.number <= 1 and (is_long or (opening.writer and "" < opening.time < posts[0].time[:16])):
        posts = [opening, *posts]
    # One box near a name, with no time, may be anything.
    if len(posts) == 1 and not posts[0].time and posts[0].own_text[:_PARAGRAPH] not in document.text:
        return []
    size = sum(len(passage.text) for post in posts for passage in post.passages)
    least = _LEAST_SHARE_OF_TEXT * len(document.text) * (1 if is_declared else 2)
    return posts if size > least or (is_declared and len(posts) > 2) else []


def _as_list(document: Document, found: ForumPage) -> Document:
    """Flags a page whose text is largely excerpts of threads."""
    lines = set(document.text.split("\n"))
    excerpts = {line for post in found.posts for passage in post.passages for line in passage.text.split("\n")}
    if document.flag is None and 3 * sum(map(len, lines & excerpts)) > len(document.text):
        return replace(document, flag=Flag.LISTING)
    return document


def _may_have_a_pager(page: ParsedHtml) -> bool:
    """Spares most pages the search for one."""
    return bool(_PAGER_LINK.search(page.markup) or page.source.tree.css_first("[rel~=next i]"))


def _is_prose(document: Document) -> bool:
    """Tells an article from a list of other pages, which may have a pager too."""
    prose = sum(len(line) for line in document.text.split("\n") if len(line) >= _PARAGRAPH and line[-1] != "…")
    return document.flag is None and 3 * prose > 2 * len(document.text)


def _as_thread(document: Document, part: Part, outline: Outline) -> Document:
    first = part.posts[0]
    return replace(
        document,
        text=thread_text(part.posts),
        comments="",
        loose_lines=None,
        headline=_headline(document, outline),
        author=first.writer or document.author,
        published=first.time[:10] or document.published,
        flag=None if document.flag == Flag.LISTING else document.flag,
    )


def _headline(document: Document, outline: Outline) -> str:
    """Mends a headline that was cut from the wrong end of the title, by the heading that equals a part of the title."""
    headings = [line.text for line in outline.lines if line.block.in_heading]
    if document.headline in headings:
        return document.headline
    parts = _TITLE_SEPARATOR.split(document.title)
    return next((heading for heading in headings if heading in parts), document.headline)


def _keys(document: Document, url: str, paging: Paging, part: Part) -> tuple[str, ...]:
    """Lists what a page may share with its fellows: its address without the page's number, and each of its posts."""
    if document.flag or not url or len(document.text) > limits.TEXT_CHARACTERS:
        return ()
    subject = subject_of(_PAGE_IN_HEADLINE.sub(" ", document.headline))
    shared = [paging.stem, *(f"{host_of(url)} {post.time[:7]} {post.identity[:200]}" for post in part.posts)]
    return tuple(f"{part.volume} {subject}\n{one}" for one in shared)
