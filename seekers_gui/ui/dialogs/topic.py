"""Editing an open project's topic."""

from PySide6.QtWidgets import QWidget

from seekers_gui.core.records import Topic, TopicExample
from seekers_gui.project import topic
from seekers_gui.ui.dialogs.examples import STANCE, ExampleBoard
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.dialog import Dialog


class TopicDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, session.jobs, "Topic", STANCE, 820)
        self._session, project = session, session.project
        self._stored: set[int] = set()
        self.board = ExampleBoard(self, project.settings)
        self.body.addWidget(self.board)
        self.save = self.add_button("Save", self._save)
        self.resize(820, 620)
        self.work("Reading", lambda _: (topic.examples_of(project), topic.topic_of(project)), self._fill)

    def _fill(self, stored: tuple[list[TopicExample], Topic]) -> None:
        entries = [entry for entry in stored[0] if not entry.from_label]
        self._stored = {entry.id for entry in entries}
        self.board.load(entries, stored[1].keywords, stored[1].drawn_terms)

    def _save(self) -> None:
        def store() -> None:
            # Adding comes first, since a project is never without an example.
            for relevant in (True, False):
                if added := [entry.example for entry in entries if not entry.id and entry.relevant == relevant]:
                    topic.add_examples(project, added, relevant=relevant)
            for example_id in removed:
                topic.remove_example(project, example_id)
            topic.set_terms(project, *terms)

        project, entries, terms = self._session.project, self.board.entries, self.board.typed_terms()
        removed = self._stored - {entry.id for entry in entries}
        if self.board.check():
            self._session.change(store)
            self.accept()
