"""Starting a refresh."""

from PySide6.QtWidgets import QRadioButton, QWidget

from seekers_gui.core.events import Mode, RunOptions
from seekers_gui.project import history
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import column, label, row
from seekers_gui.ui.widgets.dialog import Dialog

_INTRO = "Seekers asks each site whether its pages have changed, and keeps every version."
_CHOICES = {
    Mode.REFRESH: ("Revisit the pages that are due", "Those that are likely to have changed, the most relevant first."),
    Mode.REFRESH_ALL: ("Revisit the whole corpus", "With all that you watch, and the pages and feeds that led to it."),
    Mode.CONTINUOUS: (
        "Keep watching while Seekers is open",
        "It revisits pages and looks for new ones, within the daily budget in the settings.",
    ),
}


class RefreshDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, session.jobs, "Refresh the corpus", _INTRO)
        self._session = session
        self.modes = {mode: QRadioButton(title) for mode, (title, _) in _CHOICES.items()}
        for mode, (_, meaning) in _CHOICES.items():
            note = label(meaning, "small", wrap=True)
            self.body.addLayout(column(self.modes[mode], row(25, note, gap=0, grow=note), gap=0))
        self.modes[Mode.REFRESH].setChecked(True)
        self.start = self.add_button("Start", self._prepare)
        self.start.setEnabled(not session.running)
        if session.running:
            self.intro.setText("Stop the running crawl first.")

    def _prepare(self) -> None:
        self.work("Preparing", lambda report: history.update_searches(self._session.project, report), self._start)

    def _start(self, _: None) -> None:
        self._session.start(RunOptions(mode=next(mode for mode, box in self.modes.items() if box.isChecked())))
        self.accept()
