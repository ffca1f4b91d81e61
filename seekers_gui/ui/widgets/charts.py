"""The charts of columns: pages by period, and the histogram of scores."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from seekers_gui.ui.theme import colour, theme
from seekers_gui.ui.widgets.bar_list import Bars
from seekers_gui.ui.widgets.basics import label
from seekers_gui.ui.widgets.plot import QUARTERS, Plot

_WIDEST_COLUMN = 36
_COLUMN_GAP = 2
_NAME_GAP = 16
# A period with a single page stays visible beside one with thousands.
_LOWEST_COLUMN = 0.03
_HISTOGRAM_BARS = 50
_CUTOFF_STEP = 0.01


class Timeline(Bars):
    """A chart with a column for each period. Pointing at a column tells its count."""

    def __init__(self, name: str, nothing: str) -> None:
        super().__init__(name, nothing)
        self._plot = Plot(self, (0, 18, 0, 2))
        self._columns = pg.BarGraphItem(x=[], height=[], width=1, pen=pg.mkPen(None))
        self._plot.add(self._columns)
        self._counts: list[pg.TextItem] = []
        self._note = label(nothing, "muted")
        self._note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._note.setParent(self)
        theme().changed.connect(self._redraw)
        self._redraw()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._note.setGeometry(self.rect())
        self._redraw()

    def _redraw(self) -> None:
        self._note.setVisible(not self.entries)
        self._plot.set_visible(bool(self.entries))
        if not self.entries:
            return
        counts = np.array([count for _, count in self.entries])
        most = max(counts.max(), 1)
        heights = np.where(counts > 0, np.maximum(counts, _LOWEST_COLUMN * most), 0)
        column_pixels = self.width() / len(counts)
        self._plot.set_axes(len(counts), most, self._names_that_fit(column_pixels), {0: ""})

        width = min(max(column_pixels - _COLUMN_GAP, 1), _WIDEST_COLUMN) / column_pixels
        inks = [colour("text" if at == self._lit else "accent") for at in range(len(counts))]
        self._columns.setOpts(x=np.arange(len(counts)) + 0.5, height=heights, width=width, brushes=inks)
        all_counts_fit = self._plot.text_width(f"{most:,}") + 4 <= column_pixels
        counted = np.flatnonzero(counts).tolist() if all_counts_fit else [int(counts.argmax())]
        self._show_counts({at: heights[at] for at in counted}, column_pixels)

        if self._lit is None or self._lit >= len(counts):
            self._plot.hide_reading()
        else:
            self._plot.show_reading("{}: {:,}".format(*self.entries[self._lit]), self._lit + 0.5)

    def _names_that_fit(self, column_pixels: float) -> dict[float, str]:
        """Returns the periods' names by their places on the axis, without those that would touch the one before."""
        names, free_from = {}, 0.0
        for at, (name, _) in enumerate(self.entries):
            width = self._plot.text_width(name) + 2
            left = max((at + 0.5) * column_pixels - width / 2, 0)
            if free_from <= left <= self.width() - width:
                names[(left + width / 2) / column_pixels] = name
                free_from = left + width + _NAME_GAP
        return names

    def _show_counts(self, heights: dict[int, float], column_pixels: float) -> None:
        """Writes the counts above the columns with these indexes."""
        while self._counts:
            self._plot.remove(self._counts.pop())
        for at, height in heights.items():
            text = f"{self.entries[at][1]:,}"
            count = pg.TextItem(text, colour("muted"), anchor=(0.5, 0.85))
            count.setFont(self._plot.font)
            half = self._plot.text_width(text) / 2 / column_pixels
            count.setPos(max(half, min(at + 0.5, len(self.entries) - half)), height)
            self._plot.add(count)
            self._counts.append(count)

    def _place_at(self, spot: QPointF) -> int | None:
        at = int(spot.x() * len(self.entries) // self.width())
        return at if 0 <= at < len(self.entries) else None


class Histogram(QWidget):
    """A histogram of scores from 0 to 1, with a cut-off that the mouse and the arrow keys move."""

    moving = Signal(float)
    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.counts: Sequence[int] = ()
        self.cutoff = 0.5
        self.held = False
        self._plot = Plot(self, (7, 6, 7, 0))
        self._bars = pg.BarGraphItem(x=[], height=[], width=0.85 / _HISTOGRAM_BARS, pen=pg.mkPen(None))
        self._line = pg.InfiniteLine()
        self._knob = pg.ScatterPlotItem(size=12, pen=None, antialias=True)
        self._plot.add(self._bars, self._line, self._knob)
        self.setAccessibleName("Cut-off on the histogram of scores")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFixedHeight(64)
        theme().changed.connect(self._redraw)
        self._redraw()

    def plot(self, counts: Sequence[int], cutoff: float) -> None:
        """Shows the counts of equal ranges of scores, unless the user is moving the cut-off."""
        if not self.held:
            self.counts, self.cutoff = counts, cutoff
            self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.held = True
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.held:
            self._move(self._plot.x_at(event.position()))

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._let_go()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.held = True
            self._move(self.cutoff + (_CUTOFF_STEP if event.key() == Qt.Key.Key_Right else -_CUTOFF_STEP))
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._let_go()

    def focusInEvent(self, _: QFocusEvent) -> None:
        self._redraw()

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        self._plot.set_axes(1, 1, {tick: f"{tick:g}" for tick in QUARTERS}, {0: ""})
        counts = np.array([part.sum() for part in np.array_split(self.counts, _HISTOGRAM_BARS)])
        middles = (np.arange(_HISTOGRAM_BARS) + 0.5) / _HISTOGRAM_BARS
        # The root keeps the few pages near the cut-off visible beside the many near 0.
        heights = np.sqrt(counts / max(counts.max(), 1))
        inks = [colour("accent" if middle >= self.cutoff else "outline") for middle in middles]
        self._bars.setOpts(x=middles, height=heights, brushes=inks)

        ink = colour("accent" if self.hasFocus() else "text")
        self._line.setPen(ink, width=2)
        self._line.setValue(self.cutoff)
        self._knob.setData([self.cutoff], [1], brush=ink)

    def _move(self, cutoff: float) -> None:
        self.cutoff = round(max(0.0, min(1.0, cutoff)), 2)
        self.moving.emit(self.cutoff)
        self._redraw()

    def _let_go(self) -> None:
        if self.held:
            self.held = False
            self.moved.emit(self.cutoff)
