"""A text that is cut at a limit says so, wherever it is shown."""

import csv
import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seekers_gui import open_project
from seekers_gui.extract import limits, text
from seekers_gui.project.collect.inputs import gather_examples
from seekers_gui.project.publish.datasheets import datasheet_of
from tests.extract import samples
from tests.formats.make import HERE, seekers
from tests.support.projects import OWLS, QUICK, new_project, run
from tests.support.prose import prose
from tests.support.web import Reply

READABLE = {
    "text": (f"{OWLS[0]}\n{OWLS[1]}".encode(), "text/plain"),
    "html": (samples.page(), "text/html"),
    "pdf": (samples.pdf(), "application/pdf"),
    "docx": (samples.docx(), ""),
    "pptx": (samples.pptx(), ""),
    "odt": (samples.odt(), ""),
    "epub": (samples.epub(), ""),
    "rtf": (rb"{\rtf1 Owls hunt at night over the meadow.}", ""),
    "gopher": (b"iOwls hunt at night over the meadow.\t\tx\t1\r\n.\r\n", "application/gopher-menu"),
}


@pytest.mark.parametrize("kind", READABLE)
def test_a_reading_says_whether_it_cut(kind, monkeypatch):
    whole = samples.read(*READABLE[kind])
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", len(whole.text))
    assert not samples.read(*READABLE[kind]).truncated
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 12)
    reading = samples.read(*READABLE[kind])
    assert reading.truncated
    assert 10 < len(reading.text) <= 12


@given(st.text("ab \n\r\xa0\x00e\u0301", max_size=60))
def test_tidying_in_chunks_changes_nothing(untidy):
    whole = text.tidy(untidy)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_CHUNK", 3)
        assert text.tidy(untidy) == whole


def test_a_cut_pdf_is_marked_and_counted_and_only_a_workbook_cuts_more(web, tmp_path, capsys):
    site, essay = web.site("owls"), "\n".join(prose(number) for number in range(400)) + "\nThe zebra ends it."
    book = samples.pdf([f"Owls hunt on page {number}" for number in range(limits.PDF_PAGES + 1)])
    seeds = [
        site.route("/book.pdf", Reply(book, content_type="application/pdf")),
        site.route("/essay.txt", Reply(essay, content_type="text/plain")),
        site.page("/short", "Owls", OWLS[0]),
    ]
    with new_project(tmp_path / "owls", seeds) as project:
        run(project)
        seekers("label", project.path, "--relevant", *seeds)
        seekers("reread", project.path)
        facts = datasheet_of(project)
    assert facts["corpus"]["truncated"] == 1
    assert "The text of 1 page was cut at a limit." in facts["methods"]

    for name in ("out.jsonl", "out.csv", "out.xlsx"):
        seekers("export", project.path, tmp_path / name)
        assert "The text of 1 page was cut" in capsys.readouterr().err
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [row["url"] for row in rows if row["truncated"]] == seeds[:1]
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert {row[0] for row in cells if row[header.index("truncated")]} == set(seeds[:2])

    assert len(essay) > 131_072, "Python's default limit for a cell"
    csv.field_size_limit(131_072)
    assert essay in [example.text for example in gather_examples([str(tmp_path / "out.csv")], QUICK).items]
    seekers("label", project.path, "--file", tmp_path / "out.csv")


def test_an_example_that_was_cut_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 200)
    for name, content in {"long.txt": " ".join(OWLS), "long.md": " ".join(OWLS), "short.txt": OWLS[0]}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    gathered = gather_examples([str(tmp_path)], QUICK)
    assert len(gathered.items) == 3
    named = [problem.partition(" was read only in part")[0] for problem in gathered.problems]
    assert named == [str(tmp_path / "long.md"), str(tmp_path / "long.txt")]


def test_an_upgrade_marks_the_texts_that_came_up_to_the_limit(tmp_path):
    with zipfile.ZipFile(HERE / "2.seekers") as archive:
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "crawl.sqlite")) as db, db:
        query = "SELECT url, v.id, capture_id FROM pages JOIN urls USING (id) JOIN versions v ON v.id = version_id"
        cut, whole = db.execute(query).fetchall()[:2]
        for (_, version_id, capture_id), size in ((cut, 2_400_000), (whole, 1_995_000)):
            db.execute(
                "UPDATE versions SET characters = 1990000, media_type = 'text/plain' WHERE id = ?", (version_id,)
            )
            db.execute("UPDATE captures SET size = ? WHERE id = ?", (size, capture_id))
    assert [page.url for page in open_project(tmp_path).pages(corpus=False) if page.truncated] == [cut[0]]
