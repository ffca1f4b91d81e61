"""Which types are read, and the plug-ins that add to them."""

import functools
from importlib.metadata import EntryPoint, entry_points

from seekers_gui.core.documents import UnreadableError

_GROUP = "seekers.processors"
_OTHER_FAMILIES = ("image", "video", "audio", "font", "model")
_NO_DOCUMENTS = frozenset({"text/css", "text/javascript", "text/calendar", "text/event-stream", "text/vcard"})
# Parts of the names under which servers send the formats that are read, or admit that they do not know.
_READABLE = (
    *("html", "pdf", "acrobat", "rtf", "epub", "gzip", "gunzip", "gopher", "rss", "atom", "rdf", "/xml", "/x-xml"),
    *("wordprocessingml", "opendocument.text", "msword", "multipart/related", "rfc822", "mimearchive"),
    *("presentationml", "powerpoint", "x-zip"),
    *("octet", "download", "unknown", "binary"),
)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def can_read(media_type: str) -> bool:
    """Tells whether a reply that declares this type is worth downloading."""
    media_type = media_type_of(media_type)
    family, _, subtype = media_type.partition("/")
    if not subtype or "*" in media_type or has_processor(media_type):
        return True
    if family in _OTHER_FAMILIES or media_type in _NO_DOCUMENTS:
        return False
    return family == "text" or any(part in media_type for part in _READABLE)


def has_processor(media_type: str) -> bool:
    return media_type in _processors()


def process(media_type: str, body: bytes, url: str) -> tuple[str, str, list[str]]:
    """Returns the title, text and links that the plug-in for this type finds."""
    try:
        title, text, links = _processors()[media_type].load()(body, url)
        return str(title or ""), str(text or ""), [str(link) for link in links]
    except Exception as error:
        raise UnreadableError(f"the plug-in for {media_type} failed: {error!r}") from error


@functools.cache
def _processors() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group=_GROUP)}
