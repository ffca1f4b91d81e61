"""The Overview's chart of a line. It loads pyqtgraph only when it has points, so that the window opens sooner."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from seekers_gui.ui.theme import theme
from seekers_gui.ui.widgets.bar_list import ARROW_STEPS, CHOOSING_KEYS

if TYPE_CHECKING:
    from seekers_gui.ui.widgets.plot import LinePlot

Point = tuple[float, float]

_KEY_PRESSES_ACROSS = 40


class LineChart(QWidget):
    """A line over the pages fetched. Pointing at it with the mouse or the arrow keys tells the values there."""

    chosen = Signal(int)
    """Carries the number of pages fetched at the point that was clicked."""

    def __init__(self, name: str, describe: Callable[[float, float], str], *, shares: bool = False) -> None:
        super().__init__()
        self.points: Sequence[Point] = ()
        self.marks: Sequence[float] = ()
        self._describe, self._shares = describe, shares
        self._current: int | None = None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMouseTracking(True)
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme().changed.connect(self._redraw)

    def plot(self, points: Sequence[Point], marks: Sequence[float] = ()) -> None:
        """Shows the points, with a triangle on the horizontal axis at each of `marks`."""
        if (points, marks) != (self.points, self.marks):
            if bool(points) != bool(self.points):
                self._plot.set_visible(bool(points))
            self.points, self.marks = points, marks
            self.setAccessibleDescription(self._describe(*points[-1]) if points else "")
            self._redraw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.points:
            x = self._plot.x_at(event.position())
            self._point_at(min(range(len(self.points)), key=lambda at: abs(self.points[at][0] - x)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROW_STEPS and self._current is not None:
            stride = max(len(self.points) // _KEY_PRESSES_ACROSS, 1)
            wanted = self._current + ARROW_STEPS[key] * stride
            self._point_at(max(0, min(wanted, len(self.points) - 1)))
        elif key in CHOOSING_KEYS:
            self._choose()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut, QEvent.Type.Leave):
            self._point_at(len(self.points) - 1 if self.hasFocus() and self.points else None)
        return super().event(event)

    def _point_at(self, at: int | None) -> None:
        self._current = at
        if point := self._pointed_at():
            self._plot.show_reading(self._describe(*point), point[0])
        elif self.points:
            self._plot.hide_reading()

    def _pointed_at(self) -> Point | None:
        if self._current is None or not self.points:
            return None
        return self.points[min(self._current, len(self.points) - 1)]

    def _choose(self) -> None:
        if point := self._pointed_at():
            self.chosen.emit(round(point[0]))

    @cached_property
    def _plot(self) -> "LinePlot":
        from seekers_gui.ui.widgets.plot import LinePlot

        return LinePlot(self, shares=self._shares)

    def _redraw(self) -> None:
        if self.points:
            self._plot.draw(self.points, self.marks)
            self._point_at(self._current)
