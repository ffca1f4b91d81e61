"""The menus' commands that need no dialog of their own."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGridLayout, QWidget

from seekers_gui import __version__
from seekers_gui.core.events import Phase
from seekers_gui.core.wording import counted
from seekers_gui.project import labelling, topic
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import label
from seekers_gui.ui.widgets.dialog import Dialog, choose_file, choose_target

if TYPE_CHECKING:
    from seekers_gui.ui.window import MainWindow

_KEYS = {
    "Go to a view": "Ctrl+1 to Ctrl+7",
    "Start, pause, stop the crawl": "Ctrl+R, Ctrl+P, Ctrl+.",
    "Label as relevant": "R",
    "Label as irrelevant": "I",
    "Skip a page in Review": "S",
    "More like this page in Review": "M",
    "Undo the last labels": "U or Ctrl+Z",
    "Search the pages": "Ctrl+F",
    "Pin, drop URLs in Frontier": "P, D",
    "Copy a table's rows": "Ctrl+C",
}
_ABOUT = (
    "A focused crawler: from example documents to a corpus that you can defend.\n\n"
    "Seekers is free software under the MIT licence. It uses Qt through PySide6 under the LGPL, "
    "and the typeface Inter under the Open Font License."
)


def toggle_pause(session: Session) -> None:
    if session.progress and session.progress.phase == Phase.PAUSED:
        session.resume()
    else:
        session.pause()


def undo_labels(session: Session) -> None:
    session.undo(lambda pages: session.tell(f"Undid {counted(len(pages), 'label')}." if pages else "No label to undo."))


def import_labels(parent: QWidget, session: Session) -> None:
    def store() -> int:
        verdicts = labelling.verdicts_for(session.project, {}, path)
        labelling.label_pages(session.project, verdicts)
        return len(verdicts)

    if path := choose_file(parent, "Import a table of URLs and labels"):
        session.change(store, lambda count: session.tell(f"Stored {counted(count, 'label')}."))


def save_topic(parent: QWidget, session: Session) -> None:
    suggested = session.project.path.with_name(f"{session.project.name} topic.json")
    if path := choose_target(parent, "Save the topic for another project", suggested, "Topics (*.json)"):
        session.change(
            lambda: topic.save_topic(session.project, path), lambda _: session.tell(f"Saved the topic in {path}.")
        )


def show_keys(window: "MainWindow") -> None:
    dialog, grid = Dialog(window, window.jobs, "Keyboard shortcuts", width=440), QGridLayout()
    grid.setVerticalSpacing(10)
    modifier = QKeySequence("Ctrl+X").toString(QKeySequence.SequenceFormat.NativeText).removesuffix("X")
    for at, (action, keys) in enumerate(_KEYS.items()):
        grid.addWidget(label(action), at, 0)
        grid.addWidget(label(keys.replace("Ctrl+", modifier), "pill"), at, 1)
    dialog.body.addLayout(grid)
    _show(dialog)


def show_about(window: "MainWindow") -> None:
    _show(Dialog(window, window.jobs, f"Seekers {__version__}", _ABOUT, 440))


def _show(dialog: Dialog) -> None:
    dialog.dismiss.setText("Close")
    dialog.open()
