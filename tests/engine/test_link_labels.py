"""Labels on queued links, and what else moves a link in its queue."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from seekers_gui.cli.main import main
from seekers_gui.core.states import HostMode
from seekers_gui.project.collect import dashboard, queued_links, steering
from seekers_gui.project.collect.crawling import queue_heads, rerank
from seekers_gui.store.crawl import urls
from seekers_gui.store.learning import labels
from tests.engine.helpers import crawling, fetched, wait_until
from tests.support.projects import run
from tests.support.prose import prose

SUBJECTS = {"ships": "ship hull sail mast", "cakes": "cake flour sugar Œufs"}


@pytest.fixture
def project(site, project_on):
    """It has fetched a page about each subject. Each has eight links."""
    seeds = [
        site.page(f"/{name}", name, prose(name), [(f"/more/{name}/{n}", f"{words} {n}") for n in range(8)])
        for name, words in SUBJECTS.items()
    ]
    made = project_on(*seeds)
    run(made, len(seeds))
    return made


@pytest.fixture
def seekers(project, capsys):
    def call(verb, *arguments, code=0):
        assert main([verb, str(project.path), *map(str, arguments)]) == code
        return capsys.readouterr()

    return call


def order(project):
    return [entry for queue in queue_heads(project) for entry in queue]


def test_labels_move_like_links_in_a_running_crawl_and_can_be_undone(project, site):
    steering.set_host_mode(project, [f"{site.host}:{site.port}"], HostMode.PAUSED)
    rerank(project)
    before = [entry.url for entry in order(project)]
    judged = [entry for name in SUBJECTS for entry in [one for one in order(project) if name in one.url][:3]]
    with crawling(project):
        for wanted in SUBJECTS:
            queued_links.judge(project, {entry.id: wanted in entry.url for entry in judged})
            wait_until(lambda wanted=wanted: all(wanted in entry.url for entry in order(project)[:8]))
            reasons = [entry.reason for entry in order(project)]
            assert (reasons[:3], reasons[-3:]) == (["JUDGED_RELEVANT"] * 3, ["JUDGED_IRRELEVANT"] * 3)
        for _ in SUBJECTS:
            assert len(queued_links.undo(project).url_ids) == 6
        wait_until(lambda: [entry.url for entry in order(project)] == before)


def test_the_command_line_judges_links_between_crawls_and_labels_no_page(project, seekers, tmp_path):
    project.change_settings({"allow_private": False})  # As if only the crawl's flag had allowed them.
    offered = seekers("suggest", "-n", 20, "--links").out.split()
    assert len(offered) == 16
    project.change_settings({"allow_private": True})
    wanted, unwanted = order(project)[-1].url, order(project)[0].url
    (tmp_path / "links.csv").write_text(f"url,label\n{wanted},relevant\n{unwanted},irrelevant\n")
    assert "2 labels" in seekers("label", "--links", "--file", tmp_path / "links.csv").err
    assert set(seekers("suggest", "-n", 16, "--links").out.split()) == set(offered) - {wanted, unwanted}
    refusal = seekers("label", "--links", "--relevant", unwanted, f"{wanted}x", code=2).err
    assert "not a link that the crawl has found" in refusal
    assert list(labels.of_links(project.db).values()) == [True, False]

    site_pages = len(fetched(project))
    run(project, 1)
    assert wanted not in [entry.url for entry in order(project)]
    assert (project.counts().labelled_relevant, project.counts().visited) == (0, site_pages + 1)
    seekers("label", "--links", "--remove", unwanted)
    assert len(labels.of_links(project.db)) == 1
    seekers("label", "--links", "--undo")
    assert len(labels.of_links(project.db)) == 2


def test_labels_are_backed_up_and_erased_with_their_url(project, seekers):
    def saved():
        with closing(sqlite3.connect(project.folder.saved_annotations)) as copy:
            return {url for (url,) in copy.execute("SELECT url FROM annotations l LEFT JOIN urls u ON u.id = url_id")}

    erased, kept = seekers("suggest", "-n", 2, "--links").out.split()
    seekers("label", "--links", "--irrelevant", erased, kept)
    assert saved() == {erased, kept}
    seekers("erase", "--page", erased, "--yes")
    assert saved() == {kept}
    assert list(labels.of_links(project.db)) == [urls.find(project.db, kept).id]


@pytest.mark.parametrize("term", ["flour", "cakes", "hull"])
def test_an_excluding_term_in_an_anchor_or_a_path_sends_a_link_down(project, term):
    config = project.folder.config
    config.write_topic(replace(config.topic(), excluded_terms=(term,)))
    rerank(project)
    last = {(term in one.anchor + one.url, one.reason) for one in order(project)[-8:]}
    assert last == {(True, "EXCLUDED_TERM")}


def test_a_search_finds_queued_links_beyond_the_heads_in_any_case(project, seekers, monkeypatch):
    monkeypatch.setattr("seekers_gui.engine.scheduler.outlook._HEAD_ROWS", 2)
    assert seekers("frontier", "--search", "œUFS /CAKES/").out.count("/more/cakes/") == 8
    for typed, count in (("sail /ships/3", 1), ("sail flour", 0), ("*", 0), ("[a-z]", 0), ("%", 0), ("more", 16)):
        found = dashboard.queues(project, typed)
        assert len(found.key_head + found.url_head) == count


def test_a_passage_is_the_place_where_the_anchor_stands_among_its_context():
    text = f"Owls, in passing. {'Filler. ' * 50}At night\nthe barn Owls hunt mice. {'More. ' * 60}"
    before, after = queued_links.passage(text, "Owls", "At night the barn hunt mice.")
    assert before.startswith("…Filler.")
    assert before.endswith("At night the barn ")
    assert after.startswith(" hunt mice.")
    assert after.endswith("More.…")
    assert queued_links.passage(text, "Owls", "Home Swans Contact") == ("", " (among the words “Home Swans Contact”)")
