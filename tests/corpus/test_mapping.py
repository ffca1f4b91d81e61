import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist, pdist

from seekers_gui.core.corpus.pagerank import pagerank
from seekers_gui.corpus.mapping.layout import lay_out


def clans(size, seed=0):
    """Node n is of clan n % 6. A third of its 24 links go anywhere, and it links to the three nodes of a menu."""
    rng = np.random.default_rng(seed)
    sources = np.repeat(np.arange(size), 24)
    kin = rng.integers(0, size // 6, len(sources)) * 6 + sources % 6
    targets = np.where(rng.random(len(sources)) < 1 / 3, rng.integers(0, size, len(sources)), kin)
    menu = [(node, item) for node in range(size) for item in range(3)]
    return distinct(np.concatenate([np.column_stack([sources, targets]), menu]))


def distinct(links):
    return np.unique(links[links[:, 0] != links[:, 1]], axis=0)


def drawn(links, size, before=None):
    links = links[links.max(axis=1, initial=0) < size]
    earlier = before and np.where(np.arange(size) < len(before.points), np.arange(size), -1)
    return lay_out(links, pagerank(*links.T, size), before, earlier)


def parts(links, size):
    return csgraph.connected_components(sparse.csr_array((np.ones(len(links)), links.T), shape=(size, size)))[0]


def test_a_dense_web_falls_into_its_clans_and_few_links_are_drawn():
    links = clans(300)
    layout = drawn(links, 300)
    nearest = (cdist(layout.points, layout.points) + np.eye(300) * 1e9).argmin(axis=1)
    assert np.mean(nearest % 6 == np.arange(300) % 6) > 0.9
    assert len(layout.backbone) < len(links) / 10
    assert (pdist(layout.points) > pdist(layout.radii[:, None], lambda a, b: a[0] + b[0])).all()


def test_growth_leaves_the_old_nodes_about_where_they_were():
    links = clans(300)
    before = drawn(links, 240)
    after = drawn(links, 260, before)
    moved = np.hypot(*(after.points[:240] - before.points).T)
    assert np.median(moved) < 0.03 * np.ptp(before.points)
    assert np.array_equal(drawn(links, 250, after).points, after.points[:250])


@pytest.mark.parametrize("seed", range(12))
def test_any_graph_gets_a_sound_map_as_it_grows_and_shrinks(seed):
    rng = np.random.default_rng(seed)
    links = distinct(rng.integers(0, rng.choice([3, 60]), (rng.choice([0, 5, 40, 400]), 2)))
    layout = None
    for size in (0, 1, 2, 3, 4, 30, 34, 60, 45, 7):
        layout = drawn(links, size, layout)
        real = links[links.max(axis=1, initial=0) < size]
        assert np.isfinite(layout.points).all()
        assert len(np.unique(layout.points, axis=0)) == size
        assert set(map(frozenset, layout.backbone.tolist())) <= set(map(frozenset, real.tolist()))
        assert not size or parts(layout.backbone, size) == parts(real, size)


def test_a_huge_star_does_not_pile_up():
    links = np.column_stack([np.zeros(1499, int), np.arange(1, 1500)])
    assert pdist(drawn(links, 1500).points).min() > 0.4
