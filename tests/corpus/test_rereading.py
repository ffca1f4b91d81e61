import pytest

from seekers_gui import open_project
from seekers_gui.cli.main import main
from seekers_gui.core.errors import UserError
from seekers_gui.core.filters import PageFilter
from seekers_gui.project import audits, labelling, rereading, searching, snapshots
from seekers_gui.project.records import selecting
from seekers_gui.store import captures, history
from seekers_gui.store.corpus.audits import text_of
from seekers_gui.store.learning import evidence, models

READ = ("title", "headline", "author", "text", "comments", "language", "published", "excluded", "content_sha256")


def readings(project):
    return {page.url: [getattr(page, name) for name in READ] for page in open_project(project.path).pages(corpus=False)}


def spoil(project):
    """As if a poor reader had read them."""
    project.db.execute("UPDATE texts SET fast = :text, main_text = :text", {"text": captures.pack_text("garbled")})
    project.db.execute("UPDATE versions SET title = 'x', headline = 'x', author = 'x', language = 'x', published = 'x'")
    project.db.execute("UPDATE pages SET flag = 'paywall', excluded = 'paywall'")


def test_pages_are_renewed_but_snapshots_audits_and_history_are_not(owls, page_at):
    def frozen():
        with selecting(owls, PageFilter(), "paper") as selection:
            items = audits.items_of(owls, audit)
            return list(selection.records), items, {text_of(owls.db, item) for item in items}

    right, barn = readings(owls), page_at("/barn")
    labelling.label_pages(owls, {barn.id: True})
    spoil(owls)
    owls.db.execute("UPDATE evidence SET page = (SELECT page FROM evidence WHERE id = ?)", (page_at("/kettle").id,))
    snapshots.take_snapshot(owls, "paper")
    audit = audits.draw_audit(owls, 20)
    before, features = frozen(), evidence.page_features(owls.db, [barn.id])
    assert before[2] == {"garbled"}
    assert searching.ranked_ids(owls, PageFilter(search="garbled"))

    assert rereading.reread(owls).renewed == len(right)

    assert readings(owls) == right
    assert frozen() == before
    assert page_at("/barn").label is True
    assert len(history.versions(owls.db, barn.id)) == 1
    assert history.findings_since(owls.db, 0) == {}
    assert evidence.page_features(owls.db, [barn.id]) != features
    assert page_at("/barn").model_version == models.latest(owls.db).version > barn.model_version
    assert not searching.ranked_ids(owls, PageFilter(search="garbled"))
    assert searching.ranked_ids(owls, PageFilter(search="steel")) == [page_at("/kettle").id]


def test_it_goes_on_where_it_was_stopped_and_counts_what_it_cannot_read(owls, page_at, monkeypatch, capsys):
    def stop(doing, done, total):
        if done:
            raise KeyboardInterrupt

    right, lost = readings(owls), page_at("/kettle")
    spoil(owls)
    owls.db.execute("UPDATE captures SET body = x'' WHERE id = ?", (lost.capture_id,))
    right[lost.url] = readings(owls)[lost.url]
    monkeypatch.setattr(rereading, "_BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        rereading.reread(owls, stop)
    assert owls.db.value("SELECT count(*) FROM versions WHERE title != 'x'") == 2
    first = page_at("/").version_id

    assert main(["reread", str(owls.path)]) == 0
    said = capsys.readouterr().err
    assert f"Read {len(right) - 1} pages again. Left 1 page unchanged, since the disk limit had dropped" in said
    assert readings(owls) == right
    assert page_at("/").version_id == first
    assert [owls.db.value(f"SELECT count(*) FROM {table}") for table in ("versions", "texts")] == [len(right)] * 2


def test_it_waits_for_the_crawl_to_end(owls):
    with owls.folder.crawl_lock(), pytest.raises(UserError, match="stop it first"):
        rereading.reread(owls)
