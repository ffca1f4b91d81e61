"""A graph's strongest links, and the groups that they form."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from seekers_gui.core.corpus.graph import Floats, Indexes

_CANDIDATES = 12
_FOR_GROUPS = 5
_DRAWN = 2
_PASSES = 8
_LEAST_GROUP = 3


@dataclass(frozen=True, slots=True)
class Ties:
    """Links without direction, each once."""

    pairs: Indexes
    strengths: Floats

    def strongest(self, count: int) -> "Ties":
        """Picks the ties that are among this many strongest of either end."""
        ends = self.pairs.T.ravel()
        order = np.argsort(ends - np.tile(self.strengths, 2) / (2 * self.strengths.max(initial=1)), kind="stable")
        starts = np.searchsorted(ends[order], np.arange(ends.max(initial=0) + 1))
        kept = np.unique(order[np.arange(len(ends)) - starts[ends[order]] < count] % max(len(self.pairs), 1))
        return Ties(self.pairs[kept], self.strengths[kept])

    def matrix(self, size: int) -> sparse.csr_array:
        half = sparse.csr_array((self.strengths, self.pairs.T.astype(np.int32)), shape=(size, size))
        return half + half.T


def ties_of(links: Indexes, size: int) -> Ties:
    """A tie is strong where its ends share neighbours that few others have. A menu's links are thus weak."""
    codes, counts = np.unique(links.min(axis=1) * size + links.max(axis=1), return_counts=True)
    pairs = np.column_stack(np.divmod(codes, size))
    degrees = np.bincount(pairs.ravel(), minlength=size) + 1.0
    likely = Ties(pairs, counts / np.sqrt(degrees[pairs].prod(axis=1))).strongest(_CANDIDATES)
    # A node that keeps only its likely ties still has many, if it is a hub; comparing those would take seconds.
    near = (likely.matrix(size) > 0) + sparse.eye_array(size)
    near = near.multiply(degrees**-0.25).tocsr()
    lengths = np.sqrt(near.multiply(near).sum(axis=1))
    first, second = likely.pairs.T
    shared = near[first].multiply(near[second]).sum(axis=1) / (lengths[first] * lengths[second])
    return Ties(likely.pairs, shared * np.sqrt(likely.strengths))


def backbone_of(ties: Ties, groups: Indexes) -> Indexes:
    """Thins the graph out.

    It keeps each node's strongest ties within its group, and the strongest tree that keeps together what was linked.
    """
    size = len(groups)
    within = groups[ties.pairs[:, 0]] == groups[ties.pairs[:, 1]]
    costs = Ties(ties.pairs, 1 / ties.strengths + ~within / ties.strengths.min(initial=1))
    tree = np.column_stack(csgraph.minimum_spanning_tree(costs.matrix(size)).nonzero())
    strong = Ties(ties.pairs[within], ties.strengths[within]).strongest(_DRAWN).pairs
    codes = np.unique(np.sort(np.concatenate([tree, strong]), axis=1) @ np.array([size, 1]))
    return np.column_stack(np.divmod(codes, size))


def find_groups(ties: Ties, size: int) -> Indexes:
    """Groups the nodes by the Louvain method. Nodes with next to no ties share one group."""
    matrix = ties.strongest(_FOR_GROUPS).matrix(size)
    groups = np.arange(size)
    while matrix.nnz:
        merged = np.unique(_gather(matrix), return_inverse=True)[1]
        if merged.max() + 1 == len(merged):
            break
        groups = merged[groups]
        member = sparse.csr_array((np.ones(len(merged)), (np.arange(len(merged)), merged)))
        matrix = (member.T @ matrix @ member).tocsr()
    return np.where(np.bincount(groups)[groups] < _LEAST_GROUP, size, groups)


def extend_groups(ties: Ties, known: Indexes) -> Indexes:
    """Gives new nodes their groups.

    Each node whose group is -1 joins the one that it is tied to most. The others stay where they are.
    """
    groups, matrix = known.copy(), ties.matrix(len(known))
    while True:
        placed = np.flatnonzero(groups >= 0)
        member = sparse.csr_array((np.ones(len(placed)), (placed, groups[placed])), (len(groups), groups.max() + 1))
        waiting = np.flatnonzero(groups < 0)
        pull = (matrix[waiting] @ member).toarray()
        tied = pull.any(axis=1)
        if not tied.any():
            return np.where(groups < 0, groups.max() + 1, groups)
        groups[waiting[tied]] = pull[tied].argmax(axis=1)


def _gather(matrix: sparse.csr_array) -> list[int]:
    """Moves each node to the neighbouring group that raises modularity most, until few move."""
    starts, others, weights = matrix.indptr.tolist(), matrix.indices.tolist(), matrix.data.tolist()
    degrees = matrix.sum(axis=1).tolist()
    groups, totals, whole = list(range(len(degrees))), list(degrees), sum(degrees)
    for _ in range(_PASSES):
        moves = 0
        for node, degree in enumerate(degrees):
            own = groups[node]
            pull = defaultdict(float, {own: 1e-12})
            for at in range(starts[node], starts[node + 1]):
                if others[at] != node:
                    pull[groups[others[at]]] += weights[at]
            totals[own] -= degree
            groups[node] = best = max((tie - totals[group] * degree / whole, group) for group, tie in pull.items())[1]
            totals[best] += degree
            moves += best != own
        if moves <= len(degrees) // 20:
            break
    return groups
