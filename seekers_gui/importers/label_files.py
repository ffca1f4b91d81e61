"""Label files: a column of URLs and a column that says whether each is relevant."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seekers_gui.core.errors import UserError
from seekers_gui.extract.text import one_line
from seekers_gui.importers import files
from seekers_gui.importers.addresses import typed_url
from seekers_gui.importers.tables import TableRow, column_named, find_header, read_table

URL_HEADERS = (
    *("url", "urls", "uri", "link", "links", "page url", "seed url", "web address", "website", "websites"),
    *("homepage", "seed", "seeds", "address", "webseite", "adresse", "lien", "enlace"),
)
_LABEL_HEADERS = ("label", "labels", "relevant", "relevance", "is relevant", "decision", "include", "code", "class")
_YES = "relevant yes y true t 1 + ✓ ✔ include included keep positive ja j wahr oui vrai sí si sim да"
_NO = "irrelevant notrelevant nonrelevant no n false f 0 -1 ✗ ✘ exclude excluded negative nein falsch non faux não нет"
_LABELS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_ZERO_DECIMALS = re.compile(r"(?<=^[01])(?:[.,]0{1,2})?(?:e\+?0+)?$")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_LAST_WORD = re.compile(r"(\S+?)(?:[,;|\s]+((?:not |non )?[^,;|\s/]*))?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class LabelRow:
    """One row of a label file."""

    line: int
    url: str
    relevant: bool


def read_label_file(path: Path) -> list[LabelRow]:
    """One row for each URL that has a label. Any row in doubt raises UserError, so no label is silently lost."""
    rows = read_table(path, lambda rows: any(_url_in(cell) for row in rows[:500] for cell in row.cells))
    return labels_in(rows, files.shown(path))


def typed_label(text: str) -> bool | None:
    """What a cell such as `relevant`, `No` or `1` says, or None."""
    word = re.sub(r"(?<=[a-z])[\s_-]+|['\"*]|\.$", "", unicodedata.normalize("NFKC", text).strip().lower())
    return _LABELS.get(_ZERO_DECIMALS.sub("", word))


def labels_in(rows: list[TableRow], name: str) -> list[LabelRow]:
    rows = [row for row in rows if not re.match(r"#(?!\d*$)|//\s", row.cells[0])]
    if all(len(row.cells) == 1 for row in rows):
        rows = list(map(_split_at_last_word, rows))
    body, url_column, label_column, width = _layout(rows, name)
    labels: dict[str, LabelRow] = {}
    for row in body:
        if label := _label_in(row, url_column, label_column, width, name):
            earlier = labels.setdefault(label.url, label)
            if earlier.relevant != label.relevant:
                raise _refusal(row, name, f"line {earlier.line} gives {label.url} the other label; delete one of them")
    return list(labels.values())


def _split_at_last_word(row: TableRow) -> TableRow:
    match = _LAST_WORD.fullmatch(" ".join(_BULLET.sub("", row.cells[0][:10_000]).split()))
    return TableRow(row.line, (match[1], match[2] or "")) if match else row


def _layout(rows: list[TableRow], name: str) -> tuple[list[TableRow], int, int, int]:
    """The rows below the header, the columns of URLs and of labels, and the width of the table."""
    found = find_header(rows, URL_HEADERS)
    if found and not any(typed_url(row.cell(found[1])) for row in rows[: found[0]]):
        header, body, url_column = rows[found[0]], rows[found[0] + 1 :], found[1]
        label_column = column_named(header, _LABEL_HEADERS)
        if label_column is not None:
            return body, url_column, label_column, len(header.cells)
    else:
        counts = Counter(column for row in rows[:500] for column, cell in enumerate(row.cells) if _url_in(cell))
        if not counts:
            raise UserError(f"{name} has no column of web addresses; give it the two columns url and label.")
        url_column = counts.most_common(1)[0][0]
        body = rows[next(index for index, row in enumerate(rows) if _is_data(row, url_column)) :]
    return body, url_column, _label_column(body, name), Counter(len(row.cells) for row in body).most_common(1)[0][0]


def _is_data(row: TableRow, url_column: int) -> bool:
    """Whether a row is data. So is one with a mistyped address, which must be reported and not skipped as a title."""
    cell = row.cell(url_column)
    return bool(_url_in(cell)) or ("/" in cell and any(typed_label(other) is not None for other in row.cells))


def _label_column(rows: list[TableRow], name: str) -> int:
    filled = Counter(column for row in rows for column, cell in enumerate(row.cells) if cell)
    known = Counter(column for row in rows for column, cell in enumerate(row.cells) if typed_label(cell) is not None)
    columns = [column for column, count in known.items() if 2 * count >= filled[column]]
    if len(columns) > 1:
        columns = [column for column in columns if known[column] == filled[column]]
    if len(columns) != 1:
        cause = "several columns that could be the labels" if columns else "no clear column of labels"
        raise UserError(f"{name} has {cause}; head one column 'label' and fill it with relevant or irrelevant.")
    return columns[0]


def _label_in(row: TableRow, url_column: int, label_column: int, width: int, name: str) -> LabelRow | None:
    address, word = row.cell(url_column), row.cell(label_column)
    if not word or (address.lower() in URL_HEADERS and word.lower() in _LABEL_HEADERS):
        if not word and re.search(r"[,;\s]", address) and typed_label(re.split(r"[,;\s]", address)[-1]) is not None:
            raise _refusal(row, name, "the address and its label stand in one cell; separate them as in the other rows")
        return None
    if any(typed_label(cell) is not None for cell in row.cells[max(width, label_column + 1) :]):
        raise _refusal(row, name, "it has more cells than the table; put quotation marks around an address with commas")
    url, relevant = _url_in(address), typed_label(word)
    if url is None:
        raise _refusal(row, name, f"{one_line(address, 80)!r} is not a web address; write it like https://example.org/")
    if relevant is None:
        raise _refusal(row, name, f"{one_line(word, 40)!r} is not a label; write relevant or irrelevant, or nothing")
    return LabelRow(row.line, url, relevant)


def _url_in(cell: str) -> str | None:
    return typed_url(_BULLET.sub("", cell))


def _refusal(row: TableRow, name: str, cause: str) -> UserError:
    return UserError(f"Line {row.line} of {name}: {cause}.")
