"""Names beside the nodes that matter, as many as fit without covering each other."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from seekers_gui.core.corpus.graph import Floats
from seekers_gui.ui.graph.scene import Camera, Scene, title_of

_WIDTH, _LINE = 124, 13
_AIR = np.array([-7, -4, 7, 4])
_INK = 0.075
"""The share of the picture that captions may cover."""
_PIXELS_A_LEADER = 36_000
_RIVALS = 4
_TRIES = 120
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])
_PARTS = re.compile(r" [|–—·»:-]{1,2} ")


@dataclass(frozen=True, slots=True)
class Caption:
    """A node's name, and the box that it takes in the picture."""

    place: int
    lines: list[str]
    box: QRectF
    strong: bool


def font_of(scene: Scene, size: int, *, strong: bool = False) -> QFont:
    font = QFont(scene.font)
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    return font


def paint(painter: QPainter, scene: Scene, camera: Camera) -> None:
    """Paints the captions.

    They are arranged for where the nodes will be, and glide there with them, so that they do not flicker.
    """
    pixels, ends = camera.pixels(scene.points), camera.pixels(scene.graph.layout.points)
    backing = QColor(scene.colours.surface)
    backing.setAlphaF(0.8)
    for caption in arrange(scene, camera):
        box = caption.box.translated(*(pixels[caption.place] - ends[caption.place]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 4, 4)
        painter.setFont(_font(scene, caption.strong))
        painter.setPen(QColor(scene.colours.text if caption.strong else scene.colours.muted))
        for row, line in enumerate(caption.lines):
            spare = box.width() - 6 - QFontMetricsF(painter.font()).horizontalAdvance(line)
            indent = min(max(pixels[caption.place, 0] - box.left(), 0) / box.width(), 1) * spare
            painter.drawText(box.topLeft() + QPointF(3 + indent, 12 + _LINE * row), line)


def arrange(scene: Scene, camera: Camera) -> list[Caption]:
    """Chooses the nodes that get a caption, and places each caption.

    The chosen node's path comes first, or else one node of each large group. Others follow by rank.
    """
    pixels, radii = camera.pixels(scene.graph.layout.points), scene.radii(camera)
    shown, groups = camera.sees(pixels) & scene.lit(), scene.graph.layout.groups
    ranked = np.argsort(-_weights(scene) * shown, kind="stable")[: shown.sum()]
    path = [place for place in reversed(scene.path) if shown[place]]
    sizes = np.bincount(groups[ranked])
    leaders = 0 if path else round(camera.width * camera.height / _PIXELS_A_LEADER)
    largest = np.argsort(-sizes, kind="stable")[:leaders]
    rivals = [ranked[groups[ranked] == group][:_RIVALS].tolist() for group in largest]
    others = ranked[:_TRIES].tolist()
    sheet = _Sheet(scene, camera, pixels, radii, shown, list({*path, *others, *chain(*rivals)}))
    for place in path:
        sheet.add(place, strong=True, cover=np.inf)
    for places in rivals:
        for cover, place in product((0.7, 4, 20), places):
            if sheet.add(place, strong=True, cover=cover):
                break
    for place in others:
        sheet.add(place, strong=False, cover=0.3)
    return list(sheet.captions.values())


class _Sheet:
    """The captions that have been placed so far, and the room that is left."""

    def __init__(
        self, scene: Scene, camera: Camera, pixels: Floats, radii: Floats, shown: NDArray[np.bool_], places: list[int]
    ) -> None:
        self.captions: dict[int, Caption] = {}
        self._camera, self._pixels, self._radii = camera, pixels, radii
        self._titles = dict(zip(places, _shortened([title_of(scene.graph.nodes[at]) for at in places]), strict=True))
        self._metrics = {strong: QFontMetricsF(_font(scene, strong)) for strong in (False, True)}
        self._shown = np.flatnonzero(shown)
        self._discs = np.hstack([pixels - radii[:, None] - 1, pixels + radii[:, None] + 1])[shown]
        self._chosen = self._shown == scene.chosen
        self._taken = np.zeros((0, 4))
        self._ink = _INK * camera.width * camera.height

    def add(self, place: int, *, strong: bool, cover: float) -> bool:
        """Puts a caption on the side of its node where it hides least, and tells whether there was room.

        It may hide up to `cover` times its own node's area, but never the chosen node.
        """
        if place in self.captions or self._ink < 0:
            return False
        lines, radius = _wrapped(self._titles[place], self._metrics[strong]), self._radii[place]
        size = np.array([max(map(self._metrics[strong].horizontalAdvance, lines)) + 6, _LINE * len(lines) + 3])
        boxes = _sides(self._pixels[place], radius + 2, size)
        inside = self._camera.sees(boxes[:, :2]) & self._camera.sees(boxes[:, 2:])
        free = inside & ~_overlaps(boxes + _AIR, self._taken).any(axis=1)
        others = self._shown != place
        free &= ~_overlaps(boxes, self._discs[self._chosen & others]).any(axis=1)
        masses = self._radii[self._shown] ** 2 * others
        hidden = np.where(free, _overlaps(boxes, self._discs) @ masses, np.inf)
        if hidden.min() >= cover * max(radius, 4) ** 2:
            return False
        box = boxes[hidden.argmin()]
        self.captions[place] = Caption(place, lines, QRectF(*box[:2], *size), strong)
        self._taken = np.vstack([self._taken, box])
        self._ink -= size.prod()
        return True


def _font(scene: Scene, strong: bool) -> QFont:
    return font_of(scene, 12 if strong else 11, strong=strong)


def _weights(scene: Scene) -> Floats:
    scores = np.array([node.score * node.relevant for node in scene.graph.nodes])
    return np.asarray(scene.graph.ranks * (0.5 + scores))


def _shortened(titles: Sequence[str]) -> list[str]:
    """Returns the titles without the parts that several share, such as a site's name."""
    parted = [_PARTS.split(title) for title in titles]
    uses = Counter(part for parts in parted for part in set(parts))
    return [" – ".join([part for part in parts if uses[part] < 2] or parts[:1]) for parts in parted]


def _wrapped(title: str, metrics: QFontMetricsF) -> list[str]:
    """Breaks a title into one line or two, and cuts off the rest."""
    fitting = metrics.elidedText(title, Qt.TextElideMode.ElideRight, _WIDTH)
    first = title[: len(fitting)].rpartition(" ")[0]
    if fitting == title or not first:
        return [fitting]
    return [first, metrics.elidedText(title[len(first) + 1 :], Qt.TextElideMode.ElideRight, _WIDTH)]


def _sides(centre: Floats, radius: float, size: Floats) -> Floats:
    """Returns the left, top, right and bottom edges of a box on each side of a node."""
    corners = centre + radius * _SIDES / np.hypot(*_SIDES.T)[:, None] + (_SIDES - 1) * size / 2
    return np.hstack([corners, corners + size])


def _overlaps(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    left, top, right, bottom = boxes.T[:, :, None]
    return np.asarray((left < others[:, 2]) & (right > others[:, 0]) & (top < others[:, 3]) & (bottom > others[:, 1]))
