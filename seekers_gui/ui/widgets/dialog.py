"""What dialogs have: a title, fields with their mistakes beside them, and long work that can be cancelled."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLabel, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.paths import user_path
from seekers_gui.project.project import OpenProject
from seekers_gui.ui import words
from seekers_gui.ui.help.window import help_for
from seekers_gui.ui.jobs import BackgroundJob, Jobs
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import Part, button, column, frame, label, named, row, say, set_tone, shortcut
from seekers_gui.ui.widgets.feedback import ProgressStrip

T = TypeVar("T")


class Dialog(QDialog):
    """The base of every dialog, with a title, fields that show their mistakes, and work that can be cancelled.

    Fill `body`, and show it with `open`, which does not block. It is deleted when it closes.
    """

    sole_field = ""
    """The name of the dialog's only field, if it has just one. Every mistake is then shown there."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, title: str, intro: str = "", width: int = 560, dismiss: str = "Cancel"
    ) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self.heading, self.intro = label(title, "title"), label(role="muted", wrap=True)
        self.problem = label(role="error", wrap=True)
        self.strip = ProgressStrip(self.cancel_work)
        self.dismiss = button(dismiss, self.reject)
        self.body = column(gap=14)
        self.footer = row(self.strip, None, self.dismiss, grow=(100, 1, 0))
        self.head = row(self.heading, None, gap=6)
        head = column(self.head, self.intro, gap=4)
        self.setLayout(column(head, self.body, self.problem, self.footer, gap=16, margin=24, grow=self.body))
        say(self.intro, intro)
        self.problem.hide()
        shortcut(self, "F1", lambda: help_for(self))
        self._job: BackgroundJob | None = None
        self._actions: list[QPushButton] = []
        self._locked: list[QPushButton] = []
        self._fields: dict[str, tuple[QWidget, QLabel]] = {}

    @property
    def working(self) -> bool:
        return self._job is not None

    def stack(self, *parts: QWidget, grow: QWidget | None = None) -> None:
        """Adds widgets to `body`, one below the other."""
        for part in parts:
            self.body.addWidget(part, int(part is grow))

    def add_button(self, text: str, act: Callable[[], object], *, primary: bool = True) -> QPushButton:
        """Adds a button at the foot, which is disabled while work is under way."""
        made = button(text, act, "primary" if primary else "")
        made.setDefault(primary)
        self.footer.addWidget(made)
        self._actions.append(made)
        return made

    def field(self, name: str, title: str, editor: QWidget, hint: str = "", *beside: Part) -> QWidget:
        """Puts an editor under its title. A `UserError` whose field is `name` is shown below it."""
        mistake, note, caption = label(role="error", wrap=True), label(role="small", wrap=True), label(role="strong")
        editor.setAccessibleName(title or editor.accessibleName())
        editor.setAccessibleDescription(hint)
        editors = row(editor, *beside, grow=editor)
        made = frame(column(caption, editors, mistake, note, gap=5, grow=editors))
        say(caption, title)
        say(note, hint)
        mistake.hide()
        self._fields[name] = editor, mistake
        return made

    def work(self, doing: str, work: Callable[[Report], T], done: Callable[[T], object]) -> None:
        """Runs `work` off the GUI thread, in place of any earlier work, and shows its progress and its mistakes."""
        self.cancel_work()
        self.clear_mistakes()
        self._locked = [action for action in self._actions if action.isEnabled()]
        for action in self._locked:
            action.setEnabled(False)
        self.strip.report(doing, 0, 0)
        self._job = self.jobs.run(self, work, done, self.complain, self.strip.report, ended=self._end_work)

    def fit(self) -> None:
        """Takes the height that its contents need, which may be less than it has."""
        self.resize(self.width(), self.heightForWidth(self.width()))

    def cancel_work(self) -> None:
        if self._job:
            self._job.cancel()
            self._end_work()

    def complain(self, error: UserError) -> None:
        editor, mistake = self._fields.get(self.sole_field or error.field, (None, self.problem))
        say(mistake, error.brief if editor else error.message)
        if editor:
            set_tone(editor, "against")
            self.reveal(editor)

    def reveal(self, editor: QWidget) -> None:
        """Brings a field with a mistake before the user."""
        editor.setFocus()

    def mistake(self, name: str) -> str:
        return self._fields[name][1].text()

    def clear_mistakes(self) -> None:
        say(self.problem, "")
        for editor, mistake in self._fields.values():
            set_tone(editor, "")
            say(mistake, "")

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        # Qt makes no room for a text that wraps.
        if event.type() == QEvent.Type.LayoutRequest and (layout := self.layout()):
            self.resize(self.width(), max(self.height(), layout.minimumHeightForWidth(self.width())))
        return handled

    def showEvent(self, event: QShowEvent) -> None:
        """Sets the order of the Tab key, so that it reaches the foot last although the foot was made first."""
        stops = sorted(_tab_stops(self), key=lambda stop: self.footer.indexOf(stop) >= 0 or stop is self.strip.cancel)
        for before, after in itertools.pairwise(stops):
            self.setTabOrder(before, after)
        if self.focusWidget() in (None, self.dismiss):
            next((stop for stop in stops if stop.isEnabled() and stop.isVisibleTo(self)), self).setFocus()
        super().showEvent(event)

    def done(self, result: int) -> None:
        self.cancel_work()
        super().done(result)

    def _end_work(self) -> None:
        self._job = None
        self.strip.hide()
        for action in self._locked:
            action.setEnabled(True)
        self._locked = []


def _tab_stops(dialog: QDialog) -> Iterator[QWidget]:
    widget = dialog.nextInFocusChain()
    while widget is not None and widget is not dialog:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        widget = widget.nextInFocusChain()


def choose_files(parent: QWidget, title: str) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title)[0]]


def choose_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, "", kinds)[0]
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_target(parent: QWidget, title: str, suggested: Path, kinds: str, ending: str = "") -> Path | None:
    """Asks where to save a file.

    A name without an ending gets `ending`, and a number too if that file exists, since the user was not asked about
    replacing it.
    """
    if not (name := QFileDialog.getSaveFileName(parent, title, str(suggested), kinds)[0]):
        return None
    path = Path(name)
    return free_place(path.parent, path.name, ending) if ending and not path.suffix else path


def choose_table(parent: QWidget, title: str, project: OpenProject, name: str) -> Path | None:
    suggested = project.path.with_name(f"{project.name}-{name}.xlsx")
    return choose_target(parent, title, suggested, "Excel workbook (*.xlsx);;CSV table (*.csv)", ".xlsx")


def typed_path(text: str) -> Path:
    return user_path(text.strip())


def free_place(parent: Path, name: str, ending: str = "") -> Path:
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(place for one in names if not os.path.lexists(place := parent / f"{one}{ending}"))


class ProjectDialog(Dialog):
    """The base of the dialogs that work on the open project."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, intro: str = "", width: int = 560, dismiss: str = "Cancel"
    ) -> None:
        super().__init__(parent, session.jobs, title, intro, width, dismiss)
        self.session, self.project = session, session.project


class AskDialog(Dialog):
    """A dialog that asks for one line of text."""

    sole_field = "answer"

    def __init__(self, parent: QWidget, jobs: Jobs, title: str, intro: str, question: str) -> None:
        super().__init__(parent, jobs, title, intro, 440)
        self.editor = QLineEdit()
        self.body.addWidget(self.field("answer", question, self.editor))

    def ask(self, verb: str, use: Callable[[str], object]) -> None:
        """Opens the dialog. `use` gets the answer off the GUI thread, and may refuse it with a `UserError`."""

        def submit() -> None:
            if answer := self.editor.text().strip():
                self.work("Saving", lambda _: use(answer), lambda _: self.accept())
            else:
                self.complain(UserError("Type something here first."))

        self.confirm = self.add_button(verb, submit)
        self.editor.selectAll()
        self.open()


class Problems(QWidget):
    """A list of what could not be read.

    It shows the first few problems, and all on request. Without any it takes no room.
    """

    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._dialog = dialog
        self.sentences: Sequence[str] = ()
        self._first = label(role="error", wrap=True)
        self._first.setMinimumWidth(1)
        self.more = button("Show all", self._show_all, "link")
        self.setLayout(row(self._first, column(None, self.more), grow=self._first))
        self.hide()

    def tell(self, sentences: Sequence[str]) -> None:
        self.sentences = sentences
        self._first.setText(words.first_few(sentences))
        self.more.setVisible(self._first.text() != "\n".join(sentences))
        self.setVisible(bool(sentences))

    def _show_all(self) -> None:
        dialog = Dialog(self, self._dialog.jobs, "What was passed over", width=720, dismiss="Close")
        text = QPlainTextEdit("\n\n".join(self.sentences), readOnly=True, tabChangesFocus=True)
        dialog.stack(named(text, "What was passed over"))
        dialog.resize(720, 480)
        dialog.open()
