"""What was passed over in reading the user's files."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from seekers_gui.ui import words
from seekers_gui.ui.widgets.basics import button, column, label, row
from seekers_gui.ui.widgets.dialog import Dialog


class Problems(QWidget):
    """Shows the first few, and all of them on request. Without any it takes no room."""

    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._dialog = dialog
        self.sentences: Sequence[str] = ()
        self._first = label(role="error", wrap=True)
        self._first.setMinimumWidth(1)
        self.more = button("Show all", self._show_all, "link")
        self.setLayout(row(self._first, column(None, self.more), grow=self._first))
        self.hide()

    def tell(self, sentences: Sequence[str]) -> None:
        self.sentences = sentences
        self._first.setText(words.first_few(sentences))
        self.more.setVisible(self._first.text() != "\n".join(sentences))
        self.setVisible(bool(sentences))

    def _show_all(self) -> None:
        dialog = Dialog(self, self._dialog.jobs, "What was passed over", width=720)
        text = QPlainTextEdit("\n\n".join(self.sentences), readOnly=True, tabChangesFocus=True)
        text.setAccessibleName("What was passed over")
        dialog.body.addWidget(text)
        dialog.dismiss.setText("Close")
        dialog.resize(720, 480)
        dialog.open()
