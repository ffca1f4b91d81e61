from collections import Counter

import numpy as np
import pytest

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.graph import Level
from seekers_gui.project.check.labelling import label_pages
from seekers_gui.project.understand import graph as maps
from seekers_gui.store import pages
from seekers_gui.store.crawl.links import path_to
from tests.support.projects import new_project


def corpus(project):
    return list(pages.each(project.db, PageFilter(corpus=True)))


def test_it_holds_the_corpus_with_each_pages_path_from_a_seed(crawled):
    graph = maps.graph_of(crawled)
    assert graph.level == Level.TOPIC
    assert len(corpus(crawled)) < len(graph.nodes) < len(maps.graph_of(crawled, Level.ALL).nodes)
    for page in corpus(crawled):
        path = [graph.nodes[place] for place in graph.path_to(graph.places[page.id])]
        assert [node.key for node in path] == [
            s.id for s in path_to(crawled.db, page.id) if pages.get(crawled.db, s.id)
        ]
        assert path[0].is_seed
    stored = {
        link for link in crawled.db.rows("SELECT source_id, target_id FROM links") if set(link) <= {*graph.places}
    }
    assert {(graph.nodes[source].key, graph.nodes[target].key) for source, target in graph.links} == stored


def test_a_page_labelled_irrelevant_stays_and_nothing_moves(crawled):
    before, page = maps.graph_of(crawled), corpus(crawled)[-1]
    label_pages(crawled, {page.id: False})
    after = maps.graph_of(crawled, before=before)
    assert after.nodes[after.places[page.id]].label is False
    assert np.array_equal(after.layout.points, before.layout.points)


def test_a_large_corpus_folds_to_sites_unless_they_are_few(crawled, monkeypatch):
    monkeypatch.setattr(maps, "FOLD_ABOVE", 10)
    monkeypatch.setattr(maps, "_LEAST_SITES", 2)
    graph = maps.graph_of(crawled)
    assert {node.key: node.pages for node in graph.nodes} == Counter(page.site for page in corpus(crawled))
    assert graph.ranks.mean() == pytest.approx(1)
    monkeypatch.setattr(maps, "_LEAST_SITES", 100)
    assert maps.graph_of(crawled).level == Level.TOPIC


def test_it_counts_what_has_no_room(crawled, monkeypatch):
    monkeypatch.setattr(maps, "MOST_PAGES", 5)
    graph = maps.graph_of(crawled)
    assert graph.left_out == sum(page.id not in graph.places for page in corpus(crawled)) > 0
    assert max(corpus(crawled), key=lambda page: page.score).id in graph.places


@pytest.mark.parametrize("level", [None, *Level])
def test_a_new_project_has_an_empty_graph(tmp_path, level):
    with new_project(tmp_path / "Owls", []) as project:
        assert maps.graph_of(project, level).nodes == []
