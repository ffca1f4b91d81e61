"""Exporting a set of pages."""

import dataclasses
import os
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from seekers_gui.core.corpus.filters import PageFilter, typed_filter
from seekers_gui.core.corpus.formats import FOLDER, FORMATS, ExportFormat, by_ending
from seekers_gui.core.errors import UserError
from seekers_gui.core.wording import counted
from seekers_gui.project.publish import exporting, snapshots
from seekers_gui.project.publish.exporting import Exported, Target
from seekers_gui.ui import words
from seekers_gui.ui.jobs import BackgroundJob, Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.views.base import View
from seekers_gui.ui.widgets.basics import OneLine, button, column, combo, frame, label, retitle, row, rule, say, tip
from seekers_gui.ui.widgets.dialog import ProjectDialog, choose_target, free_place, typed_path
from seekers_gui.ui.widgets.teaching import LabelInvitation

_USUAL_COLUMNS = [
    *("headline", "url", "site", "published", "author", "language"),
    *("words", "score", "label", "tags", "note", "fetched_at", "text"),
]
_TYPING_MILLISECONDS = 250
_PREFERENCE, _COLUMNS = "export_format", "export_columns"


class ExportDialog(ProjectDialog):
    """The dialog that exports a set of pages in one of the formats."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Export", "Each page comes with where, when and how it was found.", 620)
        shown = (choice for view in parent.findChildren(View) if view.isVisible() for choice in view.on_screen())
        self._sets = list(dict.fromkeys((*shown, PageFilter(corpus=True), PageFilter())))
        self._counting = BackgroundJob(self)
        self._replaceable: Path | None = None
        self._written = Path()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._count)
        self.invitation = LabelInvitation(self)
        self.form = frame(column(self.invitation, *self._page_fields(), rule(), *self._file_fields(), None, gap=12))
        self.outcome, self.notes = label(role="heading", wrap=True), label(wrap=True)
        self.place_written = OneLine(role="muted")
        self._summary = frame(column(self.outcome, self.place_written, self.notes, margin=16), "note")
        self.stack(self.form, self._summary)
        self.show_folder = self.add_button("Show in its folder", self._show_folder, primary=False)
        self.go = self.add_button("Export", self._export)
        self.strip.cancel.clicked.connect(lambda: self._typing.start())
        self._summary.hide()
        self.show_folder.hide()
        last = session.preferences.get(_PREFERENCE, "")
        self.format.setCurrentIndex(next((at for at, known in enumerate(FORMATS) if known.key == last), 0))
        self._follow_format()
        Reader(self.jobs, self).ask(lambda: [one.name for one in snapshots.all_snapshots(self.project)], self._offer)
        self._count()

    def choose_snapshot(self, name: str) -> None:
        self._offer([name])
        self.source.setCurrentIndex(self.source.findData(name))
        self._count()

    def _page_fields(self) -> list[QWidget]:
        self.pages = combo("Pages", (words.capitalized(choice.in_brief()) for choice in self._sets))
        self.pages.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.source, self.count = combo("Snapshot"), label("Counting…", "pill")
        self.source.addItem("As they are now", "")
        self.as_of = QLineEdit(placeholderText="YYYY-MM-DD")
        for box in (self.pages, self.source):
            box.currentIndexChanged.connect(lambda _: self._typing.start())
        self.as_of.textChanged.connect(lambda _: self._typing.start())
        hint = "To export fewer, narrow the list in Pages and export from there."
        source, day = (
            self.field("search", "Snapshot", self.source),
            self.field("as_of", "Or as they were on (UTC)", self.as_of),
        )
        when = row(column(source, None), column(day, None), gap=12, grow=(1, 1))
        return [self.field("pages", "Pages", self.pages, hint, self.count), frame(when)]

    def _column_field(self) -> QWidget:
        self.columns = QListWidget()
        self.columns.setFlow(QListWidget.Flow.LeftToRight)
        self.columns.setWrapping(True)
        self.columns.setFixedHeight(106)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        meanings, chosen = exporting.field_meanings(), self.session.preferences.get(_COLUMNS, _USUAL_COLUMNS)
        for name in dict.fromkeys(name for name in (*_USUAL_COLUMNS, *meanings) if name in meanings):
            item = QListWidgetItem(name, self.columns)
            item.setSizeHint(QSize(138, 28))
            item.setToolTip(tip(meanings[name]))
            item.setCheckState(Qt.CheckState.Checked if name in chosen else Qt.CheckState.Unchecked)
        return self.field("columns", "Columns", self.columns)

    def _chosen_columns(self) -> tuple[str, ...]:
        items = map(self.columns.item, range(self.columns.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def _file_fields(self) -> list[QWidget]:
        self.format = combo("Format", (f"{one.name} ({one.ending})" if one.ending else one.name for one in FORMATS))
        self.by_site, self.out = QCheckBox("A node for each site"), QLineEdit()
        self.posts, self.pseudonyms = QCheckBox("A row for each post"), QCheckBox("Pseudonyms for writers")
        self.posts.toggled.connect(lambda _: self._follow_format())
        self._use = label(role="small", wrap=True)
        self.format.setMaxVisibleItems(len(FORMATS))
        self.format.currentIndexChanged.connect(lambda _: self._follow_format())
        self.out.textEdited.connect(self._follow_name)
        self.out.textChanged.connect(lambda _: self._forget_consent())
        self.browse = button("Choose…", self._browse)
        kind = frame(column(self.field("format", "Format", self.format, "", self.by_site), self._use, gap=5))
        self._columns = self._column_field()
        return [
            kind,
            frame(row(self.pseudonyms, self.posts, None, gap=20)),
            self._columns,
            self.field("out", "Save as", self.out, "", self.browse),
        ]

    @property
    def _format(self) -> ExportFormat:
        return FORMATS[self.format.currentIndex()]

    @property
    def _by_post(self) -> bool:
        return self._format.is_table and self.posts.isChecked()

    def _choice(self) -> PageFilter:
        """Returns the pages to export, or raises a `UserError` that names the field at fault."""
        as_of = typed_filter({"as_of": self.as_of.text()}, corpus=False, label=None).as_of
        return dataclasses.replace(self._sets[self.pages.currentIndex()], as_of=as_of)

    def _offer(self, names: list[str]) -> None:
        for name in names:
            if self.source.findData(name) < 0:
                self.source.insertItem(1, name, name)

    def _count(self) -> None:
        self._counting.cancel()
        try:
            choice, snapshot = self._choice(), self.source.currentData()
        except UserError:
            # It may be half typed. Export names the mistake.
            self.count.setText("? pages")
            return
        self._counting = self.jobs.run(
            self,
            lambda report: exporting.count_pages(self.project, choice, report, snapshot),
            lambda count: self.count.setText(counted(count, "page")),
            self.complain,
            lambda _, done, total: self.count.setText(f"Counting… {done / total:.0%}" if total else "Counting…"),
        )

    def _path(self) -> Path:
        """Returns the place to write to, with the format's ending. A bare name is put beside the project."""
        typed = self.out.text().strip().rstrip("/" + os.sep)
        return self.project.path.parent / typed_path(_stem(typed) + self._format.ending)

    def _follow_format(self) -> None:
        self._use.setText(self._format.use)
        self.by_site.setVisible(self._format.is_graph)
        self.posts.setVisible(self._format.is_table)
        self._columns.setVisible(self._format.has_columns and not self._by_post)
        if self._by_post:
            self._use.setText("A row for each post of a thread, with its writer, its time, and its quotes apart.")
        QTimer.singleShot(0, self, self.fit)
        if not self.out.text().strip():
            name = f"{self.project.name} {'corpus' if self._sets[0] == PageFilter(corpus=True) else 'pages'}"
            self.out.setText(str(free_place(self.project.path.parent, name, self._format.ending)))
        elif not self.out.text().lower().endswith(self._format.ending) or self._format is FOLDER:
            self.out.setText(_stem(self.out.text()) + self._format.ending)

    def _follow_name(self, name: str) -> None:
        if known := by_ending(name):
            self.format.setCurrentIndex(FORMATS.index(known))

    def _browse(self) -> None:
        kinds = f"{self._format.name} (*{self._format.ending})"
        if path := choose_target(self, "Export as", self._path(), kinds):
            self.out.setText(str(path))
            self._follow_name(path.name)
            self._follow_format()
            # The system's dialog has asked about this name.
            self._replaceable = path

    def _forget_consent(self) -> None:
        self._replaceable = None
        retitle(self.go, "Export")
        self.clear_mistakes()

    def _target(self) -> Target:
        if not self.out.text().strip():
            raise UserError("Give the export a name.", "out")
        kind = self._format
        columns = self._chosen_columns() if kind.has_columns and not self._by_post else None
        by_site = kind.is_graph and self.by_site.isChecked()
        target = Target(self._path(), kind is FOLDER, by_site, columns, self._by_post, self.pseudonyms.isChecked())
        exporting.check_target(self.project, target)
        if target.path.is_file() and target.path != self._replaceable:
            self._replaceable = target.path
            retitle(self.go, "Replace")
            raise UserError(f"{target.path.name} is there already. Replace it, or give another name.", "out")
        return target

    def _export(self) -> None:
        self.clear_mistakes()
        try:
            choice, snapshot, target = self._choice(), self.source.currentData(), self._target()
        except UserError as error:
            self.complain(error)
            return
        self._counting.cancel()
        self.session.preferences.put(_PREFERENCE, self._format.key)
        if target.columns:
            self.session.preferences.put(_COLUMNS, list(target.columns))
        self.work(
            "Exporting",
            lambda report: exporting.export(self.project, target, choice, report, snapshot),
            lambda exported: self._finish(target, exported),
        )

    def complain(self, error: UserError) -> None:
        super().complain(error)
        QTimer.singleShot(0, self, self.fit)

    def _finish(self, target: Target, exported: Exported) -> None:
        self._written = target.path
        self.outcome.setText(f"Exported {exported.amount}")
        self.place_written.setText(str(target.path))
        say(self.notes, "\n".join(exported.notes))
        for part in (self.form, self.go, self.intro):
            part.hide()
        self._summary.show()
        self.show_folder.show()
        retitle(self.dismiss, "Close")
        self.dismiss.setFocus()
        QTimer.singleShot(0, self, self.fit)

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._written if self._written.is_dir() else self._written.parent))

    def done(self, result: int) -> None:
        self._typing.stop()
        self._counting.cancel()
        super().done(result)


def _stem(name: str) -> str:
    known = by_ending(name)
    return name[: -len(known.ending)] if known else name
