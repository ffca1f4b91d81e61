"""Paints a scene, and makes an image or a file of it. Any thread may do so."""

import re
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QImageWriter, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtSvg import QSvgGenerator

from seekers_gui.core.corpus.graph import Floats, Indexes, Level
from seekers_gui.ui.graph import captions
from seekers_gui.ui.graph.scene import Camera, Scene, facts_of, mixed, title_of

LEGEND_HEIGHT = 30

# Qt keeps Python's other threads waiting for the length of a call.
_LINES_A_CALL = 100
_MOST_SPOKES = 150
_MOST_RINGS = 200
_CARD_WIDTH = 340
_OUTLINED_FROM = 3.0
_PRINT_RATIO = 3


def paint_map(painter: QPainter, scene: Scene, camera: Camera, margin: float = 0) -> None:
    """Paints the graph as the camera sees it, with a margin around it to be panned into."""
    colours, pixels, radii = scene.colours, camera.pixels(scene.points), scene.radii(camera)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _paint_outlines(painter, scene, camera)
    seen, lit = camera.sees(pixels, margin + radii.max()), scene.lit()
    backbone, groups = scene.graph.layout.backbone, scene.graph.layout.groups
    backbone = backbone[seen[backbone].any(axis=1)]
    within = groups[backbone[:, 0]] == groups[backbone[:, 1]]
    strength = min(1.0, 0.45 + camera.scale / 30) * (1 if lit.all() else 0.45)
    _paint_lines(painter, pixels, backbone[~within], QPen(mixed(colours.surface, colours.faint, 0.4 * strength), 1))
    _paint_lines(painter, pixels, backbone[within], QPen(mixed(colours.surface, colours.faint, 0.8 * strength), 1))
    _paint_nodes(painter, scene, pixels, radii, np.flatnonzero(seen & ~lit), faded=True)
    if scene.chosen is not None and scene.matches is None:
        _paint_spokes(painter, scene, pixels, scene.chosen)
    _paint_nodes(painter, scene, pixels, radii, np.flatnonzero(seen & lit), faded=False)
    for place in (scene.matches or ())[:_MOST_RINGS]:
        _paint_ring(painter, pixels[place], radii[place] + 3, QPen(QColor(colours.accent), 1.5))
    if scene.chosen is not None:
        _paint_path(painter, scene, pixels, radii)
    captions.paint(painter, scene, camera)


def paint_hover(painter: QPainter, scene: Scene, camera: Camera, place: int) -> None:
    pixels, radii, node = camera.pixels(scene.points), scene.radii(camera), scene.graph.nodes[place]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _paint_spokes(painter, scene, pixels, place)
    _paint_nodes(painter, scene, pixels, radii, np.array([place]), faded=False)
    _paint_ring(painter, pixels[place], radii[place] + 3, QPen(QColor(scene.colours.accent), 2))
    lines = [
        (title_of(node), captions.font_of(scene, 13, strong=True), scene.colours.text),
        (facts_of(scene.graph, node), captions.font_of(scene, 12), scene.colours.muted),
    ]
    width = min(_CARD_WIDTH, max(QFontMetricsF(font).horizontalAdvance(text) for text, font, _ in lines) + 24)
    x, y = pixels[place] + (-width / 2, -radii[place] - 60)
    card = QRectF(max(6, min(x, camera.width - width - 6)), y if y > 6 else y + 2 * radii[place] + 70, width, 50)
    painter.setPen(QPen(QColor(scene.colours.outline), 1))
    painter.setBrush(QColor(scene.colours.surface))
    painter.drawRoundedRect(card, 7, 7)
    for row, (text, font, ink) in enumerate(lines):
        painter.setFont(font)
        painter.setPen(QColor(ink))
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, width - 22)
        painter.drawText(card.topLeft() + QPointF(12, 21 + 18 * row), shown)


def paint_legend(painter: QPainter, scene: Scene, area: QRectF) -> None:
    colours, nodes = scene.colours, scene.graph.nodes
    ramp = [(scene.shade(score), 4.5) for score in (0.0, 0.75, 1.0)]
    grey = scene.grey
    entries = [("Share that is relevant" if scene.graph.level == Level.SITES else "Relevant, by score", ramp)]
    if any(not node.relevant and node.label is None for node in nodes):
        entries.append(("Off topic", [(grey, 4.5)]))
    if any(node.label is False for node in nodes):
        entries.append(("Labelled irrelevant", [(QColor(colours.against), 4.5)]))
    entries += [("PageRank", [(grey, 2.0), (grey, 6.0)]), ("Seed", [])]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font := captions.font_of(scene, 12))
    x, y = area.left() + 14, area.center().y()
    for text, dots in entries:
        for ink, radius in dots:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawEllipse(QPointF(x + radius, y), radius, radius)
            x += 2 * radius + 2
        if not dots:
            _paint_ring(painter, np.array([x + 5, y]), 5, QPen(QColor(colours.text), 1.2))
            x += 12
        painter.setPen(QColor(colours.muted))
        painter.drawText(QPointF(x + 4, y + 4), text)
        x += QFontMetricsF(font).horizontalAdvance(text) + 22


def _paint_outlines(painter: QPainter, scene: Scene, camera: Camera) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(mixed(scene.colours.surface, scene.colours.faint, 0.13))
    for corners in map(camera.pixels, scene.graph.layout.outlines):
        middles = (corners + np.roll(corners, -1, axis=0)) / 2
        outline = QPainterPath(QPointF(*middles[-1]))
        for curve in np.hstack([corners, middles]).tolist():
            outline.quadTo(*curve)
        painter.drawPath(outline)


def _paint_lines(painter: QPainter, pixels: Floats, pairs: Indexes, pen: QPen) -> None:
    painter.setPen(pen)
    ends = pixels[pairs].reshape(-1, 4)
    for start in range(0, len(ends), _LINES_A_CALL):
        painter.drawLines([QLineF(*line) for line in ends[start : start + _LINES_A_CALL].tolist()])


def _paint_spokes(painter: QPainter, scene: Scene, pixels: Floats, place: int) -> None:
    """Paints a node's own links, including those outside the backbone."""
    others = scene.graph.neighbours(place)
    others = others[np.argsort(-scene.graph.ranks[others])[:_MOST_SPOKES]]
    ink = QColor(scene.colours.accent)
    ink.setAlphaF(max(0.16, 0.5 - len(others) / 150))
    _paint_lines(painter, pixels, np.column_stack([np.full(len(others), place), others]), QPen(ink, 1))


def _paint_nodes(painter: QPainter, scene: Scene, pixels: Floats, radii: Floats, places: Indexes, faded: bool) -> None:
    rim, none = QPen(QColor(scene.colours.surface), 1), QPen(Qt.PenStyle.NoPen)
    seed = QPen(mixed(scene.colours.surface, scene.colours.text, 0.25 if faded else 1), 1.2)
    inks: dict[tuple[bool, bool | None, float], QColor] = {}
    for place, (x, y), radius in zip(places.tolist(), pixels[places].tolist(), radii[places].tolist(), strict=True):
        node = scene.graph.nodes[place]
        if (kind := (node.relevant, node.label, round(node.score, 2))) not in inks:
            inks[kind] = mixed(scene.colours.surface, scene.ink(node), 0.34 if faded else 1)
        painter.setPen(rim if radius > _OUTLINED_FROM else none)
        painter.setBrush(inks[kind])
        painter.drawEllipse(QPointF(x, y), radius, radius)
        if node.is_seed:
            _paint_ring(painter, pixels[place], radius + 1.5, seed)


def _paint_path(painter: QPainter, scene: Scene, pixels: Floats, radii: Floats) -> None:
    path, ink = scene.path, QColor(scene.colours.text)
    for source, target in pairwise(path):
        line = QLineF(*pixels[source], *pixels[target])
        length = line.length()
        painter.setPen(QPen(ink, 2))
        if length > radii[source] + radii[target] + 12:
            step, tip = (line.p2() - line.p1()) / length, line.pointAt(1 - (radii[target] + 4) / length)
            side = QPointF(-step.y(), step.x()) * 4.5
            painter.drawLine(line.p1() + step * (radii[source] + 2), tip - step * 6)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon(QPolygonF([tip, tip - step * 9 + side, tip - step * 9 - side]))
        else:
            painter.drawLine(line)
    _paint_nodes(painter, scene, pixels, radii, np.array(path), faded=False)
    _paint_ring(painter, pixels[path[-1]], radii[path[-1]] + 3, QPen(ink, 2.5))


def _paint_ring(painter: QPainter, centre: Floats, radius: float, pen: QPen) -> None:
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*centre), radius, radius)


def screen_image(scene: Scene, camera: Camera, margin: int, ratio: float) -> QImage:
    image = _blank(scene, camera.width + 2 * margin, camera.height + 2 * margin, ratio)
    with QPainter(image) as painter:
        painter.translate(margin, margin)
        paint_map(painter, scene, camera, margin)
    return image


def png(scene: Scene, camera: Camera) -> bytes:
    image, file = _blank(scene, camera.width, camera.height + LEGEND_HEIGHT, _PRINT_RATIO), QBuffer()
    with QPainter(image) as painter:
        _paint_sheet(painter, scene, camera)
    QImageWriter(file, b"png").write(image)
    return bytes(file.data().data())


def svg(scene: Scene, camera: Camera) -> bytes:
    sheet, file = QSvgGenerator(), QBuffer()
    sheet.setOutputDevice(file)
    sheet.setSize(QSize(round(camera.width), round(camera.height) + LEGEND_HEIGHT))
    sheet.setViewBox(QRectF(0, 0, camera.width, camera.height + LEGEND_HEIGHT))
    sheet.setTitle("The graph of a crawl")
    sheet.setDescription("Colour shows relevance, and size shows PageRank.")
    with QPainter(sheet) as painter:
        _paint_sheet(painter, scene, camera)
    # Where the window's font is not installed, a viewer would fall back to one with serifs.
    return re.sub(rb'(font-family="[^"]*)"', rb'\1, sans-serif"', bytes(file.data().data()))


def _blank(scene: Scene, width: float, height: float, ratio: float) -> QImage:
    image = QImage(round(width * ratio), round(height * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(scene.colours.surface))
    return image


def _paint_sheet(painter: QPainter, scene: Scene, camera: Camera) -> None:
    paper, foot = QColor(scene.colours.surface), QRectF(0, camera.height, camera.width, LEGEND_HEIGHT)
    painter.fillRect(QRectF(0, 0, camera.width, foot.bottom()), paper)
    paint_map(painter, scene, camera)
    painter.fillRect(foot, paper)
    paint_legend(painter, scene, foot)
