"""PDF, through PDFium. Its scripts and forms are never started."""

import bisect
import contextlib
import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice

import pypdfium2
import pypdfium2.raw as pdfium

from seekers_gui.core.documents import Document, Fault, Link, UnreadableError
from seekers_gui.extract import limits
from seekers_gui.extract.links import distinct, target_of, text_links
from seekers_gui.extract.metadata import iso_date
from seekers_gui.extract.text import first_line, one_line, tidy

# PDFium must not be entered by two threads, even for different documents.
_LOCK = threading.Lock()
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# PDFium puts U+FFFE for a hyphen at a line's end.
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]{1,60})\ufffe(\w{1,60})")
_COMPOUND = re.compile(r"\b\w{1,60}-\w{1,60}")
# The accents that TeX prints as glyphs of their own, and their combining forms.
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
# Backticks quote code, an acute accent before a last s or t is typed for an apostrophe, and addresses have tildes.
_NO_ACCENT = r"`[^`\n]{1,80}[`'](?!\w)|´[st]\b|(?<=/)˜"
_LOOSE_ACCENT = re.compile(rf"([cCsStT])¸|(?!{_NO_ACCENT})([{''.join(_ACCENTS)}])(?:(?<=\w[¨˘˚˝ˇ]) )?([a-zA-Zı])")
_PLACEHOLDER_TITLE = re.compile(r"^(?:untitled|microsoft word - |document\d*$)|\.(?:docx?|dvi|pdf|tex|indd|qxd)$", re.I)


def read_pdf(data: bytes, url: str) -> Document:
    try:
        with _LOCK, contextlib.closing(pypdfium2.PdfDocument(data)) as pdf:
            text, references, truncated = _read_pages(pdf)
            title, author, created = (_stated(pdf, key) for key in ("Title", "Author", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UnreadableError("the PDF is encrypted", Fault.ENCRYPTED) from error
        raise UnreadableError("the PDF is damaged", Fault.DAMAGED) from error
    if not text:
        raise UnreadableError("the PDF is scanned or empty: it has no text", Fault.SCANNED)
    if not title or _PLACEHOLDER_TITLE.search(title):
        title = first_line(text)
    targets = sorted(filter(None, (target_of(reference, url or None) for reference in references)))
    written = (link for link in text_links(text) if not _is_cut_short(link.url, targets))
    links = distinct(chain(written, map(Link, targets)))
    published = iso_date(created)
    return Document("application/pdf", title, text, links, published=published, author=author, truncated=truncated)


def _is_cut_short(url: str, sorted_targets: list[str]) -> bool:
    """Tells whether a printed address is only the start of a link's target, as when a line's end has broken it."""
    place = bisect.bisect_left(sorted_targets, url)
    return any(target != url and target.startswith(url) for target in sorted_targets[place : place + 1])


def _stated(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return one_line(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _read_pages(pdf: pypdfium2.PdfDocument) -> tuple[str, list[str], bool]:
    """Returns the text, the links' targets, and whether a page was left unread, at a limit or as damaged."""
    texts: list[str] = []
    references: list[str] = []
    length, failure = 0, None
    for number in range(min(len(pdf), limits.PDF_PAGES)):
        try:
            with contextlib.closing(pdf[number]) as page, contextlib.closing(page.get_textpage()) as text_page:
                texts.append(text_page.get_text_range())
                references += islice(_link_targets(pdf, page), limits.LINKS + 1 - len(references))
        except pypdfium2.PdfiumError as error:
            failure = error
            continue
        if (length := length + len(texts[-1])) > limits.TEXT_CHARACTERS:
            break
    if failure and not length:
        raise failure
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), "\n".join(texts))
    return tidy(_with_whole_words(_LOOSE_ACCENT.sub(_accented, text))), references, len(texts) < len(pdf)


def _accented(match: re.Match[str]) -> str:
    letter, accent = match[1] or match[3], match[2] or "¸"
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 else match[0]


def _with_whole_words(text: str) -> str:
    """Joins words that a line's end broke. The hyphen stays in names, and in what the text also spells so elsewhere."""
    if "\ufffe" not in text:
        return text
    compounds = set(_COMPOUND.findall(text.lower()))

    def joined(match: re.Match[str]) -> str:
        before, after = match.groups()
        seam = before[-2:] + after[0]
        broken = seam.isalpha() and before[-1].isupper() == after[0].isupper()
        hyphenated = f"{before}-{after}"
        if broken and hyphenated.lower() not in compounds:
            return before + after
        return hyphenated

    return _BROKEN_WORD.sub(joined, text)


def _link_targets(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    buffer = ctypes.create_string_buffer(limits.URL_CHARACTERS)
    while pdfium.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = pdfium.FPDFLink_GetAction(link)
        if action and 1 < pdfium.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer)) <= len(buffer):
            yield buffer.value.decode(errors="replace")
