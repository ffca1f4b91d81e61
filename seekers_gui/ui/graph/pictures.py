"""A scene as an image or as a file. Any thread may make them."""

import re

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator

from seekers_gui.ui.graph.painting import LEGEND_HEIGHT, paint_legend, paint_map
from seekers_gui.ui.graph.scene import Camera, Scene

_PRINT_RATIO = 3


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
