"""Pans and zooms a picture of the graph, while a sharp one is painted off the GUI thread."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem, QWidget

from seekers_gui.ui.graph import painting
from seekers_gui.ui.graph.scene import CLOSEST, Camera, Scene
from seekers_gui.ui.jobs import Jobs, Reader
from seekers_gui.ui.widgets.basics import column

_MARGIN = 200
_PAUSE_MILLISECONDS = 70
_SMALLEST_SPAN, _LARGEST_SPAN = 3, 5000


class Stage(QWidget):
    """The widget that pans and zooms the last picture of the graph, while a sharp one is painted in the background."""

    moved = Signal()
    """The user has panned or zoomed."""
    painted = Signal(object)
    """A new picture is on the screen. It carries the scene that was shown until now."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.shown: Scene | None = None
        """The scene of the picture that is on the screen."""
        self._scene: Scene | None = None
        self._stale = False
        self._painter = Reader(jobs, self)
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._box.setLimits(minYRange=_SMALLEST_SPAN, maxYRange=_LARGEST_SPAN)
        self._picture = QGraphicsPixmapItem()
        self._picture.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self._box.addItem(self._picture, ignoreBounds=True)
        self._view = pg.GraphicsView(background=None)
        self._view.setCentralItem(self._box)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.surface: QWidget = self._view.viewport()
        """The widget that gets the mouse's events."""
        self.setLayout(column(self._view))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._paint)
        self._box.sigRangeChangedManually.connect(self.moved)
        self._box.sigRangeChanged.connect(self._follow)

    @property
    def camera(self) -> Camera:
        area, width, height = self._box.viewRect(), max(self.width(), 1), max(self.height(), 1)
        scale = min(width / area.width(), height / area.height())
        left, top = width / 2 - scale * area.center().x(), height / 2 - scale * area.center().y()
        return Camera(scale, left, top, width, height)

    @property
    def is_sharp(self) -> bool:
        return not (self._stale or self._painter.busy)

    def present(self, scene: Scene) -> None:
        self._scene, self._stale = scene, True
        self._view.setBackground(scene.colours.surface)
        self._paint()

    def frame(self, area: QRectF) -> None:
        least = QRectF(0, 0, max(area.width(), self.width() / CLOSEST), max(area.height(), self.height() / CLOSEST))
        least.moveCenter(area.center())
        self._box.setRange(least, padding=0)

    def zoom(self, factor: float) -> None:
        self._box.scaleBy((1 / factor, 1 / factor))
        self.moved.emit()

    def pan(self, pixels: QPointF) -> None:
        self._box.translateBy(pixels / self.camera.scale)
        self.moved.emit()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._follow()

    def _follow(self, *_: object) -> None:
        self._stale = True
        self._pause.start()
        covered = self._picture.mapRectToParent(self._picture.boundingRect())
        if not covered.contains(self._box.viewRect()):
            QTimer.singleShot(0, self, self._paint)

    def _paint(self) -> None:
        if self._scene and self._stale and not self._painter.busy:
            scene, camera, ratio = self._scene, self.camera, self.devicePixelRatioF()
            self._stale = False
            self._painter.ask(
                lambda: painting.screen_image(scene, camera, _MARGIN, ratio),
                lambda image: self._show_image(image, scene, camera),
            )

    def _show_image(self, image: QImage, scene: Scene, camera: Camera) -> None:
        self._picture.setPixmap(QPixmap.fromImage(image))
        to_map = QTransform.fromScale(1 / camera.scale, 1 / camera.scale)
        self._picture.setTransform(to_map.translate(-camera.left - _MARGIN, -camera.top - _MARGIN))
        before, self.shown = self.shown, scene
        self.painted.emit(before)
        if scene is not self._scene or not self._pause.isActive():
            self._paint()
