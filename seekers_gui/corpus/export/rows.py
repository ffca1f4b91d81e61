"""The formats with a row for each page, and the folder with a text file for each."""

import dataclasses
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from seekers_gui.core.corpus.coding import TAG_SEPARATOR
from seekers_gui.core.wording import counted
from seekers_gui.corpus.export import tables
from seekers_gui.corpus.export.record import FIELDS, FIELDS_BESIDE_TEXT, ExportJob, Record
from seekers_gui.corpus.export.text import encodable, json_line

CONTENTS = "index.csv"

_COMMENTS = "comments"
_NAME_CHARACTERS = 50
_GROUP_CHARACTERS = 8_000_000
_GROUP_ROWS = 5000
_LINKS = ("url", "duplicate_of", "seed")
_URL_FIELDS = ("url", "fetched_at", "content_sha256", "text_sha256")


def write_jsonl(job: ExportJob) -> None:
    with job.draft.open("wb") as file:
        file.writelines(json_line(record.as_dict()) for record in job.records)


def write_urls(job: ExportJob) -> None:
    with job.draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\t".join(_URL_FIELDS) + "\n")
        for record in job.records:
            file.write("\t".join(getattr(record, name) for name in _URL_FIELDS) + "\n")


def write_csv(job: ExportJob) -> None:
    names = job.columns or tuple(FIELDS)
    too_long = tables.write_csv(job.draft, names, (cells(record, names) for record in job.records))
    if too_long:
        job.notes.append(
            f"The file has {counted(too_long, 'text')} of over {tables.CELL_UNITS:,} characters, which R, Stata and "
            "Python read whole, but Excel spills into the next rows. For Excel, export a workbook (.xlsx)."
        )


def write_xlsx(job: ExportJob) -> None:
    names, aids = job.columns or tuple(FIELDS), None
    if job.columns:
        about = [("Project", job.title), ("Pages", job.what), (), ("Field", "Meaning")]
        aids = tables.Aids(_LINKS, "Pages", [*about, *((name, FIELDS[name].plain_meaning) for name in names)])
    rows = (cells(_marked_if_cut(record, names), names) for record in job.records)
    cut = tables.write_xlsx(job.draft, names, rows, aids=aids)
    if cut:
        job.notes.append(
            f"{cut:,} {'text is' if cut == 1 else 'texts are'} too long for a spreadsheet's cell, and cut at "
            f"{tables.CELL_UNITS:,} characters. CSV, JSON Lines, Parquet and a folder of text files hold them whole."
        )
    if aids and aids.unlinked:
        job.notes.append(
            f"Excel takes {tables.SHEET_LINKS:,} links a sheet, of up to {tables.LINK_CHARACTERS:,} characters, "
            f"so {aids.unlinked:,} of the addresses are plain text."
        )


def write_parquet(job: ExportJob) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), tuple: pa.list_(pa.string())}
    schema = pa.schema([(name, types[field.type]) for name, field in FIELDS.items()])
    # Statistics of the texts would be held in memory until the file's end.
    options = {"compression": "zstd", "write_statistics": ["score", "relevant", "site", "language", "fetched_at"]}
    with job.draft.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for group in _groups(job.records):
            columns = {name: [_encodable(getattr(record, name)) for record in group] for name in FIELDS}
            writer.write_table(pa.table(columns, schema=schema))


def write_texts(job: ExportJob) -> None:
    tables.write_csv(job.draft / CONTENTS, ("file", *FIELDS_BESIDE_TEXT), _write_files(job))


def file_name(number: int, title: str) -> str:
    """The number keeps names apart where case is ignored, and keeps off the names that Windows reserves."""
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in title[: 4 * _NAME_CHARACTERS])
    words = "-".join(kept.split())[:_NAME_CHARACTERS]
    return f"{number:06}-{words}".rstrip("-") + ".txt"


def _write_files(job: ExportJob) -> Iterator[list[tables.Cell]]:
    for number, record in enumerate(job.records, 1):
        name, text = file_name(number, record.title), encodable(record.text).encode()
        try:
            (job.draft / name).write_bytes(text)
        except UnicodeEncodeError:  # The system's encoding for file names lacks the title's letters.
            name = file_name(number, "")
            (job.draft / name).write_bytes(text)
        if record.comments:
            (job.draft / _COMMENTS).mkdir(exist_ok=True)
            (job.draft / _COMMENTS / name).write_bytes(encodable(record.comments).encode())
        yield [name, *cells(record, FIELDS_BESIDE_TEXT)]


def cells(record: Record, names: Iterable[str]) -> list[tables.Cell]:
    values = ((getattr(record, name), f"{TAG_SEPARATOR} " if name == "tags" else " ") for name in names)
    return [gap.join(value) if isinstance(value, tuple) else value for value, gap in values]


def _marked_if_cut(record: Record, names: Collection[str]) -> Record:
    """Sets `truncated` where a workbook with these columns cannot hold the record's texts."""
    if all(tables.fits_a_cell(getattr(record, name)) for name in ("text", "comments") if name in names):
        return record
    return dataclasses.replace(record, truncated=True)


def _groups(records: Iterable[Record]) -> Iterator[list[Record]]:
    group, characters = [], 0
    for record in records:
        group.append(record)
        characters += len(record.text) + len(record.comments) + sum(map(len, record.path))
        if characters >= _GROUP_CHARACTERS or len(group) >= _GROUP_ROWS:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _encodable(value: object) -> object:
    return encodable(value) if isinstance(value, str) else value
