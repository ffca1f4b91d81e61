import csv
import hashlib
from dataclasses import replace

import openpyxl
import pytest

from seekers_gui.core.corpus.audits import Stratum
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.project.check import audits, labelling, learning, sheets
from seekers_gui.project.publish import snapshots
from seekers_gui.store import pages
from seekers_gui.store.learning import labels
from tests.support.projects import corpus_ids, new_project


@pytest.fixture
def audit(crawled):
    return audits.draw_audit(crawled, 24)


def everything(project, audit, code):
    return {item.place: code for item in audits.items_of(project, audit)}


def sheet_rows(project, audit, path):
    sheets.write_sheet(project, audits.sample_of(project, audit), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def read_sheet(project, path):
    sheet = sheets.read_sheet(project, path)
    audit = audits.find_audit(project, sheet.audit.number)
    given = sheet.codes["relevant"]
    items = [item for item in audits.items_of(project, audit) if item.page_id in given]
    return audit, {item.place: given[item.page_id] == ("relevant",) for item in items}


def saved(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def test_it_measures_the_corpus_as_it_stood(crawled, practice_web):
    originals = [page for page in pages.each(crawled.db, PageFilter()) if page.duplicate_of is None]
    kept, missed = (
        [practice_web.is_relevant(p.url) for p in originals if p.relevant == side] for side in (True, False)
    )
    audit = audits.draw_audit(crawled, 1000)
    labelling.label_pages(crawled, {page.id: not page.relevant for page in originals[:40]})
    codes = {item.place: practice_web.is_relevant(item.url) for item in audits.items_of(crawled, audit)}
    audits.code(crawled, audit, "A", codes)
    findings = audits.report_on(crawled, audit).findings
    assert findings.precision.value == pytest.approx(sum(kept) / len(kept))
    assert findings.left_out.value == pytest.approx(sum(missed))


def test_it_can_be_of_a_snapshot(crawled, audit):
    snapshots.take_snapshot(crawled, "then")
    crawled.move_cutoff(0.001)
    frozen, now = audits.draw_audit(crawled, 20, "then"), audits.draw_audit(crawled, 20)
    assert (frozen.strata, frozen.cutoff, frozen.membership) == (audit.strata, audit.cutoff, audit.membership)
    assert now.strata[Stratum.CORPUS] > audit.strata[Stratum.CORPUS]
    assert now.membership != audit.membership


def test_its_hash_of_the_corpus_is_made_as_format_2_has_stored_it(crawled, audit):
    originals = sorted(
        (page for page in pages.each(crawled.db, PageFilter()) if not page.duplicate_of), key=lambda p: p.id
    )
    sides = [(page.capture_id, int(page.relevant)) for page in originals]
    assert audit.membership == hashlib.sha256(repr(sides).encode()).hexdigest()


def test_its_codes_reach_neither_the_model_nor_the_corpus(crawled, audit):
    model, corpus = learning.catch_up(crawled), corpus_ids(crawled)
    audits.code(crawled, audit, "A", everything(crawled, audit, False))
    assert (learning.catch_up(crawled), corpus_ids(crawled), labels.current(crawled.db)) == (model, corpus, {})


def test_there_is_no_figure_until_every_page_is_coded(crawled, audit):
    audits.code(crawled, audit, "A", dict.fromkeys(range(2, 25), True))
    report = audits.report_on(crawled, audit)
    assert report.findings is None
    assert report.caveat.startswith("1 of 24 pages")


def test_settling_changes_the_findings_but_not_kappa(crawled, audit):
    audits.code(crawled, audit, "Ana", everything(crawled, audit, True))
    audits.code(crawled, audit, "Ben", everything(crawled, audit, False))
    audits.code(crawled, audit, " ben ", {1: True})
    before = audits.report_on(crawled, audit)
    assert (before.coders, len(before.unsettled), before.findings.precision.value) == ({"Ana": 24, "Ben": 24}, 23, 1)
    with pytest.raises(UserError, match="do not disagree about “relevant” on http"):
        audits.settle(crawled, audit, {1: False, 2: False})
    audits.settle(crawled, audit, dict.fromkeys(range(2, 25), False))
    after = audits.report_on(crawled, audit)
    assert (after.agreements, after.caveat) == (before.agreements, "")
    assert sum(tally.relevant for tally in after.findings.tallies) == 1


def test_a_sheet_is_blind_and_comes_back_from_excel(crawled, audit, tmp_path):
    audits.code(crawled, audit, "Ana", everything(crawled, audit, True))
    config = crawled.folder.config
    config.write_topic(replace(config.topic(), description="Wild bees", criteria="=No honey.\nNo shops."))
    sheets.write_sheet(crawled, audits.sample_of(crawled, audit), path := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    assert [cell.value for cell in header] == ["item", "relevant (yes/no)", "title", "url", "text", "topic", "criteria"]
    assert {(row[5].value, row[6].value) for row in rows} == {("Wild bees", "=No honey.\nNo shops.")}
    assert all(row[1].value is None and row[4].value for row in rows)
    rows[0][1].value, rows[1][1].value, rows[5][1].value = "Yes", 0, True
    book.save(path)
    assert read_sheet(crawled, path) == (audit, {1: True, 2: False, 6: True})
    with pytest.raises(UserError, match="holds a coder's codes"):
        sheets.write_sheet(crawled, audits.sample_of(crawled, audit), path)


def test_a_sheet_may_be_sorted_and_reshaped_and_finds_its_own_audit(crawled, audit, tmp_path):
    header, *rows = sheet_rows(crawled, audit, tmp_path / "blank.csv")
    audits.draw_audit(crawled, 20)
    filled = [["unsure", "ja" if at % 2 else "nein", row[0].lower(), row[4]] for at, row in enumerate(rows, 1)]
    table = [["Ben's sheet"], [], ["notes", header[1].upper(), "Item", "text"], *reversed(filled)]
    path = saved(tmp_path / "back.csv", table, "utf-16", delimiter=";")
    assert read_sheet(crawled, path) == (audit, {place: bool(place % 2) for place in range(1, 25)})


def test_a_sheet_in_doubt_is_refused_with_its_line(crawled, audit, tmp_path):
    header, first, second, *_ = (row[:4] for row in sheet_rows(crawled, audit, tmp_path / "blank.csv"))
    good = [first[0], "yes", *first[2:]]
    for row, cause in (
        ([second[0], "maybe", *second[2:]], "'maybe' is no code"),
        (["", "no", *second[2:]], "is no item"),
        (["A1-999", "no", *second[2:]], "not in audit 1"),
        ([second[0], "no", *first[2:]], "sorted without the others"),
        ([first[0], "no", *first[2:]], "the other code"),
    ):
        with pytest.raises(UserError, match=f"Line 3 of .*{cause}"):
            read_sheet(crawled, saved(tmp_path / "back.csv", [header, good, row]))
    with pytest.raises(UserError, match="no code yet"):
        read_sheet(crawled, tmp_path / "blank.csv")
    with pytest.raises(UserError, match="lacks the columns"):
        read_sheet(crawled, saved(tmp_path / "back.csv", [["url", "label"], [first[3], "yes"]]))


def test_an_empty_corpus_cannot_be_audited(tmp_path):
    with new_project(tmp_path / "p", []) as project, pytest.raises(UserError, match="crawl first"):
        audits.draw_audit(project, 100)
