"""An audit's coding sheet as a coder sends it back: sorted, saved in another format, or with columns added."""

import re
from dataclasses import dataclass
from pathlib import Path

from seekers_gui.core.errors import UserError
from seekers_gui.extract.text import one_line
from seekers_gui.importers import files
from seekers_gui.importers.label_files import typed_label
from seekers_gui.importers.tables import TableRow, column_named, find_header, read_table

ITEM, RELEVANT, URL = "item", "relevant (yes/no)", "url"
"""The headings that the sheet must keep."""

_CODE_HEADERS = ("relevant yes no", "relevant", "label")
_ITEM = re.compile(r"'?a(\d{1,9})\s?[-‐‑–]\s?(\d{1,9})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Coded:
    """One filled row of a coding sheet."""

    where: str
    """The line and the file, to begin a message with."""
    audit: int
    place: int
    url: str
    relevant: bool


def typed_item(text: str) -> tuple[int, int] | None:
    """The audit and the place that a name such as A1-017 gives."""
    match = _ITEM.fullmatch(text.strip())
    return (int(match[1]), int(match[2])) if match else None


def read_coding_sheet(path: Path) -> list[Coded]:
    """The rows that have a code. Any row in doubt raises UserError, so that no code is silently lost."""
    name = files.shown(path)
    rows, columns = _filled_rows(path)
    if not rows:
        raise UserError(f"{name} has no code yet; write yes or no in its column '{RELEVANT}', and save it.")
    return [_coded(row, *columns, f"Line {row.line} of {name}") for row in rows]


def holds_codes(path: Path) -> bool:
    try:
        return bool(_filled_rows(path)[0])
    except UserError:
        return False


def _filled_rows(path: Path) -> tuple[list[TableRow], tuple[int, int, int | None]]:
    """The rows that are filled in, with the columns of the item, the code and the URL."""
    rows, name = read_table(path, lambda rows: find_header(rows, (ITEM,))), files.shown(path)
    found = find_header(rows, (ITEM,))
    code_column = column_named(rows[found[0]], _CODE_HEADERS) if found else None
    if found is None or code_column is None:
        raise UserError(f"{name} lacks the columns '{ITEM}' and '{RELEVANT}'; use the coding sheet that Seekers wrote.")
    header, item_column = rows[found[0]], found[1]
    columns = (item_column, code_column, column_named(header, (URL,)))
    body = [row for row in rows[found[0] + 1 :] if row.cells != header.cells and not row.cells[0].startswith("# ")]
    return [row for row in body if row.cell(code_column)], columns


def _coded(row: TableRow, item_column: int, code_column: int, url_column: int | None, where: str) -> Coded:
    item, relevant = typed_item(row.cell(item_column)), typed_label(row.cell(code_column))
    if item is None:
        raise UserError(f"{where}: {one_line(row.cell(item_column), 40)!r} is no item; restore its name, like A1-017.")
    if relevant is None:
        raise UserError(f"{where}: {one_line(row.cell(code_column), 40)!r} is no code; write yes or no.")
    return Coded(where, *item, row.cell(url_column), relevant)
