import json

import pytest

from seekers_gui import open_project
from seekers_gui.cli.main import main
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.formats import FORMATS
from seekers_gui.core.documents import Document
from seekers_gui.core.errors import UserError
from seekers_gui.project.check import labelling, learning
from seekers_gui.project.collect import steering
from seekers_gui.project.publish import snapshots
from seekers_gui.project.publish.datasheets import datasheet_of
from seekers_gui.project.publish.exporting import Target, export
from seekers_gui.store import captures
from seekers_gui.store.corpus import rough_texts
from tests.engine.helpers import fetched
from tests.support.projects import new_project, run
from tests.support.prose import about_owls, prose
from tests.support.web import redirect

CORPUS = PageFilter(corpus=True)


def exports(project, folder, snapshot):
    folder.mkdir()
    for kind in FORMATS:
        for name, choice in (("corpus", CORPUS), ("all", PageFilter())):
            export(project, Target(folder / f"{name}{kind.ending}"), choice, snapshot=snapshot)
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def site(web):
    """Crawled to depth 1, it has yet to show that /moved leads to a page that was fetched."""
    site = web.site("owls")
    site.page("/a", "Barn owls", about_owls("a"), ["/moved", "/later", "/copy"])
    site.page("/b", "Tawny owls", about_owls("b"))
    site.page("/copy", "Tawny owls", about_owls("b"))
    site.route("/moved", redirect("/b"))
    site.page("/later", "More owls", about_owls("later"), ["/a"])
    others = [site.page(f"/other{number}", "Other", prose(number)) for number in range(6)]
    site.page("/", "Start", prose("start"), ["/a", "/b", *others])
    return site


@pytest.fixture
def project(site, tmp_path):
    with new_project(tmp_path / "Owls", [site.url("/")], max_depth=1) as project:
        run(project)
        labelling.label_pages(project, {fetched(project)[site.url(path)].id: True for path in ("/a", "/b")})
        yield project


def test_a_snapshot_exports_the_same_after_more_crawling_and_labelling(project, site, tmp_path):
    taken = snapshots.take_snapshot(project, "paper")
    first, sheet = exports(project, tmp_path / "first", "paper"), datasheet_of(project, "paper")
    assert first == exports(project, tmp_path / "live", "")
    assert taken.pages == len((tmp_path / "first" / "corpus.jsonl").read_text().splitlines()) >= 2

    project.change_settings({"max_depth": 0, "cutoff_shift": 0.3})
    steering.add_seeds(project, [site.page("/new", "New owls", about_owls("new"))])
    run(project)
    now = fetched(project)
    labelling.label_pages(
        project, {now[site.url("/copy")].id: True, now[site.url("/b")].id: None, now[site.url("/a")].id: False}
    )
    learning.catch_up(project)
    assert "/moved" in site.paths

    assert exports(project, tmp_path / "again", "paper") == first
    export(project, Target(live := tmp_path / "now.jsonl"), CORPUS)
    assert site.url("/a") not in [json.loads(line)["url"] for line in live.read_text().splitlines()]
    again = datasheet_of(project, "paper")
    assert {key for key in sheet if sheet[key] != again[key]} <= {"written_at", "exports"}


def test_a_name_is_taken_once_and_can_be_freed(project):
    snapshots.take_snapshot(project, "  Paper  '1' ")
    for name, cause in (("paper '1'", "already a snapshot"), (" ", "needs a name"), ("a\x1b", "needs a name")):
        with pytest.raises(UserError, match=cause):
            snapshots.take_snapshot(project, name)
    with pytest.raises(UserError, match="the project has: Paper '1'"):
        snapshots.delete_snapshot(project, "other")
    snapshots.delete_snapshot(project, "PAPER '1'")
    assert snapshots.all_snapshots(project) == []
    assert project.db.value("SELECT count(*) FROM snapshot_pages") == 0


def test_a_snapshot_is_not_cut_by_the_clock(project, site, tmp_path):
    snapshots.take_snapshot(project, "paper")
    first = exports(project, tmp_path / "first", "paper")
    project.db.execute("UPDATE snapshots SET taken_at = taken_at + 1e6")
    site.page("/a", "Barn owls", about_owls("a") + about_owls("more"))
    assert main(["refresh", str(project.path), "--all"]) == 0
    assert project.db.value("SELECT count(*) FROM old_versions") == 1
    assert exports(project, tmp_path / "again", "paper") == first


def test_a_snapshot_replaces_every_rough_text_and_keeps_every_response(project):
    assert captures.spare_captures(project.db)
    project.db.execute("UPDATE texts SET is_rough = 1")
    snapshots.take_snapshot(project, "paper")
    assert not rough_texts.exist(project.db)
    assert not captures.spare_captures(project.db)


def test_a_rough_page_in_an_earlier_snapshot_gets_the_usual_text(project, tmp_path):
    def texts(snapshot):
        export(project, Target(out := tmp_path / f"texts-{snapshot}.jsonl"), PageFilter(), snapshot=snapshot)
        return [json.loads(line)["text"] for line in out.read_text(encoding="utf-8").splitlines()]

    usual = texts("")
    snapshots.take_snapshot(project, "paper")
    project.db.execute("UPDATE texts SET is_rough = 1, text = x''")
    assert texts("paper") == usual


def test_a_replaced_text_brings_its_metadata_but_not_to_a_snapshot(project, site):
    def store(path, main):
        page = fetched(project)[site.url(path)]
        project.db.execute("UPDATE texts SET is_rough = 1 WHERE capture_id = ?", (page.capture_id,))
        project.db.execute("UPDATE versions SET headline = '', author = 'Ada' WHERE id = ?", (page.version_id,))
        rough_texts.replace(project.db, page.capture_id, main)
        (record,) = (one for one in open_project(project.path).pages() if one.url == page.url)
        return record.headline, record.author, record.published, record.words

    assert store("/a", Document("", text="Two\nwords 森で", published="2020-02-02", headline="Barns")) == (
        "Barns",
        "Ada",
        "2020-02-02",
        4,
    )
    snapshots.take_snapshot(project, "paper")
    assert store("/b", Document("", text="One", published="2020-02-02", headline="Woods", author="Bob")) == (
        "Tawny owls",
        "Ada",
        None,
        1,
    )
