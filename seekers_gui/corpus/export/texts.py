"""A folder with a text file for each page."""

import unicodedata
from collections.abc import Iterator

from seekers_gui.corpus.export import tables
from seekers_gui.corpus.export.job import Job
from seekers_gui.corpus.export.record import FIELDS_BESIDE_TEXT
from seekers_gui.corpus.export.rows import cells
from seekers_gui.corpus.export.text import encodable

CONTENTS = "index.csv"

_COMMENTS = "comments"
_NAME_CHARACTERS = 50


def write_texts(job: Job) -> None:
    tables.write_csv(job.draft / CONTENTS, ("file", *FIELDS_BESIDE_TEXT), _write_files(job))


def file_name(number: int, title: str) -> str:
    """The number keeps names apart where case is ignored, and keeps off the names that Windows reserves."""
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in title[: 4 * _NAME_CHARACTERS])
    words = "-".join(kept.split())[:_NAME_CHARACTERS]
    return f"{number:06}-{words}".rstrip("-") + ".txt"


def _write_files(job: Job) -> Iterator[list[tables.Cell]]:
    for number, record in enumerate(job.records, 1):
        name = file_name(number, record.title)
        try:
            (job.draft / name).write_bytes(encodable(record.text).encode())
        except UnicodeEncodeError:  # The system's encoding for file names lacks the title's letters.
            name = file_name(number, "")
            (job.draft / name).write_bytes(encodable(record.text).encode())
        if record.comments:
            (job.draft / _COMMENTS).mkdir(exist_ok=True)
            (job.draft / _COMMENTS / name).write_bytes(encodable(record.comments).encode())
        yield [name, *cells(record, FIELDS_BESIDE_TEXT)]
