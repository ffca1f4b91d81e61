"""Renaming and deleting tags, and choosing their keys."""

from PySide6.QtWidgets import QWidget

from seekers_gui.core.corpus.coding import TAG_KEYS, Tag
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.wording import counted
from seekers_gui.project.check import coding
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, combo, frame, label, row
from seekers_gui.ui.widgets.dialog import AskDialog, ProjectDialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn, count_column

_INTRO = "In Review and Pages, a tag's key puts it on a page or takes it off."
_COLUMNS: tuple[TableColumn[Tag], ...] = (
    TableColumn("Tag", lambda one: one.name, order=lambda one: one.name.casefold()),
    TableColumn("Key", lambda one: one.key, 70),
    count_column("Pages", lambda one: one.pages, 90),
)


class TagsDialog(ProjectDialog):
    """The dialog that renames and deletes tags, and chooses their keys."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Tags", _INTRO, 600, dismiss="Close")
        self.table = Table("Tags", _COLUMNS, lambda one: one.name)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.key = combo("Key", ("No key", *(f"Key {key}" for key in TAG_KEYS)))
        self.key.activated.connect(self._set_key)
        self.pages, self.rename = button("Show its pages", self._show_pages), button("Rename…", self._rename)
        self.delete, self.confirm = button("Delete…", self._ask), button("Delete the tag", self._delete)
        self.table.act_on_selection(self.pages, self.rename, self.delete)
        self.question = label(wrap=True)
        self._asking = frame(row(self.question, self.confirm, margin=10, grow=self.question), "note", "against")
        actions = row(self.pages, None, self.key, self.rename, self.delete)
        listed = frame(column(self.table, actions, self._asking, grow=self.table))
        self._list = OrEmpty(listed, "tag", "No tag yet", "Press T on a page in Review or Pages to make one.")
        self._list.setMinimumHeight(320)
        self.stack(self._list, grow=self._list)
        self.table.chosen.connect(self._follow)
        self._load()

    @property
    def _tag(self) -> Tag:
        return self.table.selected()[0]

    def _load(self, _: object = None) -> None:
        self.work("Reading the tags", lambda _: coding.all_tags(self.project), self._show)

    def _show(self, tags: list[Tag]) -> None:
        self._list.fill(bool(tags))
        self.table.set_rows(tags)
        if not self.table.selected():
            self.table.selectRow(0)
            self.table.setFocus()
        self._follow()

    def _follow(self) -> None:
        self._asking.hide()
        self.key.setEnabled(bool(self.table.selected()))
        if self.table.selected():
            self.key.setCurrentIndex(("", *TAG_KEYS).index(self._tag.key))

    def _set_key(self, at: int) -> None:
        name, key = self._tag.name, ("", *TAG_KEYS)[at]
        self.work("Setting the key", lambda _: coding.set_tag_key(self.project, name, key), self._load)

    def _show_pages(self) -> None:
        self.session.show_pages(PageFilter(tag=self._tag.name))
        self.accept()

    def _rename(self) -> None:
        name = self._tag.name
        dialog = AskDialog(self, self.jobs, "Rename the tag", "The name of another tag merges the two.", "Name")
        dialog.editor.setText(name)
        dialog.accepted.connect(self._load)
        dialog.ask("Rename", lambda new_name: coding.rename_tag(self.project, name, new_name))

    def _ask(self) -> None:
        pages = counted(self._tag.pages, "page")
        self.question.setText(f"“{self._tag.name}” comes off {pages}. Snapshots keep it, and Ctrl+Z brings it back.")
        self._asking.show()

    def _delete(self) -> None:
        name = self._tag.name
        self.work("Deleting the tag", lambda _: coding.delete_tag(self.project, name), self._load)
