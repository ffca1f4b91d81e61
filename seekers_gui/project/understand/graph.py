"""The map of the topical pages and their links. It takes a moment, so call it off the GUI thread."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.graph import Graph, Indexes, Level, Node
from seekers_gui.core.corpus.pagerank import pagerank
from seekers_gui.core.errors import UserError
from seekers_gui.core.records import Page
from seekers_gui.corpus.mapping.layout import lay_out
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.corpus import graph as stored
from seekers_gui.store.database import Database
from seekers_gui.store.files import replacing

FOLD_ABOVE = 2000
MOST_PAGES = 5000
MOST_SITES = 400

_LEAST_SITES = 8
_SOURCES = 2000
"""The links between sites are counted on about this many of their pages."""


def graph_of(project: OpenProject, level: Level | None = None, site: str = "", before: Graph | None = None) -> Graph:
    """Lays the graph out.

    Without a level it folds to sites when the corpus is large. What `before` has drawn stays about in place.
    """
    db = project.db
    with db.reading():
        level = level or (Level.SITES if stored.has_corpus_of(db, FOLD_ABOVE + 1, _LEAST_SITES) else Level.TOPIC)
        nodes, page_links, owners, left_out = _sites(db) if level == Level.SITES else _pages(db, site, level)
    links = owners[page_links]
    links = links[links[:, 0] != links[:, 1]]
    places = {node.key: place for place, node in enumerate(nodes)}
    if before and (before.level, before.site) != (level, site):
        before = None
    if before and before.places == places and np.array_equal(before.links, links):
        return replace(before, nodes=nodes, left_out=left_out)
    page_ranks = pagerank(page_links[:, 0], page_links[:, 1], len(owners))
    ranks = np.bincount(owners, page_ranks, len(nodes)).astype(np.float64)
    ranks *= len(nodes) / max(len(owners), 1)
    # A page that a sitemap gave may have no link at all.
    found = [(places[node.parent], place) for place, node in enumerate(nodes) if node.parent in places]
    tied = np.concatenate([links, np.array(found, np.int64).reshape(-1, 2)])
    earlier = np.array([before.places.get(key, -1) for key in places], np.int64) if before else None
    layout = lay_out(tied, ranks, before.layout if before else None, earlier)
    return Graph(level, site, nodes, places, links, ranks, layout, left_out)


def island_of(project: OpenProject, graph: Graph, place: int) -> PageFilter:
    """The pages that lie on one island with this node. Where nodes are sites, those sites' pages in the corpus."""
    members = np.flatnonzero(graph.layout.groups == graph.layout.groups[place])
    nodes = [graph.nodes[member] for member in members]
    centre = nodes[graph.ranks[members].argmax()]
    if graph.level == Level.SITES:
        ids = [
            page.id for node in nodes for page in pages.each(project.db, PageFilter(corpus=True, site=str(node.key)))
        ]
    else:
        ids = [int(node.key) for node in nodes]
    return PageFilter(ids=tuple(ids), name=f"the island around “{centre.title or centre.url}”")


def island_around(project: OpenProject, page: Page) -> PageFilter:
    """The pages that are connected with one on the map of the topical pages."""
    graph = graph_of(project, Level.TOPIC)
    if page.id not in graph.places:
        raise UserError(f"{page.url} is not on the map of the topical pages; name a page of the corpus.")
    return island_of(project, graph, graph.places[page.id])


def save_picture(out: Path, picture: bytes) -> None:
    with replacing(out) as draft:
        draft.write_bytes(picture)


def _pages(db: Database, site: str, level: Level) -> tuple[list[Node], Indexes, Indexes, int]:
    """The nodes, the links among their pages, each page's node, and how many nodes had no room."""
    wanted = stored.page_ids(db, site, topical=level == Level.TOPIC)
    nodes = stored.page_nodes(db, wanted, MOST_PAGES)
    ids = [int(node.key) for node in nodes]
    return nodes, _links(db, ids, np.array(ids, np.int64)), np.arange(len(ids)), len(set(wanted).difference(ids))


def _sites(db: Database) -> tuple[list[Node], Indexes, Indexes, int]:
    nodes, members, left_out = stored.site_nodes(db, MOST_SITES)
    ids = np.concatenate([np.zeros(0, np.int64), *members])
    share = min(1.0, _SOURCES / max(len(ids), 1))
    sources = [page for pages in members for page in np.sort(pages)[: max(1, round(share * len(pages)))].tolist()]
    owners = np.repeat(np.arange(len(members)), [len(pages) for pages in members])
    return nodes, _links(db, sources, ids), owners, left_out


def _links(db: Database, sources: list[int], ids: Indexes) -> Indexes:
    """The links that end at one of `ids`, as pairs of places among them."""
    ends = np.column_stack(stored.links_from(db, sources))
    places = np.full(max(ends.max(initial=0), ids.max(initial=0)) + 1, -1)
    places[ids] = np.arange(len(ids))
    links = places[ends]
    return links[links[:, 1] >= 0]
