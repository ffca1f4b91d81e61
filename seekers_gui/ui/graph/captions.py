"""Names beside the nodes that matter, as many as fit without covering each other."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from seekers_gui.core.graph import Floats, Indexes
from seekers_gui.ui.graph.scene import Camera, Scene, title_of

_WIDTH, _LINE = 124, 13
_AIR = np.array([-7, -4, 7, 4])
_INK = 0.075
"""The share of the picture that captions may cover."""
_PIXELS_A_LEADER = 36_000
_TRIES = 150
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_PARTS = re.compile(r" [|–—·»:-]{1,2} ")


@dataclass(frozen=True, slots=True)
class Caption:
    place: int
    lines: list[str]
    box: QRectF
    strong: bool


def font_of(scene: Scene, size: int, *, strong: bool = False) -> QFont:
    font = QFont(scene.font)
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    return font


def paint(painter: QPainter, scene: Scene, camera: Camera, pixels: Floats, radii: Floats) -> None:
    backing = QColor(scene.colours.surface)
    backing.setAlphaF(0.8)
    for caption in arrange(scene, camera, pixels, radii):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(caption.box, 4, 4)
        painter.setFont(_font(scene, caption.strong))
        painter.setPen(QColor(scene.colours.text if caption.strong else scene.colours.muted))
        for row, line in enumerate(caption.lines):
            spare = caption.box.width() - 6 - QFontMetricsF(painter.font()).horizontalAdvance(line)
            indent = min(max(pixels[caption.place, 0] - caption.box.left(), 0) / caption.box.width(), 1) * spare
            painter.drawText(caption.box.topLeft() + QPointF(3 + indent, 12 + _LINE * row), line)


def arrange(scene: Scene, camera: Camera, pixels: Floats, radii: Floats) -> list[Caption]:
    """Each takes the side of its node where it hides least. Only those of the chosen path may hide much."""
    shown, room = camera.sees(pixels) & scene.lit(), camera.width * camera.height
    weights = _weights(scene) * shown
    ranked = np.argsort(-weights, kind="stable")[: shown.sum()]
    path = [place for place in reversed(scene.path) if shown[place]]
    leading = path or _leaders(scene.graph.layout.groups, ranked)[: round(room / _PIXELS_A_LEADER)]
    wanted = list(dict.fromkeys(leading + ranked[:_TRIES].tolist()))
    titles = _shortened([title_of(scene.graph.nodes[place]) for place in wanted])
    discs, masses = np.hstack([pixels - radii[:, None], pixels + radii[:, None]])[shown], radii[shown] ** 2
    metrics = {strong: QFontMetricsF(_font(scene, strong)) for strong in (False, True)}
    taken, captions = np.zeros((0, 4)), list[Caption]()
    for place, title in zip(wanted, titles, strict=True):
        strong = place in leading
        lines = _wrapped(title, metrics[strong])
        size = max(map(metrics[strong].horizontalAdvance, lines)) + 6, _LINE * len(lines) + 3
        boxes = _sides(pixels[place], radii[place] + 3, np.array(size))
        free = camera.sees(boxes[:, :2]) & camera.sees(boxes[:, 2:]) & ~_overlaps(boxes + _AIR, taken).any(axis=1)
        hidden = np.where(free, _overlaps(boxes, discs) @ masses, np.inf)
        if hidden.min() < (np.inf if place in path else (4 if strong else 0.5) * max(radii[place], 3) ** 2):
            box = boxes[hidden.argmin()]
            captions.append(Caption(place, lines, QRectF(*box[:2], *size), strong))
            taken = np.vstack([taken, box])
            if (taken[:, 2:] - taken[:, :2]).prod(axis=1).sum() > _INK * room:
                break
    return captions


def _font(scene: Scene, strong: bool) -> QFont:
    return font_of(scene, 12 if strong else 11, strong=strong)


def _weights(scene: Scene) -> Floats:
    return scene.graph.ranks * np.array([0.5 + node.score if node.relevant else 0.5 for node in scene.graph.nodes])


def _leaders(groups: Indexes, ranked: Indexes) -> list[int]:
    """The first of each group, the largest group's first."""
    _, firsts, sizes = np.unique(groups[ranked], return_index=True, return_counts=True)
    return list(ranked[firsts][np.argsort(-sizes, kind="stable")].tolist())


def _shortened(titles: Sequence[str]) -> list[str]:
    """Without the parts that several share, which is mostly a site's name."""
    parted = [_PARTS.split(title) for title in titles]
    uses = Counter(part for parts in parted for part in set(parts))
    return [" – ".join([part for part in parts if uses[part] < 2] or parts[:1]) for parts in parted]


def _wrapped(title: str, metrics: QFontMetricsF) -> list[str]:
    """One line or two."""
    fitting = metrics.elidedText(title, Qt.TextElideMode.ElideRight, _WIDTH)
    first = title[: len(fitting)].rpartition(" ")[0]
    if fitting == title or not first:
        return [fitting]
    return [first, metrics.elidedText(title[len(first) + 1 :], Qt.TextElideMode.ElideRight, _WIDTH)]


def _sides(centre: Floats, radius: float, size: Floats) -> Floats:
    """Left, top, right and bottom, for a box on each side of a node."""
    corners = centre + radius * _SIDES / np.hypot(*_SIDES.T)[:, None] + (_SIDES - 1) * size / 2
    return np.hstack([corners, corners + size])


def _overlaps(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    left, top, right, bottom = boxes.T[:, :, None]
    return np.asarray((left < others[:, 2]) & (right > others[:, 0]) & (top < others[:, 3]) & (bottom > others[:, 1]))
