"""How a table's cells are drawn."""

import itertools
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QPainter

from seekers_gui.ui.theme import colour, icon

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_MOST_CHARACTERS = 400
_LEAD_CHARACTERS = 16
_FIGURE_WIDTH = 36


def draw_lines(painter: QPainter, area: QRect, text: str, below: str, marks: Sequence[tuple[int, int]]) -> None:
    draw_text(painter, area.translated(0, -9), text, "text")
    rest = area.translated(0, 9)
    start = below.rfind(" ", 0, max(marks[0][0] - _LEAD_CHARACTERS, 0)) + 1 if marks else 0
    edges = [start, *(edge for span in marks for edge in span), len(below)]
    for at, (begin, end) in enumerate(itertools.pairwise(edges)):
        piece = below[begin:end][:_MOST_CHARACTERS].replace("\n", " ")
        set_small(painter, QFont.Weight.DemiBold if at % 2 else QFont.Weight.Normal)
        painter.setPen(colour("accent" if at % 2 else "muted"))
        painter.drawText(rest, LEFT, painter.fontMetrics().elidedText(piece, Qt.TextElideMode.ElideRight, rest.width()))
        rest.setLeft(rest.left() + painter.fontMetrics().horizontalAdvance(piece))
        if rest.width() <= 0:
            break


def draw_pill(painter: QPainter, area: QRect, text: str, tone: str, *, selected: bool) -> None:
    if not text:
        return
    set_small(painter, QFont.Weight.DemiBold)
    width = min(painter.fontMetrics().horizontalAdvance(text) + 20, area.width() + 8)
    pill = QRect(area.left(), area.center().y() - 9, width, 20)
    if selected:
        ground = "surface"
    elif tone:
        ground = f"{tone}_soft"
    else:
        ground = "hover"
    fill_round(painter, QRectF(pill), ground, 10)
    draw_text(painter, pill.adjusted(9, 0, -8, 0), text, tone or "muted")


def draw_bar(painter: QPainter, area: QRect, text: str, share: float, tone: str) -> None:
    draw_text(painter, area, text, "text")
    if text:
        track = QRectF(area.left() + _FIGURE_WIDTH, area.center().y() - 1, area.width() - _FIGURE_WIDTH, 4)
        fill_round(painter, track, "border", 2)
        track.setWidth(track.width() * max(0.0, min(1.0, share)))
        fill_round(painter, track, tone or "faint", 2)


def draw_tick(painter: QPainter, area: QRect, *, is_ticked: bool) -> None:
    box = QRect(area.left() + 4, area.center().y() - 8, 17, 17)
    fill_round(painter, QRectF(box), "accent" if is_ticked else "outline", 4)
    if is_ticked:
        icon("yes", "on_accent").paint(painter, box.adjusted(1, 1, -1, -1))
    else:
        fill_round(painter, QRectF(box.adjusted(1, 1, -1, -1)), "surface", 3)


def draw_text(painter: QPainter, area: QRect, text: str, ink: str, side: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(colour(ink))
    line = " ".join(text[:_MOST_CHARACTERS].split())
    painter.drawText(area, side, painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, area.width()))


def fill_round(painter: QPainter, area: QRectF, ink: str, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ink))
    painter.drawRoundedRect(area, radius, radius)


def set_small(painter: QPainter, weight: QFont.Weight = QFont.Weight.Normal) -> None:
    font = painter.font()
    font.setPixelSize(12)
    font.setWeight(weight)
    painter.setFont(font)


def for_spreadsheet(text: str) -> str:
    """Escapes copied text, so that it cannot become a formula or spill into other cells where it is pasted."""
    line = " ".join(text.split())
    return f"'{line}" if line.startswith(("=", "+", "-", "@", '"')) else line
