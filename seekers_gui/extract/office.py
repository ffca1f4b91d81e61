"""Word processors' files and e-books: DOCX, ODT, EPUB and RTF."""

import posixpath
import re
from collections.abc import Iterable
from itertools import chain
from urllib.parse import unquote

from striprtf.striprtf import font_table_group, rtf_to_text

from seekers_gui.core.documents import Document, Link, UnreadableError
from seekers_gui.extract import limits, xml
from seekers_gui.extract.archives import Archive
from seekers_gui.extract.decoding import decode, encoding_of
from seekers_gui.extract.html import parse, whole_text
from seekers_gui.extract.links import distinct, target_of, text_links
from seekers_gui.extract.text import first_line, one_line, tidy

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
ODT = "application/vnd.oasis.opendocument.text"
EPUB = "application/epub+zip"
RTF = "application/rtf"

_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]{1,8192})"')
_RTF_FIELD = re.compile(r"\\field(?=\{)", re.IGNORECASE)
_RTF_FONT = re.compile(r"\\f(\d{1,9})[^;]{0,200}?\\fcharset(\d{1,3})")
_DOCX_MAIN = re.compile(r"word/document\d*\.xml")
_DOCX_SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ODT_SPACING = {"tab": "\t", "line-break": "\n", "s": " "}
# XHTML may close any element in its start tag; read as HTML, such a <title/> would swallow the chapter.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")


def package_type(archive: Archive) -> str:
    """The media type of a ZIP file that is a document, or an empty string."""
    if any(map(_DOCX_MAIN.fullmatch, archive.names)):
        return DOCX
    if "META-INF/container.xml" in archive.names:
        return EPUB
    return ODT if "content.xml" in archive.names and "META-INF/manifest.xml" in archive.names else ""


def read_package(archive: Archive) -> Document:
    readers = {DOCX: _read_docx, ODT: _read_odt, EPUB: _read_epub}
    if reader := readers.get(package_type(archive)):
        return reader(archive)
    raise UnreadableError("the file is not a text document")


def read_rtf(data: bytes) -> Document:
    source = data.decode("latin-1")
    text = rtf_to_text(_defused(source), errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes a character beyond the basic plane as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _document(RTF, "", [text], _FIELD_LINK.findall(source))


def _defused(rtf: str) -> str:
    """The same document, out of reach of two of striprtf's patterns that take hours on damaged fields and fonts."""
    if table := font_table_group(rtf):  # type: ignore[no-untyped-call]
        fonts = "".join(rf"{{\f{number}\fcharset{charset} x;}}" for number, charset in _RTF_FONT.findall(table))
        rtf = rtf.replace(table, rf"{{\fonttbl{fonts}}}", 1)
    return _RTF_FIELD.sub(r"\g<0> ", rtf)


def _read_docx(archive: Archive) -> Document:
    main = next(filter(_DOCX_MAIN.fullmatch, archive.names))
    paragraphs, references = [], []
    for part in (main, "word/footnotes.xml", "word/endnotes.xml", "word/comments.xml"):
        for paragraph in xml.elements(archive.read(part), ("p",)):
            # A text box is stored twice, the second time for older programs.
            if next(paragraph.iterancestors("{*}Fallback"), None) is None:
                runs = paragraph.iterfind(".//{*}r/*")
                paragraphs.append("".join(map(_docx_piece, runs)))
                fields = "".join(field.text or "" for field in paragraph.iterfind(".//{*}instrText"))
                references += _FIELD_LINK.findall(fields)
        relations = xml.elements(archive.read(f"word/_rels/{posixpath.basename(part)}.rels"), ("Relationship",))
        references += [one.get("Target", "") for one in relations if one.get("Type", "").endswith("/hyperlink")]
    return _document(DOCX, _title_in(archive.read("docProps/core.xml")), paragraphs, references)


def _docx_piece(element: xml.Element) -> str:
    name = xml.name_of(element)
    return element.text or "" if name == "t" else _DOCX_SPACING.get(name, "")


def _read_odt(archive: Archive) -> Document:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError("the file is encrypted")
    paragraphs, references = [], []
    for paragraph in xml.elements(archive.read("content.xml"), ("p", "h")):
        if next(paragraph.iterancestors("{*}tracked-changes"), None) is None:
            references += [xml.attribute(link, "href") for link in paragraph.iterfind(".//{*}a")]
            paragraphs.append(_odt_text(paragraph))
    return _document(ODT, _title_in(archive.read("meta.xml")), paragraphs, references)


def _odt_text(element: xml.Element) -> str:
    name = xml.name_of(element)
    if name in ("annotation", "note"):
        return ""
    inner = "".join(_odt_text(child) + (child.tail or "") for child in element)
    return _ODT_SPACING.get(name, "") + (element.text or "") + inner


def _read_epub(archive: Archive) -> Document:
    roots = xml.elements(archive.read("META-INF/container.xml"), ("rootfile",))
    path = next((root.get("full-path", "") for root in roots), "")
    package = archive.read(path)
    files = {item.get("id"): unquote(item.get("href", "")) for item in xml.elements(package, ("item",))}
    spine = dict.fromkeys(files.get(item.get("idref"), "") for item in xml.elements(package, ("itemref",)))
    ciphers = xml.elements(archive.read("META-INF/encryption.xml"), ("CipherReference",))
    locked = {unquote(cipher.get("URI", "")) for cipher in ciphers}
    chapters: list[str] = []
    references: list[str] = []
    length = 0
    for file in spine:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), file))
        if name in locked:
            raise UnreadableError("the book is encrypted")
        data = archive.read(name)
        markup = _SELF_CLOSED.sub("", decode(data, encoding_of(data, markup=True)))
        references += [link.attrs.get("href") or "" for link in parse(markup).css("a[href]")]
        chapters.append(whole_text(markup))
        if (length := length + len(chapters[-1])) > limits.TEXT_CHARACTERS:
            break
    return _document(EPUB, _title_in(package), chapters, references)


def _title_in(properties: bytes) -> str:
    return next((one_line(xml.text_of(title)) for title in xml.elements(properties, ("title",))), "")


def _document(media_type: str, title: str, paragraphs: Iterable[str], references: Iterable[str]) -> Document:
    text = tidy("\n".join(paragraphs))
    if not text:
        raise UnreadableError("the document has no text")
    linked = (Link(target) for target in map(target_of, references) if target)
    return Document(media_type, title or first_line(text), text, distinct(chain(text_links(text), linked)))
