"""Labels of several coders, imports, undoing, and what an erasure and a pack leave of the log."""

import json
import zipfile

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.project.check import coding, labelling, learning
from seekers_gui.project.check.pages import worth_labelling
from seekers_gui.project.check.teaching import teaching_of
from seekers_gui.project.collect import queued_links
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages, state
from seekers_gui.store.learning import labels, models
from tests.support.projects import OWLS, corpus_ids, new_project, run


@pytest.fixture
def seekers(crawled, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(verb, *arguments, path=crawled.path):
        assert main([verb, str(path), *map(str, arguments)]) == 0
        printed = capsys.readouterr()
        return printed.out + printed.err

    return command


@pytest.fixture
def some(crawled):
    return [page for page in pages.each(crawled.db, PageFilter()) if not page.duplicate_of]


def write_labels(path, given):
    path.write_text("url,label\n" + "".join(f"{page.url},{int(label)}\n" for page, label in given.items()))
    return path


def bytes_of(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_a_second_coder_and_an_import_replace_nothing_until_it_is_settled(crawled, seekers, some, tmp_path):
    first, second = some[:2]
    seekers("label", "--relevant", first.url, second.url)
    assert "disagree on 1" in seekers("label", "--irrelevant", first.url, "--coder", "Ben", "--reason", "Old")
    assert "disagree on 1" in seekers("label", "--file", write_labels(tmp_path / "theirs.csv", {second: False}))
    assert labels.current(crawled.db) == {first.id: True, second.id: True}
    listed = seekers("label", "--disagreements")
    assert "you: relevant, Ben: irrelevant" in listed
    assert "you: relevant, theirs.csv: irrelevant" in listed
    assert seekers("pages", "--label", "disputed").split()[:2] == [first.url, second.url]

    seekers("label", "--irrelevant", first.url, "--settle")
    assert labels.current(crawled.db) == {first.id: False, second.id: True}
    assert coding.codings_of(crawled, [first.id])[first.id].reason == "Old"
    seekers("pages", "--label", "disputed", "--set-label", "relevant")
    assert "No disagreement" in seekers("label", "--disagreements")
    seekers("label", "--undo")
    seekers("label", "--remove", first.url, "--coder", "Ben")
    assert [one.url for one in labelling.disagreements(crawled)] == [second.url]
    seekers("label", "--remove", first.url, second.url)
    assert not labels.current(crawled.db)


def test_labels_of_links_are_kept_by_coder_too(crawled, seekers):
    link_id, url = crawled.db.row("SELECT id, url FROM urls WHERE state = 'queued'")
    seekers("label", "--links", "--relevant", url, "--coder", "Ana")
    seekers("label", "--links", "--irrelevant", url, "--coder", "Ben")
    assert labels.of_links(crawled.db) == {link_id: True}
    assert url in seekers("label", "--links", "--disagreements")
    queued_links.judge(crawled, {link_id: False})
    assert (labels.of_links(crawled.db), labelling.disagreements(crawled, links=True)) == ({link_id: False}, [])


def test_an_import_counts_only_what_it_changes_and_its_undo_restores_the_corpus(crawled, seekers, some, tmp_path):
    given = {page: number % 3 == 0 for number, page in enumerate(some[:30])}
    labelling.label_pages(crawled, {page.id: label for page, label in given.items()})
    learning.catch_up(crawled)

    def standing():
        return corpus_ids(crawled), list(labels.current(crawled.db).items())

    before, revision, teaching = standing(), state.training_revision(crawled.db), teaching_of(crawled)
    same = write_labels(tmp_path / "same.csv", dict(reversed(given.items())))
    for flags in ((), (), ("--coder", "Ana")):
        said = seekers("label", "--file", same, *flags)
        assert "30 labels, of which 0 changed" in said
        assert "stopped paying" not in said
    assert (state.training_revision(crawled.db), teaching_of(crawled).recent) == (revision, teaching.recent)
    assert not teaching_of(crawled).effect.can_undo
    for _ in range(3):
        seekers("label", "--undo")
        assert standing() == before

    new = {page: not page.relevant for page in pages.get_many(crawled.db, [page.id for page in some[30:33]])}
    assert "Your last 3 labels" in seekers("label", "--file", write_labels(tmp_path / "more.csv", given | new))
    assert standing() != before
    seekers("label", "--undo")
    assert standing() == before


def test_an_undo_restores_the_scores_of_a_model_that_had_not_seen_the_last_pages(crawled, some):
    def scores():
        learning.catch_up(crawled)
        return crawled.db.rows("SELECT id, score, relevant FROM judged")

    for _ in range(10):  # The URL may fail, or the run may end with a retraining.
        run(crawled, max_pages=1)
        if models.latest(crawled.db).pages < crawled.counts().fetched:
            break
    assert models.latest(crawled.db).pages < crawled.counts().fetched
    past = []
    for page in some[30:32]:
        past.append(scores())
        labelling.label_pages(crawled, {page.id: not page.relevant})
        assert scores() != past[-1]
    while past:
        labelling.undo_labels(crawled)
        assert scores() == [pytest.approx(row, abs=1e-6) for row in past.pop()]


def test_an_overwritten_note_and_a_deleted_tag_come_back(crawled, seekers, some):
    url = some[0].url
    seekers("label", "--relevant", url)
    seekers("tag", "quote", url, some[1].url)
    seekers("note", url, "First")
    seekers("note", url, "Second")
    seekers("tag", "quote", "--delete")
    seekers("note", "--undo")
    assert seekers("note", url) == "First\n"
    assert "2 pages" in seekers("tag", "--undo")
    assert json.loads(seekers("tag", "--json")) == [{"name": "quote", "key": "1", "pages": 2}]
    seekers("label", "--undo")
    assert (labels.current(crawled.db), seekers("note", url)) == ({}, "First\n")


def test_an_erased_pages_tag_is_nowhere_in_the_project(crawled, seekers, some, tmp_path):
    gone, other = some[5].url, some[6].url
    seekers("tag", "Jane Quenby", gone, other)
    seekers("tag", "Jane Quenby", other, "--remove")
    seekers("tag", "interview", gone, other)
    seekers("export", "jane_quenby.csv", "--all", "--tag", "jane quenby")
    seekers("export", "kept.csv", "--all", "--tag", "interview")
    seekers("pages", "--search", "Jane Quenby", "--leave-out", "By Jane Quenby")
    seekers("snapshot", "without Jane Quenby")
    seekers("export", "frozen.csv", "--snapshot", "without Jane Quenby")
    seekers("erase", "--page", gone, "--yes")
    seekers("datasheet", "sheet.json")
    assert "tagged “interview”" in json.dumps(json.loads((tmp_path / "sheet.json").read_bytes()), ensure_ascii=False)
    assert b"quenby" not in ((tmp_path / "sheet.json").read_bytes() + bytes_of(crawled.path)).lower()
    assert [tag.name for tag in coding.all_tags(crawled)] == ["interview"]


def test_a_pack_holds_no_words_that_were_deleted_or_overwritten(crawled, seekers, some, tmp_path):
    first, second = some[0].url, some[1].url
    seekers("note", first, "Quenby overwritten")
    seekers("note", second, "Quenby deleted")
    seekers("tag", "Quenby tag", first)
    seekers("tag", "Quenby renamed", first)
    seekers("export", "out.csv", "--all", "--tag", "Quenby tag")
    seekers("snapshot", "paper")
    seekers("label", "--irrelevant", second, "--reason", "Quenby reason")
    seekers("search", "owl")
    seekers("note", first, "Quenby undone")
    seekers("note", "--undo")
    seekers("note", first, "Kept")
    seekers("note", second, "")
    seekers("tag", "Quenby tag", "--delete")
    seekers("tag", "Quenby renamed", "--rename", "informant")
    seekers("label", "--irrelevant", second, "--reason", "Old")
    seekers("pack", "a.seekers")
    with zipfile.ZipFile(tmp_path / "a.seekers") as archive:
        assert b"quenby" not in archive.read("crawl.sqlite").lower()

    assert main(["unpack", "a.seekers", "theirs"]) == 0
    assert "Nothing is left" in seekers("note", "--undo", path="theirs")
    assert first in seekers("pages", "--search", "informant", path="theirs")
    with OpenProject(tmp_path / "theirs") as theirs:
        ids = [page.id for page in some[:2]]
        assert coding.codings_of(theirs, ids) == coding.codings_of(crawled, ids)
    seekers("note", "--undo")
    assert seekers("note", second) == "Quenby deleted\n"


def test_a_labelled_page_whose_text_was_replaced_is_offered_again(web, tmp_path, seekers):
    site = web.site("owls")
    urls = [site.page(f"/{number}", "Owls", text) for number, text in enumerate(OWLS)]
    with new_project(tmp_path / "Owls", urls) as project:
        run(project)
        ids = {page.url: page.id for page in pages.each(project.db, PageFilter())}
        labelling.label_pages(project, dict.fromkeys(ids.values(), True), "Ana")
        site.page("/0", "Owls", f"{OWLS[0]} Since last spring we sell steel kettles that boil water for tea. " * 2)
        seekers("refresh", "--all", path=project.path)
        seekers("reread", path=project.path)
        [item] = worth_labelling(project, 5, ())
        assert (item.reading.page.url, item.is_changed) == (urls[0], True)
        assert seekers("suggest", "--changed", path=project.path).split() == [urls[0]]
        labelling.label_pages(project, {ids[urls[0]]: True}, settle=True)
        assert not worth_labelling(project, 5, ())
        labelling.undo_labels(project)
        assert len(worth_labelling(project, 5, ())) == 1


def test_a_repair_of_a_lost_database_restores_all_the_users_work(web, tmp_path, seekers):
    def work(path):
        with OpenProject(path) as project:
            found = sorted(pages.each(project.db, PageFilter()), key=lambda page: page.url)
            codings = coding.codings_of(project, [page.id for page in found])
            watched = project.db.rows("SELECT kind, target FROM subscriptions")
            by_page = [(page.url, page.label, page.unsure, page.excluded, codings[page.id]) for page in found]
            return by_page, coding.all_tags(project), watched

    site = web.site("owls")
    urls = [site.page(f"/{number}", "Owls", text) for number, text in enumerate(OWLS)]
    kettles = site.page("/kettles", "Kettles", "Steel kettles boil water for tea.")
    with new_project(tmp_path / "Owls", [site.page("/", "Start", "Welcome.", [*urls, kettles])]) as project:
        run(project)
    for command in (
        ("pages", "--url", kettles, "--leave-out", "Shops"),
        ("watch", "--page", urls[0]),
        ("tag", "field study", urls[0]),
        ("tag", "field study", "--key", 5),
        ("note", urls[1], "Read again"),
        ("label", "--irrelevant", urls[2], "--reason", "Old", "--unsure", urls[1]),
        ("label", "--relevant", urls[2]),
        ("label", "--undo"),
    ):
        seekers(*command, path=project.path)
    before = work(project.path)
    project.db.path.write_bytes(b"")
    seekers("repair", "mended", path=project.path)
    with OpenProject(tmp_path / "mended") as mended:
        run(mended)
    assert work(tmp_path / "mended") == before
