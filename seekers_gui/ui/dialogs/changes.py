"""What is new, changed or gone, and one page's versions."""

from PySide6.QtWidgets import QCheckBox, QWidget

from seekers_gui.core.history import Change, ChangeKind
from seekers_gui.core.records import Page
from seekers_gui.project import history, reading
from seekers_gui.project.history import News
from seekers_gui.ui import words
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, frame, row, say
from seekers_gui.ui.widgets.dialog import Dialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Column, Table
from seekers_gui.ui.widgets.versions import Versions

_INTRO = "What has happened to the corpus, and to all else that you watch, since you last looked."
_TONES = {ChangeKind.NEW: "", ChangeKind.CHANGED: "accent", ChangeKind.GONE: "against"}
_COLUMNS: tuple[Column[Change], ...] = (
    Column("Page", lambda one: one.title or words.address(one.url), below=lambda one: words.address(one.url)),
    Column("News", lambda one: one.kind.title(), 100, tone=lambda one: _TONES[one.kind], order=lambda one: one.kind),
    Column("Found", lambda one: words.moment(one.at), 105, order=lambda one: one.at),
)


class ChangesDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, session.jobs, "Changes", _INTRO, 1040)
        self._session = session
        self._news: News | None = None
        self.table, self.versions = Table("Changes", _COLUMNS, lambda one: one.page_id), Versions(session)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.chosen.connect(self._show_chosen)
        both = row(self.table, self.versions, gap=16)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        refresh = button("Refresh…", lambda: self._go_to("refresh"), "primary")
        self._list = OrEmpty(frame(both), "clock", "No news", "A refresh finds what has changed.", refresh)
        self._list.setMinimumHeight(420)
        self.body.addWidget(self._list, 1)
        self.seen_too = QCheckBox("Also what I have seen")
        self.seen_too.toggled.connect(lambda _: self._load())
        self.head.addWidget(self.seen_too)
        self.add_button("Watch more…", lambda: self._go_to("subscriptions"), primary=False)
        self.dismiss.setText("Close")
        self.finished.connect(lambda _: self._mark_as_seen())
        self._load()

    def _load(self) -> None:
        project, seen_too = self._session.project, self.seen_too.isChecked()
        self.work("Reading the changes", lambda report: history.news(project, report, seen_too=seen_too), self._show)

    def _show(self, news: News) -> None:
        self._news = news
        self._list.fill(bool(news.changes))
        self.table.set_rows(news.changes)
        self.table.selectRow(0)

    def _show_chosen(self) -> None:
        for change in self.table.selected():
            self.versions.show_page(change.page_id)

    def _mark_as_seen(self) -> None:
        project = self._session.project
        if news := self._news:
            self._session.change(lambda: history.mark_as_seen(project, news))

    def _go_to(self, name: str) -> None:
        self.reject()
        self._session.show(name)


class VersionsDialog(Dialog):
    """Opened with a page's URL."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, session.jobs, "Versions", width=720)
        self._project = session.project
        self.versions = Versions(session)
        self.versions.setMinimumHeight(420)
        self.body.addWidget(self.versions, 1)
        self.dismiss.setText("Close")

    def propose(self, url: str) -> None:
        self.work("Finding the page", lambda _: reading.page_at(self._project, url), self._show)

    def _show(self, page: Page) -> None:
        say(self.intro, words.title_of(page)[:200])
        self.versions.show_page(page.id)
