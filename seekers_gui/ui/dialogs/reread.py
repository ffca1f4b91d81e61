"""Reading the stored pages again with today's readers."""

from PySide6.QtWidgets import QWidget

from seekers_gui.project.upkeep import rereading
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import say
from seekers_gui.ui.widgets.dialog import ProjectDialog

_INTRO = (
    "Seekers reads every stored page with today's readers, and then retrains, so texts and scores can change. Nothing "
    "is fetched, and labels, snapshots and audits stay as they are. If you cancel, it goes on from there next time."
)


class RereadDialog(ProjectDialog):
    """The dialog that reads the stored pages again."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Read the pages again", _INTRO)
        self.start = self.add_button("Read again", self._reread)
        self.start.setEnabled(not session.running)
        say(self.problem, "Stop the running crawl first." if session.running else "")

    def _reread(self) -> None:
        self.work("Reading the pages again", lambda report: rereading.reread(self.project, report), self._done)

    def _done(self, tally: rereading.Rereading) -> None:
        self.session.touch()
        self.session.tell(tally.sentence)
        self.accept()
