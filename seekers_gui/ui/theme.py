"""The look: colours, type and icons, light or dark as the system is."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QDir, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

import seekers_resources

_RESOURCES = Path(seekers_resources.__file__).parent
_ICON_PIXELS = (16, 18, 32, 36, 72)
_OUTLINE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{}" fill="none" stroke="{}"
    stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/></svg>"""
_ROLES = {
    "window": ("Window",),
    "surface": ("Base", "Button", "ToolTipBase", "AlternateBase"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
}


@dataclass(frozen=True, slots=True)
class Colours:
    """The colours of one theme. `accent` also stands for relevant, and `against` for irrelevant and for trouble."""

    window: str
    sidebar: str
    surface: str
    hover: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    accent_soft: str
    on_accent: str
    against: str
    against_soft: str
    found: str
    found_current: str


class Look(QObject):
    """The application's colours, typeface and style sheet, which can change while it runs."""

    colours: Colours
    changed = Signal()

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._wish = "system"
        QDir.addSearchPath("seekers", str(_RESOURCES))
        for file in _RESOURCES.glob("fonts/*.otf"):
            QFontDatabase.addApplicationFont(str(file))
        self._font = QFont(["Inter", app.font().family()])
        self._font.setPixelSize(13)
        self._font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        app.setStyle("Fusion")
        app.setWindowIcon(logo())
        app.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, wish: str) -> None:
        """Switches to "light" or "dark", or follows the "system"."""
        if wish != self._wish:
            self._wish = wish
            self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self._wish == "dark" or (self._wish != "light" and system_is_dark)
        named = _table("themes/colours.toml")["dark" if dark else "light"]
        self.colours = Colours(**named)
        palette = QPalette(QColor(self.colours.surface), QColor(self.colours.window))
        for name, roles in _ROLES.items():
            for role in roles:
                palette.setColor(QPalette.ColorRole[role], QColor(named[name]))
        for role in _ROLES["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(self.colours.faint))
        self._app.setPalette(palette)
        self._app.setStyleSheet(Template((_RESOURCES / "themes/style.qss").read_text("utf-8")).substitute(named))
        # Last, since a new style brings back the system's own fonts for lists and menus.
        self._app.setFont(self._font)
        for widget in self._app.allWidgets():
            if isinstance(widget, QAbstractButton) and (outline := widget.property("outline")):
                widget.setIcon(_icon(outline, widget.property("ink"), self.colours))
        self.changed.emit()


@functools.cache
def theme() -> Look:
    """Returns the one theme. The first call applies it to the application."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return Look(app)


def colour(name: str) -> QColor:
    """Returns the present value of a field of `Colours`."""
    return QColor(getattr(theme().colours, name))


def logo() -> QIcon:
    return QIcon(str(_RESOURCES / "icons" / "seekers.svg"))


def icon(name: str, ink: str = "muted") -> QIcon:
    return _icon(name, ink, theme().colours)


def set_icon(button: QAbstractButton, name: str, ink: str = "muted") -> None:
    """Gives a button an icon that follows the theme."""
    button.setProperty("outline", name)
    button.setProperty("ink", ink)
    button.setIcon(icon(name, ink))


@functools.cache
def _icon(name: str, ink: str, colours: Colours) -> QIcon:
    made = QIcon()
    for shade, mode, state in (
        (getattr(colours, ink), QIcon.Mode.Normal, QIcon.State.Off),
        (colours.accent, QIcon.Mode.Normal, QIcon.State.On),
        (colours.faint, QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        renderer = QSvgRenderer(_OUTLINE.format(_table("icons/outlines.toml")[name], shade).encode())
        for size in _ICON_PIXELS:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            made.addPixmap(pixmap, mode, state)
    return made


@functools.cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((_RESOURCES / name).read_text(encoding="utf-8"))
