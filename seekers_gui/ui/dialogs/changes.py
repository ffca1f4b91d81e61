"""What is watched, what is new, changed or gone, and a page's versions with what each added and removed."""

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTextEdit, QWidget

from seekers_gui.core.corpus.filters import iso_time
from seekers_gui.core.history import Change, ChangeKind, Subscription, Version, WatchKind
from seekers_gui.core.records import Page
from seekers_gui.project.check import reading
from seekers_gui.project.collect import history
from seekers_gui.project.collect.history import News, Piece
from seekers_gui.ui import words
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.theme import colour
from seekers_gui.ui.widgets.basics import button, column, combo, frame, label, named, row, say
from seekers_gui.ui.widgets.dialog import ProjectDialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn, pill_column

_CONTEXT = 600
_INTRO = "What has happened to the corpus, and to all else that you watch, since you last looked."
_TONES = {ChangeKind.NEW: "", ChangeKind.CHANGED: "accent", ChangeKind.GONE: "against"}
_COLUMNS: tuple[TableColumn[Change], ...] = (
    TableColumn("Page", lambda one: one.title or words.address(one.url), below=lambda one: words.address(one.url)),
    pill_column("News", lambda one: (one.kind.title(), _TONES[one.kind]), 100, order=lambda one: one.kind),
    TableColumn("Found", lambda one: words.moment(one.at), 105, order=lambda one: one.at),
)
_WATCHED_INTRO = "These are refreshed and reported on like the corpus, which is always watched."
_WATCHED_HINT = "The address of a fetched page, a site such as example.org, or the words of a search."
_WATCHED_COLUMNS: tuple[TableColumn[Subscription], ...] = (
    TableColumn("Kind", lambda one: one.kind.title(), 100),
    TableColumn("Watched", lambda one: one.target),
)


class Versions(QWidget):
    """A panel that lists a page's versions, and shows what each one added and removed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project
        self._reader = Reader(session.jobs, self)
        self._versions: list[Version] = []
        self.choice = combo("Version")
        self.choice.activated.connect(self.show_version)
        self.text = named(QTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True), "The version's text")
        self._key = label("Added text is underlined, and removed text is struck out.", "small")
        card = frame(column(self.choice, self.text, self._key, gap=12, margin=14, grow=self.text), "card")
        self.setLayout(column(card))

    def show_page(self, page_id: int) -> None:
        self._reader.ask(lambda: history.versions_of(self._project, page_id), self._offer)

    def show_version(self, at: int) -> None:
        before, version = self._versions[at - 1] if at else None, self._versions[at]
        self.choice.setCurrentIndex(at)
        self._key.setVisible(before is not None)
        self._reader.ask(lambda: history.differences(self._project, before, version), self._show)

    def _offer(self, versions: list[Version]) -> None:
        self._versions = versions
        self.choice.clear()
        for number, version in enumerate(versions, 1):
            when = iso_time(version.fetched_at)[:16].replace("T", " ")
            self.choice.addItem(f"Version {number} of {len(versions)}, fetched {when} UTC")
        if versions:
            self.show_version(len(versions) - 1)

    def _show(self, pieces: list[Piece]) -> None:
        self.text.clear()
        cursor = QTextCursor(self.text.document())
        spacing = QTextBlockFormat()
        spacing.setBottomMargin(9)
        cursor.setBlockFormat(spacing)
        for piece in pieces:
            style = QTextCharFormat()
            style.setFontUnderline(piece.sign > 0)
            style.setFontStrikeOut(piece.sign < 0)
            if piece.sign:
                style.setBackground(colour("accent_soft" if piece.sign > 0 else "against_soft"))
            cursor.insertText(piece.text if piece.sign or len(pieces) == 1 else _shortened(piece.text), style)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)


def _shortened(text: str) -> str:
    """Shortens unchanged text, so that a small change in a long page is in view."""
    return text if len(text) < 3 * _CONTEXT else f"{text[:_CONTEXT]}…\n\n…{text[-_CONTEXT:]}"


class ChangesDialog(ProjectDialog):
    """The dialog that lists the pages that are new, changed or gone."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Changes", _INTRO, 1040, dismiss="Close")
        self._news: News | None = None
        self.table, self.versions = Table("Changes", _COLUMNS, lambda one: one.page_id), Versions(session)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.chosen.connect(self._show_chosen)
        both = row(self.table, self.versions, gap=16, grow=(1, 1))
        refresh = button("Refresh…", lambda: self._go_to("refresh"), "primary")
        self._list = OrEmpty(frame(both), "clock", "No news", "A refresh finds what has changed.", refresh)
        self._list.setMinimumHeight(420)
        self.body.addWidget(self._list, 1)
        self.seen_too = QCheckBox("Also what I have seen")
        self.seen_too.toggled.connect(lambda _: self._load())
        self.head.addWidget(self.seen_too)
        self.add_button("Watch more…", lambda: self._go_to("subscriptions"), primary=False)
        self._load()

    def _load(self) -> None:
        project, seen_too = self.project, self.seen_too.isChecked()
        self.work("Reading the changes", lambda report: history.news(project, report, seen_too=seen_too), self._show)

    def _show(self, news: News) -> None:
        self._news = news
        self._list.fill(bool(news.changes))
        self.table.set_rows(news.changes)
        self.table.selectRow(0)

    def _show_chosen(self) -> None:
        for change in self.table.selected():
            self.versions.show_page(change.page_id)

    def done(self, result: int) -> None:
        if news := self._news:
            self.session.change(lambda: history.mark_as_seen(self.project, news))
        super().done(result)

    def _go_to(self, name: str) -> None:
        self.reject()
        self.session.show(name)


class VersionsDialog(ProjectDialog):
    """The dialog that shows the versions of the page whose URL it is opened with."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Versions", width=720, dismiss="Close")
        self.versions = Versions(session)
        self.versions.setMinimumHeight(420)
        self.body.addWidget(self.versions, 1)

    def propose(self, url: str) -> None:
        self.work("Finding the page", lambda _: reading.page_at(self.project, url), self._show)

    def _show(self, page: Page) -> None:
        say(self.intro, words.title_of(page)[:200])
        self.versions.show_page(page.id)


class SubscriptionsDialog(ProjectDialog):
    """The dialog that lists and edits what is watched besides the corpus."""

    sole_field = "target"

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Watched", _WATCHED_INTRO, 680, dismiss="Close")
        self.kind, self.target = combo("Kind", (f"A {kind}" for kind in WatchKind)), QLineEdit()
        self.add = button("Watch", self._add, "primary")
        self.add.setDefault(True)
        self.table = Table("Watched", _WATCHED_COLUMNS, lambda one: one.id)
        self.remove = button("Stop watching", self._remove)
        self.table.act_on_selection(self.remove)
        listed = frame(column(self.table, row(self.remove, None), grow=self.table))
        self._list = OrEmpty(listed, "clock", "Only the corpus", "Add a page, a site or a search above.")
        self._list.setMinimumHeight(260)
        target = self.field("target", "Watch", self.target, _WATCHED_HINT, self.kind, self.add)
        self.stack(target, self._list, grow=self._list)
        self._load()

    def propose(self, url: str) -> None:
        self.target.setText(url)

    def _load(self, _: object = None) -> None:
        self.work("Working", lambda _: history.all_subscriptions(self.project), self._show)

    def _show(self, watched: list[Subscription]) -> None:
        if len(watched) > len(self.table.rows) and self.target.isModified():
            self.target.clear()
        self._list.fill(bool(watched))
        self.table.set_rows(watched)

    def _add(self) -> None:
        kind, typed = list(WatchKind)[self.kind.currentIndex()], self.target.text()
        self.work("Working", lambda _: history.watch(self.project, kind, typed), self._load)

    def _remove(self) -> None:
        def remove(_: object) -> None:
            for one in chosen:
                history.unwatch(self.project, one.id)

        chosen = self.table.selected()
        self.work("Working", remove, self._load)
