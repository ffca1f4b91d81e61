"""What the view's cards are made of."""

import time
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget

from seekers_gui.core.events import Report
from seekers_gui.ui.jobs import BackgroundJob
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import Part, column, label
from seekers_gui.ui.widgets.feedback import ProgressStrip
from seekers_gui.ui.widgets.table import Table, TableColumn

T = TypeVar("T")

CARD_MARGIN = 14

_REST_IN_A_CRAWL, _LONGEST_REST = 5, 60


class Listing(QStackedWidget, Generic[T]):
    """A table without a header, or a note while it has no rows."""

    def __init__(self, name: str, columns: Sequence[TableColumn[T]], key: Callable[[T], Hashable]) -> None:
        super().__init__()
        self.table, self.note = Table(name, columns, key), label(role="muted", wrap=True)
        self.table.horizontalHeader().hide()
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        if not any(shown.below for shown in columns):
            self.table.verticalHeader().setDefaultSectionSize(27)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.note)
        self.addWidget(self.table)

    def fill(self, rows: Sequence[T], nothing: str = "") -> None:
        self.table.set_rows(rows)
        self.note.setText(nothing)
        self.setCurrentIndex(bool(rows))


class BackgroundWork(ProgressStrip):
    """A progress strip that runs long work. The work goes on while another view is shown."""

    done = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(self.stop)
        self._session = session
        self._job: BackgroundJob | None = None
        self._waiting: Callable[[Report], object] | None = None
        session.polled.connect(self._run_waiting)

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.ended is None

    def catch_up(self, work: Callable[[Report], object]) -> None:
        """Runs `work` after the work under way.

        A read-only project cannot store the result, so there it runs only once.
        """
        if self._job is None or not self._session.project.db.obstacle:
            self._waiting = work
            self._run_waiting()

    def run(self, work: Callable[[Report], object]) -> None:
        self.stop()
        self._job = self._session.jobs.run(self, work, self._finish, progress=self.report, ended=self.hide)

    def stop(self) -> None:
        self._waiting = None
        self.hide()
        if self._job:
            self._job.cancel()

    def _finish(self, result: object) -> None:
        self.done.emit(result)
        self._run_waiting()

    def _run_waiting(self) -> None:
        """Starts the waiting work, after a rest that leaves a running crawl its share of the processor."""
        job = self._job
        if self._waiting is None or self.busy:
            return
        due = job.ended + min(_REST_IN_A_CRAWL * (job.ended - job.began), _LONGEST_REST) if job and job.ended else 0
        if not self._session.running or time.monotonic() > due:
            self.run(self._waiting)


def card(owner: QFrame, heading: Part, body: QStackedWidget, *below: Part) -> None:
    owner.setProperty("role", "card")
    owner.setLayout(column(heading, body, *below, margin=CARD_MARGIN, grow=body))
