"""Saving the datasheet, with its paragraph for a methods section at hand."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit, QWidget

from seekers_gui.project.publish import datasheets, snapshots
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, row
from seekers_gui.ui.widgets.dialog import ProjectDialog, choose_target
from seekers_gui.ui.widgets.estimates import CorpusChoice

_INTRO = "One web page on how the corpus was made and how good it is, to publish beside it."


class DatasheetDialog(ProjectDialog):
    """The dialog that saves the datasheet, and shows its paragraph for a methods section."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Datasheet", _INTRO, 660, dismiss="Close")
        self.source, self.methods = CorpusChoice(), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.methods.setMinimumHeight(220)
        self.copy = button("Copy the paragraph", lambda: QApplication.clipboard().setText(self.methods.toPlainText()))
        self.body.addWidget(self.field("name", "Describe", self.source))
        self.body.addWidget(self.field("methods", "For your methods section", self.methods), 1)
        self.anonymous = QCheckBox("Anonymous, for blind review")
        hint = (
            "Leaves out your contact and the coders' names. Check the names of the project and of its files yourself."
        )
        self.body.addWidget(self.field("anonymous", "", self.anonymous, hint))
        self.footer.insertLayout(0, row(self.copy))
        self.save_json = self.add_button("Save as JSON…", lambda: self._save(".json", "JSON"), primary=False)
        self.save = self.add_button("Save and open…", lambda: self._save(".html", "Web page"))
        self.source.currentIndexChanged.connect(self._describe)
        Reader(self.jobs, self).ask(lambda: snapshots.all_snapshots(self.project), self.source.offer)
        self._describe()

    def _describe(self) -> None:
        snapshot = self.source.snapshot
        self.methods.clear()
        self.work(
            "Counting",
            lambda report: datasheets.datasheet_of(self.project, snapshot, report)["methods"],
            self.methods.setPlainText,
        )

    def _save(self, ending: str, kind: str) -> None:
        project, snapshot, anonymous = self.project, self.source.snapshot, self.anonymous.isChecked()
        kind = "datasheet-anonymous" if anonymous else "datasheet"
        suggested = project.path.parent / f"{project.name}-{kind}{ending}"
        if path := choose_target(self, "Save the datasheet", suggested, f"{kind} (*{ending})", ending):
            self.work(
                "Writing",
                lambda report: datasheets.write_datasheet(project, [path], snapshot, report, anonymous=anonymous),
                lambda _: self._saved(path),
            )

    def _saved(self, path: Path) -> None:
        self.session.tell(f"Saved the datasheet as {path.name}.")
        if path.suffix.lower() == ".html":
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.absolute()))
