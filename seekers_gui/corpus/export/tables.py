"""Tables in which text stays text, whatever spreadsheet opens them."""

import csv
import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from seekers_gui.core.urls import is_web_url
from seekers_gui.corpus.export.text import printable
from seekers_gui.store.files import drafting
from seekers_gui.store.zipping import QuickZipFile

Cell = str | float | bool | None
Rows = Iterable[Sequence[Cell]]

CELL_UNITS = 32_767
"""Excel's limit, in UTF-16 code units. A CSV file has no such limit, and its cells are never cut."""
SHEET_ROWS = 1_048_576
SHEET_LINKS = 65_530
LINK_CHARACTERS = 2079
CUT_MARK = " […]"

_FORMULA = re.compile(r"\t|\s*[-=+@－＝＋＠]")
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")
_LIST_CHARACTERS = 250
_WIDE_COLUMNS = ("url", "title", "text")
_WIDE_TO_READ = ("headline", "note")
# A fixed date, so that the same rows give the same file.
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)


class CodeValue(str):
    """A variable's value in a cell. One such as -1 is no formula, and statistics programs must get it as it is."""

    __slots__ = ()


@dataclass(slots=True)
class Aids:
    """What a workbook for people has beside its rows. It also gets a filter row."""

    links: Collection[str] = ()
    """The columns whose addresses can be clicked."""
    sheet_name: str = ""
    about: Sequence[Sequence[str]] = ()
    """The rows of a last sheet, each a name and what it means."""
    about_name: str = "Fields"
    to_fill: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns that people fill in, each with the values that it offers in a list."""
    unlinked: int = 0
    """How many addresses were past Excel's limits."""


def write_csv(path: Path, header: Sequence[str], rows: Rows) -> int:
    """Returns how many cells are longer than Excel can show."""
    too_long = 0
    # Without the byte order mark, Excel reads UTF-8 as a Windows code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in itertools.chain([header], rows):
            cells = [printable(_defused(cell)) if isinstance(cell, str) else _spelled(cell) for cell in row]
            too_long += sum(isinstance(cell, str) and not fits_a_cell(cell) for cell in cells)
            writer.writerow(cells)
    return too_long


def write_xlsx(
    path: Path, header: Sequence[str], rows: Rows, sheet_rows: int = SHEET_ROWS, aids: Aids | None = None
) -> int:
    """Returns how many cells were cut. Rows beyond a sheet's last go on in another sheet."""
    import xlsxwriter

    # XlsxWriter has no option for this, and its usual level of compression takes longer than all the rest.
    xlsxwriter.workbook.ZipFile = QuickZipFile
    fit = _Fitter()
    linked = {column for column, name in enumerate(header) if aids and name in aids.links}
    with drafting(path.parent) as scratch, path.open("wb") as file:
        scratch.mkdir()
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
        book.set_properties({"created": _CREATED})
        # Excel keeps a cell with this prefix as text even after the user has edited it.
        quoted = book.add_format({"quote_prefix": True})
        try:
            sheet, number = _add_sheet(book, header, aids), 0
            for row in rows:
                number += 1
                if number == sheet_rows:
                    sheet, number = _add_sheet(book, header, aids), 1
                for column, cell in enumerate(row):
                    if aids and column in linked and isinstance(cell, str) and is_web_url(cell):
                        if _write_link(sheet, number, column, cell):
                            continue
                        aids.unlinked += 1
                    _write_cell(sheet, number, column, fit(cell) if isinstance(cell, str) else cell, quoted)
            if aids:
                for sheet in book.worksheets():
                    sheet.autofilter(0, 0, sheet.dim_rowmax, len(header) - 1)
                _explain(book, aids.about_name, aids.about)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
    return fit.cut


def fits_a_cell(text: str) -> bool:
    return len(text) <= CELL_UNITS // 2 or len(printable(text).encode("utf-16-le")) <= 2 * CELL_UNITS


class _Fitter:
    def __init__(self) -> None:
        self.cut = 0

    def __call__(self, text: str) -> str:
        text = printable(text)
        if fits_a_cell(text):
            return text
        self.cut += 1
        return text.encode("utf-16-le")[: 2 * (CELL_UNITS - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK


def _defused(text: str) -> str:
    if isinstance(text, CodeValue) and _SIGNED_NUMBER.fullmatch(text):
        return text
    return f"'{text}" if _FORMULA.match(text) else text


def _spelled(cell: float | bool | None) -> Cell:
    return str(cell).upper() if isinstance(cell, bool) else cell


def _add_sheet(book: Any, header: Sequence[str], aids: Aids | None) -> Any:
    from seekers_gui.corpus.export.worksheet import QuickWorksheet

    earlier = len(book.worksheets())
    sheet_name = aids.sheet_name + f" {earlier + 1}" * bool(earlier) if aids and aids.sheet_name else None
    sheet = book.add_worksheet(sheet_name, QuickWorksheet)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for column, name in enumerate(header):
        sheet.set_column(
            column, column, 50 if name in _WIDE_COLUMNS or (aids and name in (*aids.links, *_WIDE_TO_READ)) else 15
        )
        if aids and name in aids.to_fill:
            # Excel would take a value such as 1-2 for a date.
            sheet.set_column(column, column, 20, book.add_format({"num_format": "@"}))
            _offer_values(sheet, column, aids.to_fill[name])
        sheet.write_string(0, column, printable(name), bold)
    return sheet


def _offer_values(sheet: Any, column: int, values: Sequence[str]) -> None:
    """Gives a column's cells a list to choose from, if it fits Excel's, which is a short text with commas."""
    if values and len(",".join(values)) <= _LIST_CHARACTERS and not any(re.search('[,"]|^=', one) for one in values):
        choice = {"validate": "list", "source": list(values), "show_error": False}
        sheet.data_validation(1, column, SHEET_ROWS - 1, column, choice)


def _explain(book: Any, name: str, about: Sequence[Sequence[str]]) -> None:
    if about:
        sheet, fit = book.add_worksheet(name), _Fitter()
        wrapped = book.add_format({"text_wrap": True, "valign": "top", "quote_prefix": True})
        sheet.set_column(0, 0, 18, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 100, wrapped)
        for number, row in enumerate(about):
            for column, text in enumerate(row):
                _write_cell(sheet, number, column, fit(text), wrapped)


def _write_link(sheet: Any, row: int, column: int, url: str) -> bool:
    # XlsxWriter escapes some characters, and measures the address after that.
    fits = len(url) + 2 * len(re.findall(r'[\s"<>\[\]`^{}%]', url)) <= LINK_CHARACTERS
    return fits and sheet.hlink_count < SHEET_LINKS and sheet.write_url(row, column, url, string=url) == 0


def _write_cell(sheet: Any, row: int, column: int, cell: Cell, quoted: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float):
        sheet.write_number(row, column, cell)
    elif cell:
        sheet.write_string(row, column, cell, quoted if _FORMULA.match(cell) else None)
