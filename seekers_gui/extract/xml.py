"""XML from strangers, read as a stream."""

import io
import re
from collections.abc import Iterator

from lxml import etree

from seekers_gui.core.documents import Fault, UnreadableError
from seekers_gui.extract import limits
from seekers_gui.extract.decoding import decode, encoding_of

Element = etree._Element

_DECLARATION = re.compile(r"<\?xml[^>]{0,200}>")
# Group 1 is a CDATA section. Any other match is an ampersand that starts none of XML's own references.
_FOREIGN_REFERENCE = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)


def elements(data: bytes, names: tuple[str, ...], content_type: str = "") -> Iterator[Element]:
    """Yields the elements of these local names, each as it ends, and empties it afterwards.

    Damage ends the stream. No declared entity is ever expanded, and a bare ampersand, the usual fault of sitemaps,
    stays what it is.
    """
    if data.count(b"<") > limits.XML_TAGS:
        raise UnreadableError(f"the file is too large: it has more than {limits.XML_TAGS:,} tags", Fault.TOO_LARGE)
    text = _DECLARATION.sub("", decode(data, encoding_of(data, content_type, markup=True)), count=1).lstrip()
    source = io.BytesIO(_FOREIGN_REFERENCE.sub(lambda match: match[1] or "&amp;", text).encode())
    del text
    stream = etree.iterparse(
        source,
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in stream:
            yield element
            element.clear(keep_tail=True)
    except etree.XMLSyntaxError:
        return


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def child_text(element: Element, *paths: str) -> str:
    """Returns the first text at one of these paths of local names, such as `news/title`."""
    for path in paths:
        for child in element.iterfind("/".join(f"{{*}}{name}" for name in path.split("/"))):
            if text := text_of(child):
                return text
    return ""


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")
