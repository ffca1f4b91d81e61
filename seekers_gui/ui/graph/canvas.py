"""The map as the user handles it, with the mouse or the keyboard."""

import time
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from seekers_gui.core.corpus.graph import Floats, Graph, Node
from seekers_gui.ui.graph.painting import LEGEND_HEIGHT, paint_hover, paint_legend
from seekers_gui.ui.graph.scene import Scene, extent, facts_of, title_of
from seekers_gui.ui.graph.stage import Stage
from seekers_gui.ui.jobs import Jobs
from seekers_gui.ui.theme import colour, theme

ZOOM_STEP = 1.5

_GLIDE_SECONDS = 0.45
_MOST_GLIDING = 1500
_PAN_PIXELS = 80
_GRIP_PIXELS = 5
_EDGE_PIXELS = 30
_INSET = 4
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: ZOOM_STEP, Qt.Key.Key_Equal: ZOOM_STEP, Qt.Key.Key_Minus: 1 / ZOOM_STEP}
_HELP = "Arrow keys go from node to node, and pan with Shift. Plus and minus zoom, and 0 shows all."


class _Overlay(QWidget):
    """A layer above the map, with the legend, the focus ring and the card of the node under the mouse."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas, stage = self._canvas, self._canvas.stage
        with QPainter(self) as painter:
            if canvas.keyboard_focus:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(colour("accent"), 1))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 9, 9)
            painter.translate(stage.pos())
            if stage.shown and event.rect().bottom() > stage.geometry().bottom():
                paint_legend(painter, stage.shown, QRectF(0, stage.height(), stage.width(), LEGEND_HEIGHT))
            if stage.shown and canvas.hovered is not None:
                painter.setClipRect(stage.rect())
                paint_hover(painter, stage.shown, stage.camera, canvas.hovered)


class Canvas(QWidget):
    """The widget that shows the map, and lets the user choose nodes with the mouse or the keyboard."""

    chose = Signal()
    opened = Signal()
    """The user has opened the chosen node, by a double click or Enter."""
    opened_island = Signal(int)
    """The user has double-clicked between an island's nodes. It carries the place of one of them."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.graph: Graph | None = None
        self.hovered: int | None = None
        """The place, in the scene that is shown, of the node under the mouse."""
        self.keyboard_focus = False
        self.stage = Stage(jobs)
        self.stage.setParent(self)
        self._overlay = _Overlay(self)
        self._chosen: int | str | None = None
        self._matches: tuple[int, ...] | None = None
        self._glide: tuple[Floats, float] | None = None
        """From where the nodes glide, and since when."""
        self._following = True
        self._pressed_at = QPointF()
        self.setMinimumSize(360, 240)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Graph")
        self.setAccessibleDescription(_HELP)
        self.stage.surface.installEventFilter(self)
        self.stage.moved.connect(self._let_go)
        self.stage.painted.connect(self._go_on)
        theme().changed.connect(self._present)

    @property
    def chosen(self) -> Node | None:
        return self.graph.nodes[self._place] if self.graph and self._place is not None else None

    @property
    def is_still(self) -> bool:
        return self._glide is None and self.stage.is_sharp

    def show_graph(self, graph: Graph, matches: Sequence[int] | None) -> None:
        before, shown, self.graph = self.graph, self.stage.shown, graph
        self._matches = None if matches is None else tuple(matches)
        if not before or (before.level, before.site) != (graph.level, graph.site):
            self._following, self._glide = True, None
        elif before.layout is not graph.layout:
            self._glide = None
            if shown and len(graph.nodes) <= _MOST_GLIDING:
                self._glide = _starts(graph, shown), time.monotonic()
        if self._chosen is not None and self._place is None:
            self.choose(None)
        self._present()

    def choose(self, key: int | str | None) -> None:
        """Chooses the node with this key, or none, and brings it into view."""
        self._chosen, camera = key, self.stage.camera
        if self.graph and self._place is not None:
            pixels = camera.pixels(self.graph.layout.points[[self._place]])
            if not camera.sees(pixels, 0 if self._following else -_EDGE_PIXELS)[0]:
                self.stage.pan(QPointF(pixels[0, 0] - camera.width / 2, pixels[0, 1] - camera.height / 2))
        node = self.chosen
        if self.graph and node:
            self.setAccessibleDescription(f"{title_of(node)}. {facts_of(self.graph, node)}")
        else:
            self.setAccessibleDescription(_HELP)
        self._present()
        self.chose.emit()

    def fit(self) -> None:
        """Shows the whole graph, and keeps it all in view until the user moves the map."""
        self._following = True
        self._present()

    def scene(self) -> Scene | None:
        if not (self.graph and self.graph.nodes):
            return None
        points = self.graph.layout.points
        if self._glide and (share := (time.monotonic() - self._glide[1]) / _GLIDE_SECONDS) < 1:
            points = self._glide[0] + (points - self._glide[0]) * share * share * (3 - 2 * share)
        else:
            self._glide = None
        return Scene(self.graph, points, theme().colours, self.font(), self._place, self._matches)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.stage.pan(QPointF(*_ARROWS[key]) * _PAN_PIXELS)
        elif key in _ARROWS:
            self._step(_ARROWS[key])
        elif key in _ZOOMS:
            self.stage.zoom(_ZOOMS[key])
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.chosen:
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.keyboard_focus = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.update()

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self.keyboard_focus = False
        self.update()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.stage.setGeometry(self.rect().adjusted(_INSET, _INSET, -_INSET, -LEGEND_HEIGHT - _INSET))
        self._overlay.setGeometry(self.rect())
        self._present()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif isinstance(event, QMouseEvent):
            self._use_mouse(event)
        return False

    @property
    def _place(self) -> int | None:
        return self.graph.places.get(self._chosen) if self.graph and self._chosen is not None else None

    def _use_mouse(self, event: QMouseEvent) -> None:
        at, shown = event.position(), self.stage.shown
        if event.type() == QEvent.Type.MouseMove:
            self._hover(None if event.buttons() else self._node_at(at))
        elif event.button() != Qt.MouseButton.LeftButton or not shown:
            return
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._pressed_at = at
            self.setFocus()
        elif event.type() == QEvent.Type.MouseButtonDblClick and self.chosen:
            self.opened.emit()
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            self._open_island(shown, at)
        elif (at - self._pressed_at).manhattanLength() < QApplication.startDragDistance():
            place = self._node_at(at)
            self.choose(None if place is None else shown.graph.nodes[place].key)

    def _open_island(self, shown: Scene, at: QPointF) -> None:
        layout = shown.graph.layout
        for group, corners in enumerate(map(self.stage.camera.pixels, layout.outlines)):
            outline = QPolygonF([QPointF(*corner) for corner in corners])
            if self.graph and outline.containsPoint(at, Qt.FillRule.OddEvenFill):
                key = shown.graph.nodes[np.flatnonzero(layout.groups == group)[0]].key
                if key in self.graph.places:
                    self.opened_island.emit(self.graph.places[key])
                return

    def _node_at(self, at: QPointF) -> int | None:
        if not (shown := self.stage.shown):
            return None
        camera = self.stage.camera
        gaps = np.hypot(*(camera.pixels(shown.points) - (at.x(), at.y())).T) - shown.radii(camera)
        return int(gaps.argmin()) if gaps.min() <= _GRIP_PIXELS else None

    def _hover(self, place: int | None) -> None:
        if place != self.hovered:
            self.hovered = place
            self.setCursor(Qt.CursorShape.ArrowCursor if place is None else Qt.CursorShape.PointingHandCursor)
            self._overlay.update()

    def _step(self, direction: tuple[int, int]) -> None:
        """Chooses the nearest node in a direction, or at first the one with the highest rank."""
        if not (self.graph and self.graph.nodes):
            return
        costs = -self.graph.ranks
        if self._place is not None:
            offsets = self.graph.layout.points - self.graph.layout.points[self._place]
            ahead, aside = offsets @ direction, np.abs(offsets @ direction[::-1])
            costs = np.where(ahead > 0, ahead + 2 * aside, np.inf)
        if np.isfinite(costs.min()):
            self.choose(self.graph.nodes[costs.argmin()].key)

    def _let_go(self) -> None:
        self._following = False
        self._hover(None)

    def _present(self) -> None:
        if scene := self.scene():
            if self._following:
                self.stage.frame(extent(scene.points))
            self.stage.present(scene)

    def _go_on(self, before: Scene | None) -> None:
        shown = self.stage.shown
        if self.hovered is not None and before and shown:
            self.hovered = shown.graph.places.get(before.graph.nodes[self.hovered].key)
        self._overlay.update()
        if self._glide:
            self._present()


def _starts(graph: Graph, shown: Scene) -> Floats:
    """Returns the points from which the nodes glide. A new node sets out from the one that led to it."""
    starts, places = graph.layout.points.copy(), shown.graph.places
    for place, node in enumerate(graph.nodes):
        key = node.key if node.key in places else node.parent
        if key in places:
            starts[place] = shown.points[places[key]]
    return starts
