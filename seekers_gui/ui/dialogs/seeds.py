"""Adding seeds."""

from PySide6.QtWidgets import QWidget

from seekers_gui.core.errors import UserError
from seekers_gui.core.wording import counted
from seekers_gui.project import steering
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.dialog import Dialog
from seekers_gui.ui.widgets.seed_box import SeedBox, seeds_in


class AddSeedsDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "Seeds are fetched before other URLs, also in a running crawl."
        super().__init__(parent, session.jobs, "Add seeds", intro, 620)
        self._session = session
        self.seeds = SeedBox(self)
        self.body.addWidget(self.seeds)
        self.add = self.add_button("Add", self._add)

    def _add(self) -> None:
        def add() -> int:
            if seeds := seeds_in(text):
                return steering.add_seeds(self._session.project, seeds)
            raise UserError("Type or paste a web address first.", "seeds")

        text = self.seeds.editor.toPlainText()
        self.work("Adding", lambda _: add(), self._added)

    def _added(self, count: int) -> None:
        self._session.touch()
        self._session.tell(f"Added {counted(count, 'seed')}." if count else "Those have been fetched already.")
        self.accept()
