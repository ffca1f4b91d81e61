"""The pyqtgraph plots that the window's charts are drawn on."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QApplication, QGraphicsItem, QWidget

from seekers_gui.core.wording import ticks
from seekers_gui.ui.theme import colour
from seekers_gui.ui.widgets.basics import column, label, say

QUARTERS = (0, 0.25, 0.5, 0.75, 1)

_SHADE_ALPHA = 28
_LEFT_AXIS_WIDTH = 46
_BOTTOM_AXIS_HEIGHT = 19
# How far a tick's text may reach beyond the end of its axis.
_OVERHANG_PIXELS = 30


class Plot:
    """A plot in the theme's look that fills a chart. It leaves the mouse and the keyboard to that chart."""

    def __init__(self, chart: QWidget, margins: tuple[int, int, int, int], *, left_axis: bool = False) -> None:
        self.font = QFont(QApplication.font())
        self.font.setPixelSize(12)
        self._chart = chart
        self._view = pg.PlotWidget(background=None, enableMenu=False)
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setStyleSheet("QGraphicsView { background: transparent }")
        chart.setLayout(column(self._view))

        self._item = self._view.getPlotItem()
        self._item.layout.setContentsMargins(*margins)
        self._item.hideButtons()
        self._item.showAxis("left", left_axis)
        self._left, self._bottom = self._item.getAxis("left"), self._item.getAxis("bottom")
        self._left.setWidth(_LEFT_AXIS_WIDTH if left_axis else 0)
        self._bottom.setHeight(_BOTTOM_AXIS_HEIGHT)
        for axis in (self._left, self._bottom):
            axis.setPen(pg.mkPen(None))
            axis.setStyle(tickFont=self.font, tickLength=0, tickAlpha=0, hideOverlappingLabels=_OVERHANG_PIXELS)
        self._left.setStyle(tickTextOffset=8)
        self._bottom.setStyle(tickTextOffset=4)

        self._box = self._item.getViewBox()
        self._box.disableAutoRange()
        # A dot or a count at the very edge reaches into the margins.
        self._box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self._grid = pg.PlotCurveItem(connect="pairs")
        self.add(self._grid)
        self._reading = label(role="reading")
        self._reading.setParent(self._view)
        self._reading.hide()

    def add(self, *items: QGraphicsItem) -> None:
        """Adds pyqtgraph items, each above the ones before it."""
        for item in items:
            self._box.addItem(item, ignoreBounds=True)

    def remove(self, item: QGraphicsItem) -> None:
        self._box.removeItem(item)

    def set_visible(self, visible: bool) -> None:
        self._view.setVisible(visible)

    def set_axes(self, right: float, top: float, x_ticks: Mapping[float, str], y_ticks: Mapping[float, str]) -> None:
        """Shows the area from the origin to `right` and `top`, with a line across it at each of `y_ticks`."""
        self._box.setRange(xRange=(0, right), yRange=(0, top), padding=0)
        for axis, texts in ((self._bottom, x_ticks), (self._left, y_ticks)):
            axis.setTicks([list(texts.items())])
            axis.setTextPen(colour("muted"))
        heights = [level for level in y_ticks for _ in range(2)]
        self._grid.setData([0, right] * len(y_ticks), heights, pen=colour("border"), connect="pairs")

    def x_at(self, spot: QPointF) -> float:
        """Returns the value on the horizontal axis under a spot of the chart."""
        return float(self._box.mapSceneToView(spot).x())

    def text_width(self, text: str) -> int:
        return QFontMetrics(self.font).horizontalAdvance(text)

    def show_reading(self, text: str, x: float) -> None:
        """Shows a value in words at the top of the plot, as near to `x` as fits."""
        say(self._reading, text)
        self._reading.adjustSize()
        middle = self._box.mapViewToScene(QPointF(x, 0)).x()
        left = min(round(middle - self._reading.width() / 2), self._chart.width() - self._reading.width())
        self._reading.move(max(left, 0), 0)

    def hide_reading(self) -> None:
        self._reading.hide()


class LinePlot(Plot):
    """A plot of one shaded line that never falls, or else of shares from 0 to 100%."""

    def __init__(self, chart: QWidget, *, shares: bool) -> None:
        super().__init__(chart, (0, 10, 14, 3), left_axis=True)
        self._shares = shares
        self._line = pg.PlotCurveItem(antialias=True, fillLevel=0)
        self._end = pg.ScatterPlotItem(size=7, pen=None, antialias=True)
        self._marks = pg.ScatterPlotItem(size=8, symbol="t1", pen=None, antialias=True)
        self._pointer = pg.InfiniteLine()
        self.add(self._line, self._end, self._marks, self._pointer)

    def draw(self, points: Sequence[tuple[float, float]], marks: Sequence[float]) -> None:
        xs, ys = np.array(points, dtype=float).T
        right = max(xs[-1], 1)
        if self._shares:
            y_ticks = {level: f"{level:.0%}" for level in QUARTERS}
        else:
            y_ticks = {level: _short(level) for level in ticks(ys[-1], 4)}
        x_ticks = {float(tick): _short(tick) for tick in ticks(right, 6) if tick <= right}
        self.set_axes(right, max(y_ticks), x_ticks, y_ticks)

        shade = colour("accent")
        shade.setAlpha(_SHADE_ALPHA)
        self._line.setData(xs, ys, pen=pg.mkPen(colour("accent"), width=2), brush=shade)
        self._end.setData(xs[-1:], ys[-1:], brush=colour("accent"))
        marks = [mark for mark in marks if mark <= right]
        self._marks.setData(marks, [0] * len(marks), brush=colour("muted"))
        self._pointer.setPen(colour("faint"))

    def show_reading(self, text: str, x: float) -> None:
        super().show_reading(text, x)
        self._pointer.setValue(x)
        self._pointer.show()

    def hide_reading(self) -> None:
        super().hide_reading()
        self._pointer.hide()


def _short(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:g}M"
    if number >= 10_000:
        return f"{number / 1000:g}k"
    return f"{number:,.0f}"
