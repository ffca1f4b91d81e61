"""What bytes are, whatever their server or their file name claims."""

import re
from enum import Enum, auto

from seekers_gui.extract.decoding import decode_text, is_binary
from seekers_gui.extract.processors import media_type_of


class Format(Enum):
    """The kind of file that some bytes are."""

    HTML = auto()
    MHTML = auto()
    TEXT = auto()
    PDF = auto()
    RTF = auto()
    ZIP = auto()
    GZIP = auto()
    OLD_OFFICE = auto()
    SITEMAP = auto()
    RSS = auto()
    ATOM = auto()
    XML = auto()
    GOPHER_MENU = auto()
    BINARY = auto()


_SIGNATURES = (
    (b"%PDF-", Format.PDF),
    (b"{\\rtf", Format.RTF),
    (b"PK\x03\x04", Format.ZIP),
    (b"PK\x05\x06", Format.ZIP),
    (b"\x1f\x8b", Format.GZIP),
    (b"\xd0\xcf\x11\xe0", Format.OLD_OFFICE),
    (b"%!PS", Format.BINARY),
    (b"\x89PNG", Format.BINARY),
    (b"\xff\xd8\xff", Format.BINARY),
    (b"GIF8", Format.BINARY),
)
_ROOTS = {
    "urlset": Format.SITEMAP,
    "sitemapindex": Format.SITEMAP,
    "rss": Format.RSS,
    "rdf": Format.RSS,
    "feed": Format.ATOM,
    "svg": Format.BINARY,
    **dict.fromkeys(("html", "head", "body", "title", "meta", "frameset"), Format.HTML),
}
# The tags by which WHATWG MIME Sniffing knows HTML of an unknown type, and a few that old pages begin with.
_LIKELY_HTML = re.compile(r"script|iframe|h[1-6]|div|font|table|a|style|b|br|p|ul|dl|center|pre|article|link|span")
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)[\s/>]", re.S)
_LATE_PDF = re.compile(rb"%PDF-\d\.\d\s+(?:%[\x80-\xff]|\d+ \d+ obj)")
_MIME_HEADER = re.compile(r"^content-type:\s*multipart/related", re.MULTILINE)
_HEAD = 4096


def sniff(data: bytes, content_type: str = "") -> Format:
    declared = media_type_of(content_type)
    start = data[:_HEAD].removeprefix(b"\xef\xbb\xbf").lstrip()
    for signature, kind in _SIGNATURES:
        if start.startswith(signature):
            return kind
    # A script's warning often comes before the PDF that it sends.
    if _LATE_PDF.search(data[:1024]) and b"%%EOF" in data[-64:]:
        return Format.PDF
    if declared == "application/gopher-menu":
        return Format.GOPHER_MENU
    head = decode_text(data[:_HEAD], content_type).lower()
    first_tag = _ROOT.match(head)
    root = first_tag[1] if first_tag else ""
    if root in _ROOTS or head.lstrip().startswith(("<!doctype html", "<!doctype netscape")):
        return _ROOTS.get(root, Format.HTML)
    if is_binary(head):
        return Format.BINARY
    if head.lstrip().startswith(("http://", "https://")) and "<" not in head:
        return Format.TEXT
    if re.match(r"[\w-]+:", head) and _MIME_HEADER.search(head):
        return Format.MHTML
    if declared in ("text/html", "application/xhtml+xml") or (
        declared != "text/plain" and _LIKELY_HTML.fullmatch(root)
    ):
        return Format.HTML
    claims_xml = head.lstrip().startswith("<?xml") or "xml" in declared
    return Format.XML if root and claims_xml else Format.TEXT
