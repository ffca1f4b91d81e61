import json
import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.wording import counted
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.publish import exporting
from seekers_gui.project.publish.snapshots import take_snapshot
from seekers_gui.store import pages

SITE = "bee-atlas.localhost"


@pytest.fixture
def dialog(bench):
    """Narrowed to a few pages, since each needs its main text."""
    bench.session.show_pages(PageFilter(site=SITE, max_score=0.9))
    return bench.open_dialog("export")


def choose_format(dialog, words):
    dialog.format.setCurrentIndex(
        next(at for at in range(dialog.format.count()) if words in dialog.format.itemText(at))
    )


def test_it_counts_and_exports_what_is_on_screen(dialog, crawled, tmp_path, until, browsed):
    wanted = [page.url for page in pages.each(crawled.db, PageFilter(site=SITE, max_score=0.9))]
    until(lambda: dialog.count.text() == counted(len(wanted), "page"))
    choose_format(dialog, ".jsonl")
    dialog.go.click()
    until(dialog.outcome.isVisible)
    rows = (tmp_path / "Bees pages.jsonl").read_bytes().splitlines()
    assert [json.loads(row)["url"] for row in rows] == wanted != []
    dialog.show_folder.click()
    assert browsed == [tmp_path.as_uri()]


def test_the_name_and_the_format_follow_each_other(dialog, qtbot, tmp_path, monkeypatch):
    choose_format(dialog, ".warc.gz")
    choose_format(dialog, "Folder")
    assert (dialog.out.text(), dialog.by_site.isVisible()) == (str(tmp_path / "Bees pages"), False)
    qtbot.keyClicks(dialog.out, ".gexf")
    assert ("GEXF" in dialog.format.currentText(), dialog.by_site.isVisible()) == (True, True)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "links"), ""))
    dialog.browse.click()
    assert dialog.out.text() == str(tmp_path / "links.gexf")


def test_a_mistake_stands_beside_its_field(dialog, tmp_path):
    dialog.as_of.setText("last week")
    dialog.go.click()
    assert "not a date" in dialog.mistake("as_of")
    dialog.as_of.clear()
    dialog.out.setText(str(tmp_path / "missing" / "a.xlsx"))
    dialog.go.click()
    assert (dialog.mistake("as_of"), dialog.working) == ("", False)
    assert "does not exist" in dialog.mistake("out")


def test_a_file_is_replaced_only_when_asked_twice(dialog, tmp_path, until):
    (tmp_path / "mine.xlsx").write_text("mine")
    dialog.as_of.setText("2001-01-01")
    dialog.out.setText("mine")
    dialog.go.click()
    assert (dialog.go.text(), dialog.working) == ("Replace", False)
    dialog.go.click()
    until(dialog.outcome.isVisible)
    assert (tmp_path / "mine.xlsx").read_bytes().startswith(b"PK")


def test_cancelling_leaves_nothing(dialog, bench, tmp_path, until, monkeypatch):
    begun, cancelled = threading.Event(), threading.Event()

    def write_slowly(job):
        job.draft.write_text("half")
        begun.set()
        cancelled.wait(60)

    monkeypatch.setitem(exporting._WRITERS, "xlsx", write_slowly)
    dialog.as_of.setText("2001-01-01")
    dialog.go.click()
    until(begun.is_set)
    dialog.strip.cancel.click()
    cancelled.set()
    until(lambda: not bench.session.jobs.busy)
    assert [path.name for path in tmp_path.iterdir() if path.suffix in (".part", ".xlsx")] == []
    assert dialog.go.isEnabled()


def test_it_offers_the_snapshots(crawled, bench, until):
    corpus = list(pages.each(crawled.db, PageFilter(corpus=True)))
    label_pages(crawled, {page.id: False for page in corpus[2:]})
    for name in ("Paper", "Thesis"):
        take_snapshot(crawled, name)
    size = exporting.count_pages(crawled, PageFilter(corpus=True), snapshot="Paper")
    label_pages(crawled, {page.id: True for page in corpus})
    dialog = bench.open_dialog("export")
    dialog.choose_snapshot("Paper")
    until(lambda: dialog.count.text() == counted(size, "page"))
    until(lambda: dialog.source.count() == 3)
    assert size < len(corpus)
    assert dialog.source.currentData() == "Paper"
