"""All that one picture of the graph shows. It is never changed, so any thread may paint it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFont

from seekers_gui.core.corpus.graph import Floats, Graph, Level, Node
from seekers_gui.core.wording import counted
from seekers_gui.ui import words
from seekers_gui.ui.theme import Colours

CLOSEST = 64.0
"""Pixels for the length of a link, in a picture that is fitted to a few nodes."""

_PIXELS = (1.3, 20.0)
_SHADES = 8


@dataclass(frozen=True, slots=True)
class Camera:
    """The part of the map that a picture shows, and the way from the map's units to pixels."""

    scale: float
    left: float
    top: float
    """Where the map's origin is, in pixels."""
    width: float
    height: float

    def pixels(self, points: Floats) -> Floats:
        return points * self.scale + (self.left, self.top)

    def sees(self, pixels: Floats, margin: float = 0) -> NDArray[np.bool_]:
        inside = (pixels >= -margin) & (pixels <= (self.width + margin, self.height + margin))
        return np.asarray(inside.all(axis=1))


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """All that one picture shows: the graph, where its nodes are, and which of them stand out."""

    graph: Graph
    points: Floats
    """Where the nodes are: at the layout's points, or on their way there."""
    colours: Colours
    font: QFont
    chosen: int | None = None
    matches: tuple[int, ...] | None = None
    """The places of the nodes that a search has found, or None while nothing is searched for."""

    @property
    def path(self) -> list[int]:
        return [] if self.chosen is None else self.graph.path_to(self.chosen)

    @property
    def grey(self) -> QColor:
        return mixed(self.colours.outline, self.colours.faint, 0.6)

    def lit(self) -> NDArray[np.bool_]:
        """Tells for each node whether it is in full colour. The others are faded."""
        lit = np.full(len(self.points), self.chosen is None and self.matches is None)
        if self.matches is not None:
            lit[list(self.matches)] = True
        elif self.chosen is not None:
            lit[self.graph.neighbours(self.chosen)] = True
        lit[self.path] = True
        return lit

    def radii(self, camera: Camera) -> Floats:
        """Returns the nodes' radii in pixels.

        They grow more slowly than the zoom, which makes room between the nodes.
        """
        scale = min(camera.scale, (camera.scale * 24) ** 0.5)
        return np.clip(self.graph.layout.radii * scale, *_PIXELS)

    def ink(self, node: Node) -> QColor:
        if not node.relevant:
            return QColor(self.colours.against) if node.label is False else self.grey
        return self.shade(1.0 if node.label else node.score)

    def shade(self, score: float) -> QColor:
        depth = score if self.graph.level == Level.SITES else max(2 * score - 1, 0)
        return mixed(self.colours.surface, self.colours.accent, 0.5 + 0.5 * round(depth * _SHADES) / _SHADES)


def extent(points: Floats) -> QRectF:
    """Returns the rectangle around the points, with room for the outlines and the captions."""
    low, high = points.min(axis=0), points.max(axis=0)
    border = 1.3 + 0.03 * (high - low).max()
    return QRectF(*(low - border), *(high - low + 2 * border))


def mixed(base: str | QColor, other: str | QColor, share: float) -> QColor:
    first, second = QColor(base), QColor(other)
    channels = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    return QColor(*(round(start + share * (end - start)) for start, end in channels))


def title_of(node: Node) -> str:
    return "".join(filter(str.isprintable, " ".join((node.title or words.address(node.url)).split())))


def facts_of(graph: Graph, node: Node) -> str:
    if graph.level == Level.SITES:
        return f"{counted(node.pages, 'page')} in the corpus, {node.score:.0%} of those fetched"
    labelled = {True: "Labelled relevant", False: "Labelled irrelevant", None: f"Score {node.score:.2f}"}
    return f"{labelled[node.label]}  ·  {words.address(node.url)}"
