"""What became of a URL."""

from PySide6.QtWidgets import QLineEdit, QWidget

from seekers_gui.project.collect import why
from seekers_gui.ui import words
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import column, frame, label, say
from seekers_gui.ui.widgets.dialog import ProjectDialog

_LAST_STEPS = 5


class WhyDialog(ProjectDialog):
    """The dialog that tells what became of a URL."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "If you miss a page in the corpus, this tells you why. Nothing is fetched."
        super().__init__(session, parent, "What became of a URL", intro, 620, dismiss="Close")
        self.url = QLineEdit(placeholderText="https://example.org/page")
        self.answer, self._path = label(wrap=True), label(role="small", wrap=True)
        self._note = frame(column(self.answer, self._path, margin=14), "note")
        self.stack(self.field("url", "Web address", self.url), self._note)
        self._note.hide()
        self.look_up = self.add_button("Look up", self._look_up)

    def _look_up(self) -> None:
        typed = self.url.text()
        self.work("Looking", lambda _: why.fate_of(self.project, typed), self._show)

    def _show(self, fate: why.Fate) -> None:
        steps = [(step.title or words.address(step.url))[:60] for step in fate.path[:-1]]
        self.answer.setText(" ".join(fate.sentences))
        say(self._path, f"Found by way of {' › '.join(steps[-_LAST_STEPS:])}" if steps else "")
        self._note.show()
