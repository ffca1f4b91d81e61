"""The parts that an element may play in a page, going by its tag and by the words in its class, id and ARIA role."""

import functools
import re
from enum import IntEnum, auto
from typing import NamedTuple


class Role(IntEnum):
    """A part in a page's template. The line model has an input for each, so a change here needs a new training."""

    NAVIGATION = 0
    HEADER = auto()
    FOOTER = auto()
    SIDEBAR = auto()
    WIDGET = auto()
    OVERLAY = auto()
    TEASERS = auto()
    CARD = auto()
    ADVERT = auto()
    SHARING = auto()
    COMMENTS = auto()
    PICTURE = auto()
    CAPTION = auto()
    BYLINE = auto()
    FORM = auto()
    MAIN = auto()
    ARTICLE = auto()
    CONTENT = auto()
    FOLD = auto()
    QUOTE = auto()
    PRODUCT = auto()
    FOOTNOTES = auto()
    HIDDEN = auto()


_TAGS = {
    "nav": Role.NAVIGATION,
    "header": Role.HEADER,
    "footer": Role.FOOTER,
    "aside": Role.SIDEBAR,
    "dialog": Role.OVERLAY,
    "figure": Role.PICTURE,
    "figcaption": Role.CAPTION,
    "form": Role.FORM,
    "button": Role.FORM,
    "label": Role.FORM,
    "main": Role.MAIN,
    "article": Role.ARTICLE,
    "details": Role.FOLD,
    "blockquote": Role.QUOTE,
}
_WORDS = {
    Role.NAVIGATION: "nav navbar navigation menu submenu megamenu breadcrumb breadcrumbs pagination pager toolbar "
    "dropdown filter filters facet facets toc skip",
    Role.HEADER: "header masthead topbar top-bar banner announcement",
    Role.FOOTER: "footer contentinfo copyright colophon",
    Role.SIDEBAR: "sidebar complementary aside rail",
    Role.WIDGET: "widget promo cta disclaimer disclosure notice",
    Role.OVERLAY: "cookie cookies consent gdpr onetrust dialog modal popup drawer minicart",
    Role.TEASERS: "related relatedposts recommend recommended recommendation recommendations similar popular trending "
    "upsell upsells crosssell recent recently latest recirc outbrain taboola",
    Role.CARD: "card cards teaser tile carousel slider swiper excerpt thumb thumbnail",
    Role.ADVERT: "ad ads advert adverts advertisement advertising sponsor sponsored",
    Role.SHARING: "share shares sharing sharedaddy social newsletter subscribe signup signature respond",
    Role.COMMENTS: "comment comments commentlist disqus reviews",
    Role.PICTURE: "gallery slideshow photo image video credit credits",
    Role.CAPTION: "caption",
    Role.BYLINE: "author byline bio meta date dateline timestamp tags username profile",
    Role.FORM: "form btn button search login",
    Role.ARTICLE: "article story post entry hentry message",
    Role.CONTENT: "content body text prose richtext rte wysiwyg markdown description",
    Role.FOLD: "accordion collapse collapsible faq faqs tabpanel pane spoiler",
    Role.QUOTE: "quote tweet twitter embed testimonial testimonials",
    Role.PRODUCT: "product products price",
    Role.FOOTNOTES: "footnote footnotes endnote endnotes",
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS.items() for word in words.split()}
_WORD = re.compile("top-bar|[a-z]+")
_CAMEL_CASE = re.compile("(?<=[a-z])(?=[A-Z])")
# Such a class tells of the page's layout or subject, or of a style, and not of the element's part.
_NO_PART = re.compile(r"(?:^|[-_])(?:has|with|no|tag|category)-|^text-|[:\[]")
_DIGIT = re.compile(r"\d")
_HIDING = frozenset({"hidden", "hide", "d-none"})
_SHOWN_IF_WIDE = re.compile(r"(?::|d-\w\w-)(?:block|flex|grid|inline|table)")
_UNSEEN = frozenset(
    {
        *("editsection", "mw-editsection", "headerlink", "sr-only", "visually-hidden", "visuallyhidden"),
        *("screen-reader", "screenreader", "screen-reader-text", "screenreader-text"),
    }
)
_MOST_NAMES = 40


class Naming(NamedTuple):
    """What an element's tag and names say of it."""

    names: str
    """Its names in lower case."""
    look: str
    """Its tag and its names, less those that number it."""
    roles: frozenset[Role]
    is_unseen: bool
    """Whether it is for screen readers alone, or a control beside a heading."""


@functools.lru_cache(maxsize=4096)
def naming_of(tag: str, names: str | None) -> Naming:
    """Interprets a tag and names that are set apart by spaces."""
    roles = frozenset([_TAGS[tag]] if tag in _TAGS else [])
    words, look, is_unseen = "", tag, False
    for name in (names or "").split()[:_MOST_NAMES]:
        its_words, its_look, its_roles, is_unseen_by_it = _interpreted(name)
        words, look, is_unseen = f"{words}{its_words} ", look + its_look, is_unseen or is_unseen_by_it
        if its_roles:
            roles |= its_roles
    if roles and Role.HIDDEN in roles and _SHOWN_IF_WIDE.search(words):
        roles -= {Role.HIDDEN}
    return Naming(words, look, roles, is_unseen)


@functools.lru_cache(maxsize=16384)
def _interpreted(name: str) -> Naming:
    words = name if name.islower() else _CAMEL_CASE.sub("-", name).lower()
    roles = {_ROLE_OF_WORD[word] for word in _WORD.findall(words) if word in _ROLE_OF_WORD}
    if roles and _NO_PART.search(words):
        roles.clear()
    if words in _HIDING:
        roles.add(Role.HIDDEN)
    return Naming(words, "" if _DIGIT.search(name) else f" {name}", frozenset(roles), words in _UNSEEN)
