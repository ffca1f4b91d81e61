"""Erasing a page, a site or a writer, after a look at what that takes."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QRadioButton, QWidget

from seekers_gui.project.upkeep import erasing
from seekers_gui.project.upkeep.erasing import Erasure
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row
from seekers_gui.ui.widgets.dialog import ProjectDialog

_INTRO = "On a data subject's request: from pages, labels, snapshots, audits and models."
_LISTED = 200


class EraseDialog(ProjectDialog):
    """The dialog that shows what erasing a page, a site or a writer would take, and then erases it."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Erase on request", _INTRO, 620)
        self.page, self.site = QRadioButton("A page, with its copies"), QRadioButton("A site, with its subdomains")
        self.writer, self.name = QRadioButton("A writer on a site"), QLineEdit()
        self._name = self.field("writer", "Writer's name", self.name, "As it stands above their posts.")
        self._name.hide()
        self.page.setChecked(True)
        self.target = QLineEdit(placeholderText="https://example.org/page")
        self.look = button("See what goes", self._look)
        self.look.setDefault(True)
        self.plan, self.urls = label(wrap=True), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.urls.setAccessibleName("The addresses that go")
        self.urls.setFixedHeight(110)
        self._note = frame(column(self.plan, self.urls, margin=12), "note", "against")
        self.body.addLayout(row(self.page, self.site, self.writer, None, gap=20))
        self.stack(
            self._name, self.field("target", "Address", self.target, erasing.BEYOND_REACH, self.look), self._note
        )
        self.body.addStretch(1)
        self.erase = self.add_button("Erase for good", self._erase, primary=False)
        self.erase.setProperty("role", "against")
        self.target.textChanged.connect(self._forget_plan)
        self.site.toggled.connect(self._forget_plan)
        self.writer.toggled.connect(self._follow_kind)
        self.name.textChanged.connect(self._forget_plan)
        self._forget_plan()
        self.target.setFocus()

    def propose(self, url: str) -> None:
        self.target.setText(url)
        self._look()

    def _follow_kind(self, is_writer: bool) -> None:
        self._name.setVisible(is_writer)
        self._forget_plan()
        self.fit()

    def _forget_plan(self) -> None:
        """Drops the plan, since only what the user has been shown may be erased."""
        self.cancel_work()
        self._note.hide()
        self.erase.setEnabled(False)

    def _look(self) -> None:
        project, typed, site = self.project, self.target.text(), self.site.isChecked()
        name = self.name.text()
        if self.writer.isChecked():
            self.work("Looking", lambda _: erasing.plan_writer_erasure(project, name, typed), self._show)
        else:
            self.work("Looking", lambda _: erasing.plan_erasure(project, typed, site=site), self._show)

    def _show(self, plan: Erasure) -> None:
        self.plan.setText(plan.sentence)
        lines = plan.urls[:_LISTED]
        if len(plan.urls) > _LISTED:
            lines.append(f"and {len(plan.urls) - _LISTED:,} more")
        self.urls.setPlainText("\n".join(lines))
        self.urls.setVisible(bool(plan.urls))
        self._note.show()
        self.erase.setEnabled(True)
        self.fit()

    def _erase(self) -> None:
        project, typed, site = self.project, self.target.text(), self.site.isChecked()
        name = self.name.text()
        if self.writer.isChecked():
            self.work("Erasing", lambda report: erasing.erase_writer(project, name, typed, report), self._erased)
        else:
            self.work("Erasing", lambda report: erasing.erase(project, typed, site=site, report=report), self._erased)

    def _erased(self, _: Erasure) -> None:
        self.session.touch()
        self.session.tell("Erased. Later crawls will not bring it back.")
        self.accept()
