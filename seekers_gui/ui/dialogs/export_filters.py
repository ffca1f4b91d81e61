"""The fields that narrow an export."""

import dataclasses
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from seekers_gui.core.filters import PageFilter
from seekers_gui.core.typed_filters import TypedFilter
from seekers_gui.ui.widgets.dialog import Dialog

_TEXTS = {
    "search": ("With the words", "Any words"),
    "site": ("On the site", "Any site"),
    "min_score": ("Lowest score", "0"),
    "max_score": ("Highest score", "1"),
    "language": ("Language code", "Any language"),
    "since": ("Fetched from (UTC)", "YYYY-MM-DD"),
    "until": ("Fetched until (UTC)", "YYYY-MM-DD"),
    "as_of": ("As they were on (UTC)", "Today"),
}
_LABELS = {
    "With or without": None,
    "Relevant": "relevant",
    "Irrelevant": "irrelevant",
    "Either": "any",
    "None": "none",
}
_TOP = Qt.AlignmentFlag.AlignTop
_PLACES = {
    "search": (0, 0),
    "site": (0, 2),
    "min_score": (1, 0),
    "max_score": (1, 1),
    "language": (1, 2),
    "since": (2, 0),
    "until": (2, 1),
    "as_of": (2, 2),
}


class FilterFields(QWidget):
    def __init__(self, dialog: Dialog, changed: Callable[[], object]) -> None:
        super().__init__()
        self.texts = {name: QLineEdit(placeholderText=example) for name, (_, example) in _TEXTS.items()}
        self.label = QComboBox()
        for words, value in _LABELS.items():
            self.label.addItem(words, value)
        self.label.currentIndexChanged.connect(lambda _: changed())
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(12)
        for name, editor in self.texts.items():
            editor.textChanged.connect(lambda _: changed())
            field = dialog.field(name, _TEXTS[name][0], editor)
            grid.addWidget(field, *_PLACES[name], _TOP)
        grid.addWidget(dialog.field("label", "Your label", self.label), 0, 1, _TOP)
        for place in range(3):
            grid.setColumnStretch(place, 1)

    def choice(self, *, corpus: bool) -> PageFilter:
        """Raises a `UserError` that names the field at fault."""
        typed = TypedFilter(**{name: editor.text() for name, editor in self.texts.items()})
        return dataclasses.replace(typed.read(), corpus=corpus, label=self.label.currentData())
