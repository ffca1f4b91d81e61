"""Tells the user, in the window and on the desktop, when watching has brought news."""

from collections import Counter

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSystemTrayIcon

from seekers_gui.core.events import Mode, Phase
from seekers_gui.core.history import ChangeKind
from seekers_gui.project import history
from seekers_gui.project.history import News
from seekers_gui.ui.jobs import Lane, Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.theme import logo


class NewsBringer(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._reader = Reader(session.jobs, self, Lane.LONG)
        self._phase = Phase.ENDED
        self._told_up_to = 0.0
        self.tray = QSystemTrayIcon(logo(), self)
        self.tray.messageClicked.connect(lambda: session.show("changes"))
        self.tray.activated.connect(lambda _: session.show("changes"))
        session.pulsed.connect(self._follow)

    def _follow(self) -> None:
        """Looks whenever a refresh ends, or a continuous run rests or begins its next turn."""
        session = self._session
        before, self._phase = self._phase, session.progress.phase if session.progress else Phase.ENDED
        busy = (Phase.CRAWLING, Phase.STOPPING)
        if session.options.mode != Mode.CRAWL and self._phase != before and self._phase not in busy:
            self._reader.ask(lambda: history.news(session.project), self._tell)

    def _tell(self, news: News) -> None:
        if not news.changes or news.changes[0].at <= self._told_up_to:
            return
        self._told_up_to = news.changes[0].at
        counts = Counter(change.kind for change in news.changes)
        summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in ChangeKind if counts[kind])
        self._session.tell(f"Pages since you last looked: {summary}. Corpus › Changes lists them.")
        # Some desktops read markup in a notification, so it holds no text but ours.
        self.tray.show()
        self.tray.showMessage("Seekers has news", f"Pages since you last looked: {summary}.")
