"""The lists of the URLs that failed or are held, and of the seeds."""

import dataclasses

from PySide6.QtWidgets import QWidget

from seekers_gui.core.causes import cause_in_words
from seekers_gui.core.states import UrlState
from seekers_gui.core.wording import counted
from seekers_gui.project.check import sets
from seekers_gui.project.check.sets import ListedUrl, UrlChoice, UrlListing
from seekers_gui.project.collect import steering
from seekers_gui.ui import words
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import OneLine, button, column, frame, open_in_browser, row, search_box
from seekers_gui.ui.widgets.dialog import ProjectDialog, choose_table
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn

_SHOWN = 1000
_TITLES = {"failed": "URLs that failed", "held": "URLs that are held back", "seeds": "Seeds"}
_AGAIN = {"failed": "Try again", "held": "Fetch anyway", "seeds": "Try again"}


def _outcome(one: ListedUrl) -> str:
    return cause_in_words(one.cause if one.state in (UrlState.FAILED, UrlState.HELD) else one.state)


_COLUMNS: tuple[TableColumn[ListedUrl], ...] = (
    TableColumn(
        "URL",
        lambda one: words.address(one.url),
        below=lambda one: one.found_on and f"Found on {words.address(one.found_on)}",
        order=lambda one: one.url,
    ),
    TableColumn("What became of it", _outcome, 280, below=lambda one: one.detail, order=_outcome),
)


class UrlsDialog(ProjectDialog):
    """The dialog that lists the URLs that failed or are held."""

    def __init__(self, session: Session, parent: QWidget, choice: UrlChoice) -> None:
        super().__init__(
            session, parent, _TITLES[choice.kind], choice.cause and cause_in_words(choice.cause), 820, "Close"
        )
        self.urls = UrlTable(self, choice)
        self.body.addWidget(self.urls)


class UrlTable(QWidget):
    """A list of URLs with what became of each, which can be searched, queued again and exported."""

    def __init__(self, dialog: ProjectDialog, choice: UrlChoice) -> None:
        super().__init__()
        self._dialog, self._session, self._project, self._choice = dialog, dialog.session, dialog.project, choice
        self._reader = Reader(dialog.jobs, self)
        self.search, self.count = search_box("Find an address"), OneLine(role="muted")
        self.search.setFixedWidth(240)
        self.table = Table(_TITLES[choice.kind], _COLUMNS, lambda one: one.url)
        hint = "robots.txt still holds" if choice.kind == "held" else "For those that failed"
        self.again = button(_AGAIN[choice.kind], self._queue, hint=hint)
        self.save = button("Export…", self._export, icon="export")
        self.table.act_on_selection(self.again)
        self.table.extras = {"Open in the browser": lambda one: open_in_browser(one.url)}
        self.table.doubleClicked.connect(lambda index: open_in_browser(self.table.rows[index.row()].url))
        self._list = OrEmpty(self.table, "search", "No such URL", "")
        self._list.setMinimumHeight(380)
        head = frame(row(self.search, 6, self.count, self.again, self.save, grow=self.count))
        self.setLayout(column(head, self._list, gap=14, grow=self._list))
        self.search.textChanged.connect(self._load)
        self._load()

    def _load(self) -> None:
        choice = self._choice = dataclasses.replace(self._choice, containing=self.search.text().strip())
        self._reader.ask(lambda: sets.list_urls(self._project, choice, _SHOWN), self._show, self._dialog.complain)

    def _show(self, found: UrlListing) -> None:
        self.table.set_rows(found.rows)
        self._list.fill(bool(found.rows))
        total = counted(found.total, "URL")
        self.count.setText(total if found.total <= _SHOWN else f"The first {_SHOWN:,} of {total}")

    def _queue(self) -> None:
        def done(count: int) -> None:
            self._session.touch()
            self._session.tell(f"Queued {counted(count, 'URL')}.")
            self._load()

        ids = [one.id for one in self.table.selected()]
        self._dialog.work("Queueing", lambda _: steering.queue_again(self._project, ids), done)

    def _export(self) -> None:
        choice = self._choice
        if path := choose_table(self, "Export the whole list", self._project, choice.kind):
            self._dialog.work(
                "Exporting",
                lambda _: sets.export_urls(self._project, choice, path),
                lambda count: self._session.tell(f"Exported {counted(count, 'URL')}."),
            )
