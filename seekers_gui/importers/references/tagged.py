"""Formats that mark each field with a tag: RIS, and those of PubMed, Web of Science and EndNote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seekers_gui.importers.references.records import Reference
from seekers_gui.importers.tables import TableRow


@dataclass(frozen=True, slots=True)
class _TaggedFormat:
    field: re.Pattern[str]
    """The start of a field's first line, with the tag as its group."""
    first_tag: str
    names: dict[str, str]


def _names(**tags: str) -> dict[str, str]:
    return {tag: name for name, listed in tags.items() for tag in listed.split()}


_WEB_OF_SCIENCE = _names(title="TI", abstract="AB", keywords="DE", url="UR", doi="DI", pmid="PM")
_FORMATS = (
    # Text that has been through a word processor has no-break spaces and dashes.
    _TaggedFormat(
        re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)"),
        "TY",
        _names(title="TI T1 CT", booktitle="BT", abstract="AB N2", keywords="KW", url="UR L2 LK", doi="DO"),
    ),
    _TaggedFormat(
        re.compile(r"([A-Z]{2,4})\s{0,2}[-–](?:\s|$)"),
        "PMID",
        _names(title="TI", booktitle="BTI", abstract="AB OAB", keywords="OT", doi="LID AID", pmid="PMID"),
    ),
    _TaggedFormat(re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"), "PT", _WEB_OF_SCIENCE),
    _TaggedFormat(
        re.compile(r"%(\S)(?:\s|$)"),
        "0",
        _names(title="T", booktitle="B", abstract="X", keywords="K", url="U", doi="R"),
    ),
)
_HEAD_CHARACTERS = 2000
_WEB_OF_SCIENCE_START = re.compile(r"^PT\s[A-Z]\s*\n[A-Z][A-Z0-9]\s", re.MULTILINE)


def read_tagged(text: str) -> list[Reference]:
    """Reads the tagged formats. It gives nothing if the text is in none of these formats."""
    head = text[:_HEAD_CHARACTERS]
    for form in _FORMATS:
        tags = [match[1] for line in head.split("\n") if (match := form.field.match(line))]
        # A line of prose may begin with "PT" too.
        if form.first_tag in tags and len(tags) > 1 and (form.first_tag != "PT" or _WEB_OF_SCIENCE_START.search(head)):
            return _records(text, form)
    return []


def _records(text: str, form: _TaggedFormat) -> list[Reference]:
    fields: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if field := form.field.match(line):
            fields.append((number, field[1], [line[field.end() :]]))
        elif fields and form.names.get(fields[-1][1]) == "keywords" and not line.startswith(" "):
            # EndNote gives each further keyword a line without a tag. Other formats indent a line that they fold.
            fields.append((number, fields[-1][1], [line]))
        elif fields:
            fields[-1][2].append(line)
    records: list[Reference] = []
    for number, tag, lines in fields:
        if tag == form.first_tag:
            records.append(Reference(f"line {number}"))
        if records and tag in form.names:
            records[-1].fields[form.names[tag]].append(" ".join(lines))
    return records


def read_tab_delimited(text: str) -> list[Reference]:
    """Web of Science quotes no field, so a title may begin with a quotation mark that is never closed."""
    if not re.match(r"\s*PT\t", text):
        return []
    lines = enumerate(text.split("\n"), 1)
    return read_tag_table([TableRow(number, tuple(line.split("\t"))) for number, line in lines if line.strip()])


def read_tag_table(rows: Sequence[TableRow]) -> list[Reference]:
    """A table headed by Web of Science's tags. Empty if it is another."""
    tags = [cell.strip() for cell in rows[0].cells] if rows else []
    if not {"PT", "TI"} <= set(tags):
        return []
    columns = {_WEB_OF_SCIENCE[tag]: column for column, tag in enumerate(tags) if tag in _WEB_OF_SCIENCE}
    return [
        Reference(f"line {row.line}", {name: [row.cell(column)] for name, column in columns.items()})
        for row in rows[1:]
        if row.cell(columns["title"]) != "TI"
    ]
