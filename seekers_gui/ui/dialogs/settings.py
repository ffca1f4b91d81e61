"""The project's settings, which a running crawl takes in at once."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QScrollArea, QTabWidget, QWidget

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import FIELDS, Settings
from seekers_gui.ui import words
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import column, scrolling
from seekers_gui.ui.widgets.dialog import Dialog

Editor = QCheckBox | QComboBox | QLineEdit

_GROUPS = {
    "Politeness": {
        "contact": "Your contact",
        "delay": "Delay",
        "daily_cap": "Daily cap",
        "connections": "Connections",
        "bandwidth_kb": "Bandwidth",
        "allowed_publishers": "Allowed publishers",
    },
    "Scope": {
        "allow_domains": "Only these domains",
        "block_domains": "Blocked domains",
        "allow_patterns": "Only these URLs",
        "block_patterns": "Blocked URLs",
        "allow_languages": "Only these languages",
        "block_languages": "Blocked languages",
        "allow_types": "Only these file types",
        "block_types": "Blocked file types",
    },
    "Budget": {
        "download_mb": "Download limit",
        "disk_mb": "Disk limit",
        "max_frontier": "Queued URLs",
        "daily_budget": "Daily budget",
        "refresh_share": "Share for refreshing",
        "max_depth": "Greatest depth",
        "pages_per_site": "Pages per site",
        "survey": "Survey of the seeds' sites",
    },
    "Topic": {
        "strategy": "Strategy",
        "preferred_domains": "Preferred domains",
        "cutoff_shift": "Shift of the cut-off",
        "embedding_folder": "Your own embedding model",
        "use_embeddings": "Use an embedding model",
        "keep_listings": "Keep listing pages",
        "honour_opt_outs": "Honour opt-outs",
    },
    "Network": {
        "proxy": "Proxy",
        "cluster": "Cluster",
        "protocols": "Protocols",
        "timeout": "Time-out",
        "max_body_mb": "Largest reply",
        "allow_private": "Crawl my own network",
    },
}
_CAPS = ("daily_cap", "bandwidth_kb", "download_mb", "disk_mb", "max_frontier", "max_depth", "pages_per_site", "survey")


class SettingsDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "They hold for this project, and a running crawl takes them in at once. Separate a list with commas."
        super().__init__(parent, session.jobs, "Settings", intro, 820)
        self._session = session
        self.editors: dict[str, Editor] = {}
        self._before: dict[str, object] = {}
        self.tabs = QTabWidget()
        for title, names in _GROUPS.items():
            self.tabs.addTab(self._group(names), title)
        self.body.addWidget(self.tabs)
        self.save = self.add_button("Save", self._save)
        self.resize(820, 600)
        self.work("Reading", lambda _: session.project.settings(), self._fill)

    def complain(self, error: UserError) -> None:
        super().complain(UserError(words.beside_field(error), error.field))

    def reveal(self, editor: QWidget) -> None:
        for area in self.tabs.findChildren(QScrollArea):
            if area.isAncestorOf(editor):
                self.tabs.setCurrentWidget(area)
                area.ensureWidgetVisible(editor)
        editor.setFocus()

    def _group(self, titles: dict[str, str]) -> QScrollArea:
        grid = QGridLayout()
        grid.setContentsMargins(0, 18, 8, 0)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(16)
        for at, (name, title) in enumerate(titles.items()):
            editor = self.editors[name] = _editor(name, title)
            field = self.field(
                name, "" if isinstance(editor, QCheckBox) else title, editor, FIELDS[name].metadata["meaning"]
            )
            grid.addLayout(column(field, None), at // 2, at % 2)
            grid.setColumnStretch(at % 2, 1)
        return scrolling(column(grid, None))

    def _fill(self, settings: Settings) -> None:
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, QCheckBox):
                editor.setChecked(value)
            elif isinstance(editor, QComboBox):
                editor.setCurrentText(value)
            else:
                editor.setText("" if name in _CAPS and not value else _written(value))
        self._before = self._values()

    def _values(self) -> dict[str, object]:
        return {name: _value(name, editor) for name, editor in self.editors.items()}

    def _save(self) -> None:
        def saved(_: Settings) -> None:
            self._session.touch()
            self.accept()

        changes = {name: value for name, value in self._values().items() if value != self._before.get(name)}
        if not self._before:
            # The file could not be read because of one mistyped setting. Only that one is mended.
            changes = {name: value for name, value in changes.items() if self.mistake(name)}
        self.work("Saving", lambda _: self._session.project.change_settings(changes), saved)


def _editor(name: str, title: str) -> Editor:
    if isinstance(FIELDS[name].default, bool):
        return QCheckBox(title)
    if choices := FIELDS[name].metadata.get("choices"):
        box = QComboBox()
        box.addItems(choices)
        return box
    return QLineEdit(placeholderText="No limit" if name in _CAPS else "")


def _written(value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else f"{value:g}" if isinstance(value, float) else str(value)


def _value(name: str, editor: Editor) -> object:
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    if isinstance(editor, QComboBox):
        return editor.currentText()
    return editor.text().strip() or ("0" if name in _CAPS else "")
