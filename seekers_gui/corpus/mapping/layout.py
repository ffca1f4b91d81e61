"""Lays each group out as an island, and the islands side by side. What was drawn before moves little."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from seekers_gui.core.corpus.graph import Floats, Indexes, Layout
from seekers_gui.corpus.mapping import geometry, structure
from seekers_gui.corpus.mapping.structure import Ties

_REGROUP_GROWTH = 1.6
_OUTLINE_GAP = 0.55
_LARGEST_STRESS = 500
_AROUND = np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 16, endpoint=False)), np.sin(angles)])


def lay_out(links: Indexes, ranks: Floats, before: Layout | None = None, earlier: Indexes | None = None) -> Layout:
    """`earlier` gives each node's row in `before`, or -1. A link is about 1 long."""
    size = len(ranks)
    radii = np.minimum(0.11 + 0.17 * np.sqrt(ranks), 0.75)
    points, known = np.full((size, 2), np.nan), np.full(size, -1)
    if not size:
        return Layout(points, radii, known, links, [], 0)
    if before is not None and earlier is not None:
        old = earlier >= 0
        points[old], known[old] = before.points[earlier[old]], before.groups[earlier[old]]
    ties = structure.ties_of(links, size)
    grouped_at = before.grouped_at if before else 0
    afresh = not grouped_at / _REGROUP_GROWTH < size < grouped_at * _REGROUP_GROWTH or 2 * (known < 0).sum() > size
    groups = structure.find_groups(ties, size) if afresh else structure.extend_groups(ties, known)
    groups = np.unique(groups, return_inverse=True)[1]
    backbone = structure.backbone_of(ties, groups)
    if afresh or (known < 0).any():
        points = _settled(points, radii, groups, backbone, ties, afresh)
    outlines = [_outline(points[members], radii[members]) for members in _members(groups)]
    return Layout(points, radii, groups, backbone, outlines, size if afresh else grouped_at)


def _members(groups: Indexes) -> list[Indexes]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def _settled(old: Floats, radii: Floats, groups: Indexes, backbone: Indexes, ties: Ties, afresh: bool) -> Floats:
    islands = _members(groups)
    size, rng = len(old), np.random.default_rng(0)
    drawn = Ties(backbone, 0.5 + radii[backbone].sum(axis=1)).matrix(size)
    offsets, centres = np.zeros((size, 2)), np.full((len(islands), 2), np.nan)
    for number, members in enumerate(islands):
        start = old[members]
        kept = ~np.isnan(start[:, 0])
        shape = start
        if afresh or not kept.all():
            shape = _island(drawn[members][:, members], start, radii[members], rng, afresh)
        middle = (shape.min(axis=0) + shape.max(axis=0)) / 2
        offsets[members] = shape - middle
        if kept.any():
            centres[number] = (start[kept] - offsets[members][kept]).mean(axis=0)
    reach = np.array([(np.hypot(*offsets[members].T) + radii[members]).max() + _OUTLINE_GAP for members in islands])
    between = np.zeros((len(islands), len(islands)))
    np.add.at(between, tuple(groups[ties.pairs].T), ties.strengths)
    # The few links that are drawn between islands count most, so that they are short.
    np.add.at(between, tuple(groups[backbone].T), 20 * ties.strengths.mean() if len(backbone) else 0)
    return offsets + geometry.pack(centres, reach, between + between.T, rng, tighten=afresh)[groups]


def _island(drawn: sparse.csr_array, old: Floats, radii: Floats, rng: np.random.Generator, afresh: bool) -> Floats:
    size, kept = len(old), ~np.isnan(old[:, 0])
    if not afresh and kept.any():
        return geometry.spread(_beside_neighbours(drawn, old, rng), radii, np.where(kept, 0.1, 1.0))
    if size > _LARGEST_STRESS or drawn.nnz < size:
        shape = geometry.sunflower(radii)
    else:
        steps = csgraph.shortest_path(drawn)
        # Shortening the long distances curls chains up, and widening all makes room where a hub has many leaves.
        steps = np.where(np.isinf(steps), steps[np.isfinite(steps)].max() + 1, steps) ** 0.8
        steps *= max(1.0, 0.5 * np.sqrt(size) / max(steps.mean(), 1e-9))
        shape = geometry.spread(geometry.stress(steps, rng), radii, np.ones(size))
    return geometry.turned_like(shape, old)


def _beside_neighbours(drawn: sparse.csr_array, old: Floats, rng: np.random.Generator) -> Floats:
    """Puts each new node at the freest of a few spots beside those that it is tied to."""
    points = old.copy()
    for node in np.flatnonzero(np.isnan(old[:, 0])):
        placed = points[~np.isnan(points[:, 0])]
        near = points[drawn.indices[drawn.indptr[node] : drawn.indptr[node + 1]]]
        near = near[~np.isnan(near[:, 0])]
        spots = (near if len(near) else placed).mean(axis=0) + _AROUND * rng.uniform(0.5, 1.2, (len(_AROUND), 1))
        points[node] = spots[cdist(spots, placed).min(axis=1).argmax()]
    return points


def _outline(points: Floats, radii: Floats) -> Floats:
    if len(points) > len(_AROUND):
        outer = ConvexHull(points, qhull_options="QJ").vertices
        points, radii = points[outer], radii[outer]
    rim = (points[:, None] + _AROUND * (radii[:, None, None] + _OUTLINE_GAP)).reshape(-1, 2)
    return np.asarray(rim[ConvexHull(rim).vertices])
