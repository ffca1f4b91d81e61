"""Placing points and discs in the plane."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from seekers_gui.core.corpus.graph import Floats

_STRESS_ROUNDS = 30
_SPREAD_ROUNDS = 12
_ANCHORS = 40
_NODE_GAP = 0.3
_ISLAND_GAP = 0.1
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_SPOTS = np.column_stack([np.cos(_TURN := np.linspace(0, 2 * np.pi, 24, endpoint=False)), np.sin(_TURN)])
# Screens are wider than they are high.
_WIDE = np.array([1, 1.5])


def stress(wanted: Floats, rng: np.random.Generator) -> Floats:
    """Points about as far apart as wanted, the near ones most exactly: classical scaling, then majorization."""
    squares = wanted**2
    inner = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
    axes = rng.normal(size=(len(wanted), 2))
    for _ in range(10):
        axes = np.linalg.qr(inner @ axes)[0]
    points = axes * np.sqrt(np.abs((axes * (inner @ axes)).sum(axis=0)) / 2) + rng.normal(0, 0.1, axes.shape)
    pushes = np.divide(1, wanted, out=np.zeros_like(wanted), where=wanted > 0)
    weights = pushes**2
    totals = weights.sum(axis=1, keepdims=True)
    for _ in range(_STRESS_ROUNDS):
        apart = pushes / (cdist(points, points) + 1e-9)
        points = ((weights - apart) @ points + apart.sum(axis=1, keepdims=True) * points) / totals
    return np.asarray(points)


def sunflower(radii: Floats) -> Floats:
    """An even disc, with the largest in the middle."""
    order = np.argsort(-radii, kind="stable")
    out = np.sqrt(np.cumsum(np.concatenate([[0], (2 * radii[order[:-1]] + 2 * _NODE_GAP) ** 2])) / 2.4)
    angles = np.arange(len(radii)) * _GOLDEN_ANGLE
    return np.asarray(out[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))[np.argsort(order)]


def spread(points: Floats, radii: Floats, mobility: Floats) -> Floats:
    """Pushes apart the discs that are too close."""
    points = points.copy()
    for _ in range(_SPREAD_ROUNDS):
        first, second = KDTree(points).query_pairs(2 * radii.max() + _NODE_GAP, output_type="ndarray").T
        apart = points[first] - points[second] + 1e-6
        lengths = np.hypot(*apart.T)
        lack = np.maximum(radii[first] + radii[second] + _NODE_GAP - lengths, 0)
        if lack.max(initial=0) < _NODE_GAP / 3:
            break
        push = apart * (lack / lengths / np.maximum(mobility[first] + mobility[second], 1))[:, None]
        np.add.at(points, first, push * mobility[first, None])
        np.add.at(points, second, -push * mobility[second, None])
    return points


def turned_like(shape: Floats, old: Floats) -> Floats:
    """Turned and mirrored to lie most as it did. `old` is NaN for new points."""
    kept = ~np.isnan(old[:, 0])
    if kept.sum() < 2:
        return shape
    left, _, right = np.linalg.svd((shape[kept] - shape[kept].mean(axis=0)).T @ (old[kept] - old[kept].mean(axis=0)))
    return np.asarray(shape @ left @ right)


def pack(old: Floats, reach: Floats, ties: Floats, rng: np.random.Generator, *, tighten: bool) -> Floats:
    """Centres for discs that do not overlap, near their old places or else near those that they are tied to."""
    known = ~np.isnan(old[:, 0])
    reach = reach + _ISLAND_GAP
    if known.all() and not tighten:
        return _parted(old + rng.normal(0, 1e-6, old.shape), reach)
    centres = old.copy()
    placed = [] if tighten else np.flatnonzero(known).tolist()
    middle = old[known].mean(axis=0) if known.any() else np.zeros(2)
    bonds = ties[:, placed].sum(axis=1)
    while len(placed) < len(old):
        urgency = reach * (1 + np.sqrt(bonds))
        urgency[placed] = -1
        disc = int(urgency.argmax())
        if placed:
            spots = _free_spots(centres[placed], reach[placed] + reach[disc], ties[disc, placed])
            cost = cdist(spots, centres[placed]) @ ties[disc, placed] / (bonds[disc] + 1e-9)
            cost += 1.1 * np.hypot(*((spots - middle) * _WIDE).T)
            if known[disc]:
                cost += 2 * np.hypot(*(spots - old[disc]).T)
            centres[disc] = spots[cost.argmin()]
        elif not known[disc]:
            centres[disc] = middle
        placed.append(disc)
        bonds += ties[disc]
    return _parted(centres, reach)


def _free_spots(centres: Floats, clearances: Floats, ties: Floats) -> Floats:
    """Finds places for a new disc.

    They are where it would overlap none, and touch a recent one, a tied one, or the rightmost, which always has room.
    """
    recent, tied = np.arange(len(centres))[-_ANCHORS:], np.argsort(ties)[-_ANCHORS // 4 :]
    anchors = np.unique([*recent, *tied, (centres[:, 0] + clearances).argmax()])
    spots = (centres[anchors, None] + _SPOTS * clearances[anchors, None, None]).reshape(-1, 2)
    return np.asarray(spots[(cdist(spots, centres) >= clearances - 1e-6).all(axis=1)])


def _parted(centres: Floats, reach: Floats) -> Floats:
    """The smaller disc gives way more."""
    least = reach + reach[:, None]
    np.fill_diagonal(least, 0)
    share = reach**2 / (reach**2 + reach[:, None] ** 2)
    for _ in range(200):
        lengths = cdist(centres, centres)
        lack = np.maximum(least - lengths, 0)
        if lack.max() < _ISLAND_GAP:
            break
        push = share * lack / (lengths + 1e-9)
        centres = centres + push.sum(axis=1, keepdims=True) * centres - push @ centres
    return centres
