"""The project's settings, which a running crawl takes in at once."""

import itertools
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QScrollArea, QTabWidget, QWidget

from seekers_gui.core.settings import FIELDS, Settings, spelled, spelled_zero
from seekers_gui.project.check import llm
from seekers_gui.project.check.llm import LlmUsage
from seekers_gui.project.collect import status
from seekers_gui.ui import words
from seekers_gui.ui.dialogs.llm import LlmPanel
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import column, combo, label, say, scrolling
from seekers_gui.ui.widgets.dialog import ProjectDialog

# Qt would cut a long list of domains at 32,767 characters.
_LONGEST_TEXT = 2**31 - 1


class SettingsDialog(ProjectDialog):
    """The dialog that edits the project's settings. It saves only those that the user has changed."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "They hold for this project, and a running crawl takes them in at once. Separate a list with commas."
        super().__init__(session, parent, "Settings", intro, 820)
        self.editors: dict[str, QWidget] = {}
        self._before: dict[str, object] = {}
        self.tabs = QTabWidget()
        self.llm = LlmPanel(self, lambda saved: self._before.update(saved))
        for title, names in itertools.groupby(FIELDS, lambda name: FIELDS[name].metadata["group"]):
            self.tabs.addTab(self._group(list(names)), title)
        self.unknown = label(role="error", wrap=True)
        self.stack(self.tabs, self.unknown)
        self.unknown.hide()
        self.save = self.add_button("Save", self._save)
        self.accepted.connect(session.touch)
        self.resize(820, 600)
        self.work("Reading", lambda _: self._read(), self._fill)

    def propose(self, name: str) -> None:
        self.reveal(self.editors[name])

    def reveal(self, editor: QWidget) -> None:
        for area in self.tabs.findChildren(QScrollArea):
            if area.isAncestorOf(editor):
                self.tabs.setCurrentWidget(area)
                area.ensureWidgetVisible(editor)
        editor.setFocus()

    def _group(self, names: Sequence[str]) -> QScrollArea:
        if names[0] in self.llm.editors:
            self.editors |= self.llm.editors
            return scrolling(column(self.llm, None, margin=(0, 18, 8, 0)))
        grid = QGridLayout()
        grid.setContentsMargins(0, 18, 8, 0)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(16)
        for at, name in enumerate(names):
            title, meaning = FIELDS[name].metadata["label"], FIELDS[name].metadata["meaning"]
            editor = self.editors[name] = _editor(name, title)
            field = self.field(name, "" if isinstance(editor, QCheckBox) else title, editor, meaning)
            grid.addLayout(column(field, None), at // 2, at % 2)
            grid.setColumnStretch(at % 2, 1)
        return scrolling(column(grid, None))

    def _read(self) -> tuple[Settings, list[str], LlmUsage]:
        return self.project.settings(), status.unknown_settings(self.project), llm.usage_of(self.project)

    def _fill(self, read: tuple[Settings, list[str], LlmUsage]) -> None:
        settings, unknown, usage = read
        self.llm.show_usage(usage)
        say(self.unknown, words.first_few(unknown))
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, QLineEdit):
                value = "" if spelled_zero(name) and not value else spelled(value)
            editor.metaObject().userProperty().write(editor, value)
        self._before = self._values()

    def _values(self) -> dict[str, object]:
        return {name: _value(name, editor) for name, editor in self.editors.items()}

    def _save(self) -> None:
        changes = {name: value for name, value in self._values().items() if value != self._before.get(name)}
        if not self._before:
            # The file could not be read because of one mistyped setting. Only that one is mended.
            changes = {name: value for name, value in changes.items() if self.mistake(name)}
        save_key = self.llm.key_saver()
        self.work("Saving", lambda _: (save_key(), self.project.change_settings(changes)), lambda _: self.accept())


def _editor(name: str, title: str) -> QWidget:
    if isinstance(FIELDS[name].default, bool):
        return QCheckBox(title)
    if choices := FIELDS[name].metadata.get("choices"):
        return combo(title, choices)
    return QLineEdit(placeholderText=spelled_zero(name), maxLength=_LONGEST_TEXT)


def _value(name: str, editor: QWidget) -> object:
    """Returns an editor's tick, choice or text, each of which is its user property."""
    value = editor.metaObject().userProperty().read(editor)
    if not isinstance(editor, QLineEdit):
        return value
    if spelled_zero(name) and not value.strip():
        return "0"
    return value.strip()
