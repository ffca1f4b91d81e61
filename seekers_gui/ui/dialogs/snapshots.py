"""Taking, exporting and deleting snapshots."""

from PySide6.QtWidgets import QLineEdit, QWidget

from seekers_gui.core.corpus.audits import Snapshot
from seekers_gui.core.wording import counted
from seekers_gui.project.publish import snapshots
from seekers_gui.ui import words
from seekers_gui.ui.dialogs.export import ExportDialog
from seekers_gui.ui.help.glossary import explained
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row
from seekers_gui.ui.widgets.dialog import ProjectDialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn

_INTRO = "Freeze the corpus, to export it again, the same, after more crawling and labelling."
_COLUMNS: tuple[TableColumn[Snapshot], ...] = (
    TableColumn(
        "Name", lambda one: f"{one.name} ({counted(one.erased, 'page')} erased since)" if one.erased else one.name
    ),
    TableColumn("Taken", lambda one: words.moment(one.taken_at), 110),
    TableColumn("Pages", lambda one: f"{one.pages:,}", 85, number=True),
    TableColumn("Model", lambda one: str(one.model_version), 75, number=True, term="Model"),
    TableColumn("Cut-off", lambda one: f"{one.cutoff:.2f}", 85, number=True, term="Cut-off"),
)


class SnapshotsDialog(ProjectDialog):
    """The dialog that takes, exports and deletes snapshots."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Snapshots", _INTRO, 680, dismiss="Close")
        self.name = QLineEdit(placeholderText="paper-first-submission")
        self.take = explained(button("Take a snapshot", self._take, "primary"), "Snapshot")
        self.take.setDefault(True)
        self.table = Table("Snapshots", _COLUMNS, lambda one: one.id)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.export, self.delete = button("Export…", self._export, icon="export"), button("Delete…", self._ask)
        self.table.act_on_selection(self.export, self.delete)
        self.question, self.confirm = label(wrap=True), button("Delete for good", self._delete)
        self._asking = frame(row(self.question, self.confirm, margin=10, grow=self.question), "note", "against")
        self.table.chosen.connect(self._asking.hide)
        listed = frame(column(self.table, row(self.export, self.delete, None), self._asking, grow=self.table))
        self._asking.hide()
        self._list = OrEmpty(listed, "clock", "No snapshot yet", "Take one before you analyse or cite the corpus.")
        self._list.setMinimumHeight(280)
        self.stack(self.field("name", "Name", self.name, "", self.take), self._list, grow=self._list)
        self._load()

    def _load(self, _: object = None) -> None:
        self.work("Reading the snapshots", lambda _: snapshots.all_snapshots(self.project), self._show)

    def _show(self, every: list[Snapshot]) -> None:
        self._list.fill(bool(every))
        self.table.set_rows(every[::-1])
        self.table.selectRow(0)
        self._asking.hide()

    def _take(self) -> None:
        project, name = self.project, self.name.text()
        if not self.working:
            self.work("Freezing the corpus", lambda report: snapshots.take_snapshot(project, name, report), self._load)

    def _export(self) -> None:
        dialog = ExportDialog(self.session, self)
        dialog.choose_snapshot(self.table.selected()[0].name)
        dialog.open()

    def _ask(self) -> None:
        self.question.setText(f"Without “{self.table.selected()[0].name}”, that corpus cannot be exported again.")
        self._asking.show()

    def _delete(self) -> None:
        name = self.table.selected()[0].name
        self.work("Deleting the snapshot", lambda _: snapshots.delete_snapshot(self.project, name), self._load)
