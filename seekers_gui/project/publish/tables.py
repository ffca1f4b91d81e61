"""Writing a list as a workbook or as CSV, by its name's ending."""

from collections.abc import Sequence
from pathlib import Path

from seekers_gui.core.corpus.formats import by_ending, format_of
from seekers_gui.core.errors import UserError
from seekers_gui.corpus.export.places import check_place
from seekers_gui.corpus.export.tables import Aids, Rows, write_csv, write_xlsx
from seekers_gui.project.project import OpenProject
from seekers_gui.store.files import replacing


def check_table(project: OpenProject, out: Path) -> None:
    kind = by_ending(out.name)
    if kind is None or not kind.has_columns:
        raise UserError(f"This is written as a table; let {out} end in .xlsx or .csv.", "out")
    check_place(out, project.folder)


def write_table(out: Path, header: Sequence[str], rows: Rows, aids: Aids) -> None:
    with replacing(out) as draft:
        if format_of(out).key == "csv":
            write_csv(draft, header, rows)
        else:
            write_xlsx(draft, header, rows, aids=aids)
