"""What is read from a response or from a user's file."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from seekers_gui.core.doubts import STAND_IN
from seekers_gui.core.threads import Part


class Fault(Enum):
    """Why a document cannot be read, where that has a remedy of its own."""

    SCANNED = auto()
    ENCRYPTED = auto()
    DAMAGED = auto()
    TOO_LARGE = auto()
    OLD_OFFICE = auto()
    PACKING = auto()
    EMPTY = auto()


class UnreadableError(Exception):
    """The bytes hold no document that can be read. The message is a plain phrase that says why."""

    def __init__(self, cause: str, fault: Fault | None = None) -> None:
        super().__init__(cause)
        self.fault = fault


class LinkKind(StrEnum):
    """What a link is expected to lead to."""

    PAGE = "page"
    SITEMAP = "sitemap"
    FEED = "feed"


class Link(NamedTuple):
    """A tuple, since a crawl makes and sends thousands a second."""

    url: str
    """Absolute and normalized."""
    anchor: str = ""
    context: str = ""
    """The words around the anchor."""
    kind: LinkKind = LinkKind.PAGE
    nofollow: bool = False
    modified: str = ""
    """The ISO date on which a sitemap says that the target last changed."""


class Flag(StrEnum):
    """A reason why a page is not what it seems, or is no document. It stays out of the corpus unless labelled."""

    NEEDS_JAVASCRIPT = "needs-javascript"
    CONSENT_WALL = "consent-wall"
    PAYWALL = "paywall"
    CHALLENGE = "challenge"
    PARKED = "parked"
    KEYWORD_STUFFED = "keyword-stuffed"
    SOFT_404 = "soft-404"
    NOINDEX = "noindex"
    LISTING = "listing"
    FORM = "form"
    VARIANT = "variant"
    """An old version of a page, a diff or a list of its changes, or an untranslated copy."""
    RAW_MAIL = "raw-mail"
    """A mailbox or a message as it was sent. It has no text, since the list's own pages show the same posts."""
    STAND_IN = STAND_IN
    """Its site gave it in a bad spell. The URL is queued again."""


WALLS = (Flag.NEEDS_JAVASCRIPT, Flag.CONSENT_WALL, Flag.PAYWALL, Flag.CHALLENGE)
"""Behind these stands some other page, so that two of them being equal says nothing."""


LOADED = "data-seekers-loaded"
"""The attribute of a rendered page's root that says whether its scripts got `all` that they asked for, or a `part`."""


@dataclass(frozen=True)
class Document:
    """All that has been read from one response or file."""

    media_type: str
    """What the bytes are, whatever the server claims."""
    title: str = ""
    text: str = ""
    links: tuple[Link, ...] = ()
    """In document order, one for each target."""
    is_index: bool = False
    """A sitemap or a feed: it is read for its links and is no page."""
    language: str = ""
    """A primary language subtag such as `de`, or empty."""
    published: str = ""
    """An ISO date, or empty."""
    canonical: str = ""
    refresh: str = ""
    """The target of a meta refresh that leaves at once, as a redirect does."""
    licence: str = ""
    flag: Flag | None = None
    opt_outs: tuple[str, ...] = ()
    tdm_reservation: str = ""
    """Its own 0 or 1, which overrules its site's TDMRep file."""
    headline: str = ""
    """The title without the site's name."""
    author: str = ""
    structure: str = ""
    """Words for how an HTML page is built."""
    has_empty_frame: bool = False
    """Whether it has scripts, and next to nothing where its content belongs. They may be about to fill that."""
    truncated: bool = False
    """Whether the text or the comments were cut at a limit, or go on beyond what was loaded."""
    more_button: str | None = None
    """The label of the button behind which its list goes on. It is empty for scrolling, and None if nothing does."""
    comments: str = ""
    """What readers have written below the text."""
    loose_lines: bytes | None = None
    """The hashes of the lines that are left out if its site repeats them. Only an HTML page has them."""
    part: Part | None = None
    """Its posts and its page number, if it is a thread's page or one of an article's."""
    part_keys: tuple[str, ...] = ()
    """Pages that share one of these belong to one document."""


@dataclass(frozen=True, slots=True)
class MainText:
    """What a page says, and what its readers say of it."""

    text: str
    comments: str = ""


@dataclass(frozen=True, slots=True)
class Example:
    """A document that shows the model what the topic is, or what it is not."""

    source: str
    """Where it came from, for the user: a path, a URL, or an entry within a file."""
    title: str
    text: str
    cited_urls: tuple[str, ...] = ()
    structure: str = field(default="", compare=False)
    """As for a `Document`."""
    truncated: bool = field(default=False, compare=False)
    """Whether its text was cut at a limit. It is told when the example is read, and not stored."""
    url: str = field(default="", compare=False)
    """Its own address, as its table gives it. Only an import uses this, the date and the author."""
    date: str = field(default="", compare=False)
    author: str = field(default="", compare=False)
