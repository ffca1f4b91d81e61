"""The writer of each format."""

from collections.abc import Callable

from seekers_gui.corpus.export import graphs, rows, texts, wacz, warc
from seekers_gui.corpus.export.job import Job

WRITERS: dict[str, Callable[[Job], None]] = {
    "jsonl": rows.write_jsonl,
    "csv": rows.write_csv,
    "xlsx": rows.write_xlsx,
    "parquet": rows.write_parquet,
    "urls": rows.write_urls,
    "texts": texts.write_texts,
    "warc": warc.write_warc,
    "wacz": wacz.write_wacz,
    "gexf": graphs.write_gexf,
    "graphml": graphs.write_graphml,
}
