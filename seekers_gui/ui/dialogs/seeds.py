"""The one place for seeds: searching for them, typing them, and seeing what became of them."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget, QWidget

from seekers_gui.core.errors import UserError
from seekers_gui.core.sites import SeedRow
from seekers_gui.core.wording import counted
from seekers_gui.project.check.sets import UrlChoice
from seekers_gui.project.collect import inputs, seeds, steering
from seekers_gui.project.collect.inputs import SeedList
from seekers_gui.project.collect.seed_checks import refused_seeds
from seekers_gui.project.collect.seeds import SeedCandidate
from seekers_gui.project.project import OpenProject
from seekers_gui.ui import words
from seekers_gui.ui.dialogs.seed_search import SeedSearch
from seekers_gui.ui.dialogs.start import Limits, start_crawl
from seekers_gui.ui.dialogs.urls import UrlTable
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import OneLine, button, column, files_in, frame, retitle, row
from seekers_gui.ui.widgets.dialog import Dialog, Problems, ProjectDialog, choose_files


def _seeds_in(text: str, rows: Sequence[SeedRow]) -> SeedList:
    """Reads the seeds in typed text.

    It refuses a line that it does not understand, since the user can mend that on the spot.
    """
    typed = inputs.pasted_seeds(text) if text.strip() else SeedList()
    if typed.problems or (text.strip() and not typed.items):
        raise UserError(words.first_few(typed.problems) or "There is no web address here; list one a line.", "seeds")
    # A row that was read from a file goes with its address, unless the user has deleted that.
    wanted = {"", *typed.items} if typed.items else set()
    return SeedList(typed.items, [], [row for row in rows if row.url in wanted] + typed.rows)


class _Editor(QPlainTextEdit):
    dropped = Signal(list)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := files_in(source):
            self.dropped.emit(files)
        else:
            super().insertFromMimeData(source)


class SeedBox(QWidget):
    """An editor for seeds, which may be typed, pasted or read from files."""

    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._dialog = dialog
        self._rows: list[SeedRow] = []
        self.editor = _Editor(placeholderText="https://example.org/a-page-on-your-topic", tabChangesFocus=True)
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.dropped.connect(self.read)
        self.browse = button("Read a list…", lambda: self.read(choose_files(self, "Read lists of URLs")), icon="folder")
        self.problems = Problems(dialog)
        field = dialog.field("seeds", "Web addresses, one a line", self.editor)
        self.note = OneLine("Text, Markdown, CSV, Excel, or your browser's bookmarks.", "small")
        self.setLayout(column(field, self.problems, row(self.browse, self.note, grow=self.note), grow=field))
        self.setFocusProxy(self.editor)

    def add(self, urls: list[str]) -> None:
        present = set(self.editor.toPlainText().split())
        if new := [url for url in urls if url not in present]:
            self.editor.appendPlainText("\n".join(new))

    def reading(self) -> Callable[[], SeedList]:
        """Returns a function that reads the seeds as they stand now. Any thread may call that function."""
        return functools.partial(_seeds_in, self.editor.toPlainText(), tuple(self._rows))

    def read(self, files: list[Path]) -> None:
        def show(gathered: SeedList) -> None:
            self.add(gathered.items)
            new = {row.url for row in gathered.rows}
            self._rows = [row for row in self._rows if row.url not in new] + gathered.rows
            if titles := dict.fromkeys(title for row in self._rows for title, text in row.cells.items() if text):
                lacking = sum(not row.url for row in self._rows)
                without = f" Without an address: {counted(lacking, 'row')}." if lacking else ""
                self.note.setText(f"The table of sites will also show: {', '.join(titles)}.{without}")
            self.problems.tell(gathered.problems)

        if files:
            self._dialog.work("Reading", lambda _: inputs.gather_seeds([str(file) for file in files]), show)


class SeedsDialog(ProjectDialog):
    """The dialog in which seeds are searched for, added by hand, and listed."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Seeds", width=1080, dismiss="Close")
        self.found, self.seeds, self.urls = SeedSearch(self), SeedBox(self), UrlTable(self, UrlChoice("seeds"))
        self._parts = {"find": self.found, "add": self.seeds, "list": self.urls}
        self.tabs = QTabWidget()
        for title, part in zip(("Search", "Type or paste", "Your seeds"), self._parts.values(), strict=True):
            self.tabs.addTab(frame(column(part, margin=(0, 12, 0, 0))), title)
        self.body.addWidget(self.tabs)
        self.add = self.add_button("Add", lambda: self._add(starts=False), primary=False)
        self.start = self.add_button("Add and start", lambda: self._add(starts=True))
        self.start.setDefault(False)
        self.found.ticked.connect(self._name_buttons)
        self.tabs.currentChanged.connect(self.clear_mistakes)
        self.tabs.currentChanged.connect(self._name_buttons)
        self._name_buttons()
        self.resize(1080, 660)

    @property
    def _part(self) -> QWidget:
        return list(self._parts.values())[self.tabs.currentIndex()]

    def propose(self, part: str) -> None:
        """Goes to a part: find, add or list."""
        self.tabs.setCurrentIndex(list(self._parts).index(part))
        self._part.setFocus()

    def reveal(self, editor: QWidget) -> None:
        """Leaves the focus where it is during a search's planning, which finds its mistakes as the user types."""
        if self._part is not self.found:
            super().reveal(editor)

    def _name_buttons(self) -> None:
        is_search, count = self._part is self.found, len(self.found.chosen()[0])
        retitle(self.add, f"Add {counted(count, 'seed')}" if is_search and count else "Add")
        self.add.setVisible(self._part is not self.urls)
        self.start.setVisible(self._part is not self.urls and not self.session.running)
        for action in (self.add, self.start):
            action.setEnabled(count > 0 or not is_search)

    def _add(self, *, starts: bool) -> None:
        add: Callable[[], _Added] = functools.partial(_add_typed, self.project, self.seeds.reading())
        if self._part is self.found:
            add = functools.partial(_add_found, self.project, *self.found.chosen())
        self.work("Adding", lambda _: add(), lambda added: self._finish(added, starts=starts))

    def _finish(self, added: "_Added", *, starts: bool) -> None:
        session, parent = self.session, self.parentWidget()
        session.touch()
        session.told.emit(" ".join([added.sentence, *added.problems]), bool(added.problems))
        limits = Limits(session.preferences)
        limits.suit(survey=bool(self.project.settings().survey))
        self.accept()
        if starts:
            start_crawl(session, parent, limits.settle())


class _Added(NamedTuple):
    """What came of adding seeds."""

    seeds: int
    examples: int
    problems: list[str]

    @property
    def sentence(self) -> str:
        if self.examples:
            return f"Added {counted(self.seeds, 'seed')} and {counted(self.examples, 'example')}."
        return f"Added {counted(self.seeds, 'seed')}." if self.seeds else "Those have been fetched already."


def _add_typed(project: OpenProject, read: Callable[[], SeedList]) -> _Added:
    typed = read()
    if not typed.items:
        raise UserError("Type or paste a web address first.", "seeds")
    return _Added(steering.add_seeds(project, typed.items, typed.rows), 0, _refusals(project, typed.items))


def _add_found(project: OpenProject, chosen: list[SeedCandidate], examples: list[SeedCandidate]) -> _Added:
    count, fetched = seeds.take(project, chosen, examples)
    return _Added(count, len(fetched.items), fetched.problems + _refusals(project, [one.url for one in chosen]))


def _refusals(project: OpenProject, urls: list[str]) -> list[str]:
    return [refused.sentence for refused in refused_seeds(urls, project.settings())]
