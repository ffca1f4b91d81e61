"""The formats of an export."""

from dataclasses import dataclass
from pathlib import Path

from seekers_gui.core.errors import UserError


@dataclass(frozen=True, slots=True)
class Format:
    key: str
    ending: str
    """Empty for a folder."""
    name: str
    use: str
    is_graph: bool = False


FOLDER = Format("texts", "", "Folder of text files", "A file for each page, for AntConc, MAXQDA or Voyant.")
FORMATS = (
    Format("xlsx", ".xlsx", "Excel workbook", "A row for each page. Texts longer than a cell are cut."),
    Format("csv", ".csv", "CSV table", "A row for each page, for any spreadsheet. Texts longer than a cell are cut."),
    Format("jsonl", ".jsonl", "JSON Lines", "Every field in full, for Python or R."),
    Format("parquet", ".parquet", "Parquet", "Every field in full and compressed, for pandas, R or DuckDB."),
    FOLDER,
    Format("urls", ".urls.txt", "URLs and hashes", "For sharing the corpus without its text."),
    Format("warc", ".warc.gz", "WARC archive", "The responses as they were received, for a web archive."),
    Format("wacz", ".wacz", "WACZ archive", "The responses with an index, for ReplayWeb.page."),
    Format("gexf", ".gexf", "GEXF graph", "The links among the pages, for Gephi.", is_graph=True),
    Format("graphml", ".graphml", "GraphML graph", "The links among the pages, for igraph or yEd.", is_graph=True),
)
ENDINGS = ", ".join(known.ending for known in FORMATS if known.ending)


def format_of(path: Path) -> Format:
    """By the name's ending. A name without one is a folder."""
    for known in FORMATS:
        if known.ending and path.name.lower().endswith(known.ending):
            return known
    if path.suffix:
        raise UserError(
            f"{path} has no ending that Seekers can write; use {ENDINGS}, or no ending for a folder of text files.",
            "out",
        )
    return FOLDER
