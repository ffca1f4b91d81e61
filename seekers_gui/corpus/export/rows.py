"""The formats with a row for each page."""

from collections.abc import Iterable, Iterator, Sequence

from seekers_gui.corpus.export import tables
from seekers_gui.corpus.export.job import Job
from seekers_gui.corpus.export.record import FIELDS, Record
from seekers_gui.corpus.export.text import encodable, json_line

_GROUP_CHARACTERS = 8_000_000
_GROUP_ROWS = 5000
_URL_FIELDS = ("url", "fetched_at", "content_sha256", "text_sha256")


def write_jsonl(job: Job) -> None:
    with job.draft.open("wb") as file:
        file.writelines(json_line(record.as_dict()) for record in job.records)


def write_urls(job: Job) -> None:
    with job.draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\t".join(_URL_FIELDS) + "\n")
        for record in job.records:
            file.write("\t".join(getattr(record, name) for name in _URL_FIELDS) + "\n")


def write_csv(job: Job) -> None:
    _note_cuts(job, tables.write_csv(job.draft, FIELDS, (cells(record, FIELDS) for record in job.records)))


def write_xlsx(job: Job) -> None:
    _note_cuts(job, tables.write_xlsx(job.draft, FIELDS, (cells(record, FIELDS) for record in job.records)))


def write_parquet(job: Job) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    whole, words = pa.int64(), pa.list_(pa.string())
    types = {"score": pa.float64(), "relevant": pa.bool_(), "opt_outs": words, "path": words}
    types |= dict.fromkeys(("characters", "depth", "model_version"), whole)
    schema = pa.schema([(name, types.get(name, pa.string())) for name in FIELDS])
    # Statistics of the texts would be held in memory until the file's end.
    options = {"compression": "zstd", "write_statistics": ["score", "relevant", "site", "language", "fetched_at"]}
    with job.draft.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for group in _groups(job.records):
            columns = {name: [_encodable(getattr(record, name)) for record in group] for name in FIELDS}
            writer.write_table(pa.table(columns, schema=schema))


def cells(record: Record, names: Sequence[str]) -> list[tables.Cell]:
    values = (getattr(record, name) for name in names)
    return [" ".join(value) if isinstance(value, tuple) else value for value in values]


def _note_cuts(job: Job, cut: int) -> None:
    if cut:
        job.notes.append(
            f"{cut:,} {'text is' if cut == 1 else 'texts are'} too long for a spreadsheet's cell, and cut at "
            f"{tables.CELL_UNITS:,} characters. JSON Lines, Parquet and a folder of text files hold them whole."
        )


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
