import csv
import dataclasses
import gzip
import hashlib
import io
import json
import re
import zipfile

import networkx as nx
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from warcio.archiveiterator import ArchiveIterator

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.formats import public_id
from seekers_gui.core.fetching import Response
from seekers_gui.corpus.export import tables, wacz
from seekers_gui.corpus.export.rows import file_name
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.publish.exporting import Target, export, write
from seekers_gui.project.publish.records import ChosenRecords, selecting
from seekers_gui.store import captures
from seekers_gui.store.crawl import urls
from tests.corpus.conftest import BARN

ALL = PageFilter()
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1+1}"]
MARKUP = ['<r>a & "b"</r>', "]]><x/>", "a,b;c\nd", "a\u2028b\u2029c", "CON", "../../up", "🦉 梟", "007"]
UNWRITABLE = {"nul\0bell\x07": "nul\ufffdbell\ufffd", "half\ud800": "half\ufffd", "not\uffff": "not\ufffd"}
TITLES = FORMULAS + MARKUP + list(UNWRITABLE)
SHOWN = FORMULAS + MARKUP + list(UNWRITABLE.values())


def write_titles(project, path, titles, **changes):
    with selecting(project, ALL) as selection:
        record = next(selection.records)
        records = (dataclasses.replace(record, title=title, **changes) for title in titles)
        return write(project, Target(path), ChosenRecords(len(titles), records, selection.db), "made up")


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_warc(data):
    records = []
    for record in ArchiveIterator(io.BytesIO(data), check_digests="raise"):
        records.append((record, record.raw_stream.read()))
        assert record.digest_checker.passed
    return records


def test_json_lines_and_parquet_keep_titles_as_they_are(owls, out):
    write_titles(owls, out / "a.jsonl", TITLES)
    write_titles(owls, out / "a.parquet", TITLES)
    rows = [json.loads(line) for line in (out / "a.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [row["title"] for row in rows] == [title.replace("\ud800", "\ufffd") for title in TITLES]
    assert [row | {"codes": {}} for row in parquet.read_table(out / "a.parquet").to_pylist()] == rows


def test_csv_has_no_formula(owls, out):
    write_titles(owls, out / "a.csv", TITLES)
    assert (out / "a.csv").read_bytes().startswith(b'\xef\xbb\xbf"url",')
    assert [row["title"] for row in read_csv(out / "a.csv")] == [f"'{title}" for title in SHOWN[:6]] + SHOWN[6:]


def test_xlsx_has_no_formula(owls, out):
    write_titles(owls, out / "a.xlsx", TITLES)
    header, *rows = openpyxl.load_workbook(out / "a.xlsx").active.rows
    assert [(row[1].value, row[1].data_type) for row in rows] == [(title, "s") for title in SHOWN]
    kinds = {name.value: cell.data_type for name, cell in zip(header, rows[0], strict=True)}
    assert (kinds["score"], kinds["relevant"]) == ("n", "b")


def test_a_long_text_is_in_the_workbook_as_xlsxwriter_would_write_it(out):
    texts = [(" owl" * 100).join([title] * 2) for title in [*SHOWN, " ", "\n", "_x000D_", "&amp;"]]
    tables.write_xlsx(out / "ours.xlsx", ["text"], zip(texts))
    with xlsxwriter.Workbook(out / "theirs.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, text in enumerate(["text", *texts]):
            sheet.write_string(number, 0, text)
    ours, theirs = (openpyxl.load_workbook(out / name).active["A"] for name in ("ours.xlsx", "theirs.xlsx"))
    assert [(cell.value, cell.data_type) for cell in ours] == [(cell.value, "s") for cell in theirs]
    assert [cell.quotePrefix for cell in ours[1:7]] == [True] * 6


def test_a_header_is_neither_formula_nor_markup(out):
    header = ["=1+1", "<r>R&D</r>"]
    tables.write_csv(out / "a.csv", header, [[1, 2]])
    tables.write_xlsx(out / "a.xlsx", header, [[1, 2]])
    assert list(read_csv(out / "a.csv")[0]) == ["'=1+1", "<r>R&D</r>"]
    written = openpyxl.load_workbook(out / "a.xlsx").active[1]
    assert [(cell.value, cell.data_type) for cell in written] == [(name, "s") for name in header]


def test_only_a_workbook_cuts_a_text_to_excels_cell_and_the_user_is_told(owls, out):
    whole = "a" + "🦉" * 20_000
    assert write_titles(owls, out / "a.xlsx", ["long"], text=whole).notes[0].startswith("1 text is")
    text = openpyxl.load_workbook(out / "a.xlsx").active["C2"].value
    assert text.endswith(f"🦉{tables.CUT_MARK}")
    assert 32_760 < len(text.encode("utf-16-le")) // 2 <= 32_767
    assert "For Excel, export a workbook" in write_titles(owls, out / "a.csv", ["long"], text=whole).notes[0]
    assert [(row["text"], row["truncated"]) for row in read_csv(out / "a.csv")] == [(whole, "FALSE")]


def test_rows_beyond_a_sheet_go_on_in_the_next(out):
    tables.write_xlsx(out / "a.xlsx", ["n"], zip(range(5)), sheet_rows=3)
    sheets = [[row[0] for row in sheet.values] for sheet in openpyxl.load_workbook(out / "a.xlsx")]
    assert sheets == [["n", 0, 1], ["n", 2, 3], ["n", 4]]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(exclude_categories=()), max_size=300) | st.sampled_from([*TITLES, "𠀀" * 300]))
def test_a_file_name_suits_every_system(title):
    name = file_name("p7", title)
    assert re.fullmatch(r'p7[^<>:"/\\|?*.\x00-\x20]*\.txt', name)
    assert len(name.encode()) <= 255


@pytest.mark.parametrize(("ending", "read"), [(".gexf", nx.read_gexf), (".graphml", nx.read_graphml)])
class TestGraphs:
    def test_titles_stay_text(self, owls, out, ending, read):
        for title, shown in zip(TITLES, SHOWN, strict=True):
            write_titles(owls, out / f"a{ending}", [title])
            assert [node["label"] for node in read(out / f"a{ending}").nodes.values()] == [shown]

    def test_by_page_a_link_to_a_copy_counts_for_its_original(self, owls, out, page_at, ending, read):
        label_pages(owls, {page_at(path).id: True for path in ("/barn", "/tawny", "/kettle")})
        export(owls, Target(out / f"a{ending}"), PageFilter(corpus=True, label="relevant"))
        graph = read(out / f"a{ending}")
        name = {node: data["url"].rpartition("/")[2] for node, data in graph.nodes.items()}
        links = {("barn", "tawny"), ("tawny", "barn"), ("kettle", "barn"), ("kettle", "tawny")}
        assert {(name[source], name[target]) for source, target in graph.edges} == links
        barn = graph.nodes[public_id(page_at("/barn").url)]
        assert (barn["score"], barn["relevant"], barn["user_label"]) == (page_at("/barn").score, True, "relevant")

    def test_by_site_links_are_counted(self, owls, out, ending, read):
        export(owls, Target(out / f"a{ending}", by_site=True), ALL)
        graph = read(out / f"a{ending}")
        assert dict(graph.nodes(data="pages")) == {"owls.localhost": 6, "shop.localhost": 2}
        links = {("owls.localhost", "shop.localhost", 1), ("shop.localhost", "owls.localhost", 2)}
        assert set(graph.edges(data="weight")) == links


def test_warc_has_the_responses_as_received_after_their_redirects(owls, out):
    export(owls, Target(out / "a.warc.gz"), PageFilter(search="heartfaced talons"))
    records = read_warc((out / "a.warc.gz").read_bytes())
    kinds = ["warcinfo", *["response", "request"] * 3, "metadata"]
    assert [record.rec_type for record, _ in records] == kinds
    assert [record.http_headers.get_statuscode() for record, _ in records[1:6:2]] == ["301", "302", "200"]
    barn, body = records[5]
    assert gzip.decompress(body).decode() == BARN
    head = barn.http_headers
    assert (head["Content-Encoding"], head["Transfer-Encoding"], head["Content-Length"]) == (
        "gzip",
        None,
        str(len(body)),
    )
    assert records[7][0].content_type == "application/warc-fields"
    assert f"content_sha256: {hashlib.sha256(body).hexdigest()}" in records[7][1].decode().split("\r\n")
    assert records[6][0].rec_headers["WARC-Concurrent-To"] == barn.rec_headers["WARC-Record-ID"]
    assert len({record.rec_headers["WARC-Record-ID"] for record, _ in records}) == len(records)


def test_warc_takes_odd_headers_and_other_protocols(owls, out):
    headers = (("Link", "</größe>"), ("X-Folded", "a\r\n\r\nb"), ("Content-Length", "999"))
    replies = [Response("http://odd.example/", 200, headers, b"hi"), Response("ftp://odd.example/a", 200, (), b"hi")]
    for reply in replies:
        captures.add(owls.db, urls.add(owls.db, reply.url, "page", 0, None), captures.pack(reply))
    found = []
    for reply in replies:
        write_titles(owls, out / "a.warc.gz", ["odd"], url=reply.url, content_sha256=hashlib.sha256(b"hi").hexdigest())
        found.append(read_warc((out / "a.warc.gz").read_bytes())[1])
    assert [(record.rec_type, body) for record, body in found] == [("response", b"hi"), ("resource", b"hi")]
    assert found[0][0].http_headers.headers == [
        ("Link", "</größe>"),
        ("X-Folded", "a b"),
        ("X-Crawler-Content-Length", "999"),
        ("Content-Length", "2"),
    ]


def test_wacz_has_a_sorted_index_that_leads_to_each_response(owls, out, monkeypatch):
    monkeypatch.setattr(wacz, "_RUN_LINES", 3)
    pages = export(owls, Target(out / "a.wacz"), ALL).pages
    with zipfile.ZipFile(out / "a.wacz") as package:
        files = {name: package.read(name) for name in package.namelist()}
    manifest = json.loads(files["datapackage.json"])
    for resource in [*manifest["resources"], json.loads(files["datapackage-digest.json"])]:
        assert resource["hash"] == f"sha256:{hashlib.sha256(files[resource['path']]).hexdigest()}"
    assert len(files["pages/pages.jsonl"].splitlines()) == pages + 1
    lines = files["indexes/index.cdx"].splitlines()
    assert lines == sorted(lines)
    assert len(lines) == pages + 2
    for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines):
        [(record, _)] = read_warc(files[f"archive/{entry['filename']}"][int(entry["offset"]) :][: int(entry["length"])])
        assert (record.rec_type, record.rec_headers["WARC-Target-URI"]) == ("response", entry["url"])


def test_search_keys_are_in_surt_form():
    assert wacz.search_key("https://www.example.org/A/b?z=1&a=2") == "org,example)/a/b?a=2&z=1"
    assert wacz.search_key("http://a.example.org:8080/") == "org,example,a:8080)/"
