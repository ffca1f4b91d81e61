"""XlsxWriter's worksheet, made quick at long texts."""

from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

_LONG_TEXT = 200


class QuickWorksheet(Worksheet):  # type: ignore[misc]
    """A sheet of a workbook in the mode `constant_memory`. Its long texts must have been made `printable`.

    XlsxWriter runs four regular expressions over each text, which takes a third of an export's time.
    """

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        text = cell.string if type(cell).__name__ == "String" and not cell.format else ""
        # The format has escapes of its own, such as _x000D_.
        if len(text) < _LONG_TEXT or "_x" in text:
            super()._write_cell(row, col, cell)
        else:
            content = f'<is><t xml:space="preserve">{escape(text)}</t></is>'
            self.fh.write(f'<c r="{xl_rowcol_to_cell_fast(row, col)}" t="inlineStr">{content}</c>')
