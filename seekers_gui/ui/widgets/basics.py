"""Labels, buttons and boxes. Whatever text they are given stays text."""

import html
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QKeyCombination, QMimeData, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from seekers_gui.core.urls import is_web_url
from seekers_gui.ui.theme import icon as icon_of
from seekers_gui.ui.theme import set_icon

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and None is a spring."""
Margin = int | tuple[int, int, int, int]
Growth = QWidget | QLayout | tuple[int, ...] | None
"""The part that takes the room to spare, or each part's share of it."""

_INKS = {"primary": "on_accent", "for": "accent", "link": "accent", "against": "against"}
_TIP_CHARACTERS = 600
_CTRL_E = QKeyCombination(Qt.KeyboardModifier.ControlModifier, Qt.Key.Key_E)


def label(text: str = "", role: str = "", *, wrap: bool = False, tone: str = "") -> QLabel:
    """Makes a label of plain text.

    Its role is muted, small, strong, heading, title, figure, display, lead, error, pill, key, step or reading.
    """
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    made.setProperty("tone", tone)
    made.setText(text)
    if role == "pill":
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


class OneLine(QLabel):
    """One line that takes the room that there is, and ends in an ellipsis where that is too little."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tip(text))

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), shown)


def tip(text: str) -> str:
    """Escapes a text for `setToolTip`, which would take some texts for markup."""
    return f"<qt>{html.escape(text[:_TIP_CHARACTERS]).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """Escapes a text for a button or a menu, where an ampersand would mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def button(text: str, act: Callable[[], object], role: str = "", icon: str = "", hint: str = "") -> QPushButton:
    """Makes a button.

    Its role is primary, for, against, quiet, link, nav, tile or chip. Screen readers know one without text by its hint.
    """
    made = QPushButton(f" {text}" if icon and text else text, autoDefault=False)
    made.setProperty("role", role)
    made.setAccessibleName(text.replace("&", "") or hint)
    made.setToolTip(tip(hint))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: act())
    if icon:
        made.setIconSize(QSize(16, 16))
        set_icon(made, icon, _INKS.get(role, "muted"))
    return made


def retitle(target: QPushButton, text: str) -> None:
    """Changes a button's text, and the name by which screen readers and context menus know it."""
    target.setText(text if target.icon().isNull() else f" {text}")
    target.setAccessibleName(text)


def keyed(
    owner: QWidget, text: str, key: str, act: Callable[[], object], role: str = "", icon: str = ""
) -> QPushButton:
    """Makes a button that shows its key. The key works within `owner` while the button can be pressed."""
    made = button(text, act, role, icon, f"Shortcut: {key}")
    made.setProperty("keyed", True)
    made.setLayout(row(None, label(key, "key"), 8))
    shortcut(owner, key, made.click)
    return made


def named(widget: W, name: str) -> W:
    """Gives a widget a name for screen readers, and returns it."""
    widget.setAccessibleName(name)
    return widget


def combo(name: str, items: Iterable[str] = ()) -> QComboBox:
    made = named(QComboBox(), name)
    made.addItems(list(items))
    return made


class _SearchBox(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Leaves Ctrl+E to the menu. On Linux, a line editor would take it as a second key for End."""
        is_claim = event.type() == QEvent.Type.ShortcutOverride
        if is_claim and isinstance(event, QKeyEvent) and event.keyCombination() == _CTRL_E:
            event.ignore()
            return True
        return super().event(event)


def search_box(prompt: str) -> QLineEdit:
    made = named(_SearchBox(placeholderText=prompt), prompt)
    made.addAction(icon_of("search", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    shortcut(made, "Esc", made.clear)
    return made


def shortcut(owner: QWidget, keys: str, act: Callable[[], object]) -> None:
    """Binds keys to an action while the focus is within `owner`."""
    made = QShortcut(QKeySequence(keys), owner)
    made.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.setAutoRepeat(False)
    made.activated.connect(lambda: act())


def set_tone(widget: QWidget, tone: str) -> None:
    """Colours a pill, a note or a field: accent, against, or empty for neither."""
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def say(target: QLabel, text: str, tone: str | None = None) -> None:
    """Sets a label's text, and hides the label if that is empty."""
    if tone is not None:
        set_tone(target, tone)
    target.setText(text)
    target.setVisible(bool(text))


def row(*parts: Part, gap: int = 8, margin: Margin = 0, grow: Growth = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin, grow)


def column(*parts: Part, gap: int = 8, margin: Margin = 0, grow: Growth = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin, grow)


def frame(layout: QLayout, role: str = "", tone: str = "") -> QFrame:
    """Makes a frame around a layout. Its role is card, note, zone, sidebar or rule."""
    made = QFrame()
    made.setProperty("role", role)
    made.setProperty("tone", tone)
    made.setLayout(layout)
    return made


def rule() -> QFrame:
    return frame(row(), "rule")


def scrolling(layout: QLayout) -> QScrollArea:
    content = QWidget()
    content.setObjectName("content")
    content.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def split(name: str, left: QWidget, right: QWidget, left_share: float) -> QSplitter:
    """Puts two widgets side by side with a divider, whose place the window remembers under `name`."""
    made = QSplitter(childrenCollapsible=False, handleWidth=14)
    made.setObjectName(name)
    made.addWidget(left)
    made.addWidget(right)
    made.setSizes([round(10_000 * left_share), round(10_000 * (1 - left_share))])
    return made


def clear(layout: QLayout) -> None:
    """Deletes the widgets in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def files_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def open_in_browser(url: str) -> bool:
    """Opens a web address in the user's browser. It opens no other scheme, which could start another program."""
    return is_web_url(url) and QDesktopServices.openUrl(QUrl(url))


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: Margin, grow: Growth) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(*(margin if isinstance(margin, tuple) else (margin, margin, margin, margin)))
    for at, part in enumerate(parts):
        share = grow[at] if isinstance(grow, tuple) else int(part is grow)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)
    return layout
