"""One XML file in which each page is a `<doc>` with its metadata, for Sketch Engine and TXM."""

import re
import unicodedata
from collections.abc import Iterable
from xml.sax.saxutils import escape

from lxml import etree

from seekers_gui.corpus.export.columns import cells, columns_named, headings
from seekers_gui.corpus.export.record import ExportJob
from seekers_gui.corpus.export.tables import Cell
from seekers_gui.corpus.export.text import printable

_FIELDS = (
    *("id", "url", "title", "site", "author", "published", "fetched_at", "language", "truncated"),
    *("label", "theme", "tags", "codes", "llm_codes"),
)


def write_tagged_text(job: ExportJob) -> None:
    columns = columns_named(job.db, _FIELDS)
    # The fields come first, so that it is a variable that gives way where two names clash.
    columns.sort(key=lambda column: column.variable is not None)
    names = attribute_names(headings(columns))
    with job.draft.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<corpus>\n')
        for record in job.records:
            doc = etree.Element("doc", dict(zip(names, map(_spelled, cells(record, columns)), strict=True)))
            start = etree.tostring(doc, encoding="unicode").removesuffix("/>")
            # An element for each paragraph would take longer than all the rest.
            lines = escape(printable(record.text)).split("\n")
            paragraphs = "".join([f"<p>{line}</p>\n" for line in lines if line.strip()])
            file.write(f"{start}>\n{paragraphs}</doc>\n".encode())
        file.write(b"</corpus>\n")
    renamed = [f"“{old}” is {new}" for old, new in zip(headings(columns), names, strict=True) if old != new]
    if renamed:
        job.notes.append(f"Sketch Engine takes only plain names for metadata, so {', '.join(renamed)}.")


def attribute_names(names: Iterable[str]) -> list[str]:
    """Spells names with the letters a to z, digits and underscores alone, and keeps them apart."""
    spelled: list[str] = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
        plain = "_".join(re.findall("[a-z0-9]+", letters))
        # XML keeps the names that begin with its own for itself.
        if not plain[:1].isalpha() or plain.startswith("xml"):
            plain = f"code_{plain}".rstrip("_")
        free, number = plain, 1
        while free in spelled:
            number += 1
            free = f"{plain}_{number}"
        spelled.append(free)
    return spelled


def _spelled(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return printable(str(cell or ""))
