"""Drawing an audit's sample, getting it coded, and reading what it shows."""

import functools
from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from seekers_gui.core.audits import LEAST_SAMPLE, USUAL_SAMPLE, Audit, AuditReport, Item
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.wording import counted
from seekers_gui.project import auditing, snapshots
from seekers_gui.ui.dialogs.coding import CodingDialog
from seekers_gui.ui.dialogs.estimates import CorpusChoice, EstimateCard
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row, rule, say
from seekers_gui.ui.widgets.dialog import Dialog, choose_file, choose_target
from seekers_gui.ui.widgets.feedback import OrEmpty

_INTRO = "Judge a random sample blind, to measure the corpus. No model learns from it."
_SHEETS = "Excel workbook (*.xlsx);;CSV table (*.csv)"
_MOST_PAGES = 5000


class AuditDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, session.jobs, "Audit the corpus", _INTRO, 720)
        self._session, self._project = session, session.project
        self.report: AuditReport | None = None
        self.source, self.sample = CorpusChoice(), QSpinBox(suffix=" pages")
        self.sample.setRange(LEAST_SAMPLE, _MOST_PAGES)
        self.sample.setValue(USUAL_SAMPLE)
        self.sample.setAccessibleName("Size of the sample")
        self.draw = button("Draw a new sample", self._draw)
        advice = "A sample of 200 pages gives the precision to within about ten points."
        self.results = OrEmpty(self._results(), "yes", "No audit yet", advice)
        self.body.addLayout(row(self.source, self.sample, self.draw, grow=self.source))
        self.body.addWidget(rule())
        self.body.addWidget(self.results, 1)
        self.dismiss.setText("Close")
        Reader(self.jobs, self).ask(lambda: snapshots.all_snapshots(self._project), self.source.offer)
        self._load("Reading the audits", lambda _: None)

    def _results(self) -> QWidget:
        self.audits, self.summary = QComboBox(), label(role="small", wrap=True)
        self.audits.setAccessibleName("Which audit")
        self.audits.activated.connect(
            lambda: self._load("Reading the audit", lambda _: None, self.audits.currentData())
        )
        self.precision = EstimateCard("Precision", "of the corpus's pages are relevant")
        self.left_out = EstimateCard("Left out", "relevant pages were fetched, but are not in the corpus")
        self.recall = EstimateCard("Recall", "of the relevant pages fetched are in the corpus")
        cards = row(gap=10)
        for card in (self.precision, self.left_out, self.recall):
            cards.addWidget(card, 1)
        self.standing = label(wrap=True)
        self.settle = button("Settle…", self._settle)
        self.note = frame(row(self.standing, self.settle, margin=12, grow=self.standing), "note")
        self.coder = QLineEdit(placeholderText="Name or initials")
        self.code = button("Code here…", self._code, "primary")
        self.save_sheet, self.read_sheet = (
            button("Save a blank sheet…", self._save),
            button("Read a sheet…", self._read),
        )
        hint = "A second coder codes here under their own name, or fills in a sheet that you read back under it."
        coding = self.field("coder", "Coder", self.coder, hint, self.code, self.save_sheet, self.read_sheet)
        return frame(
            column(row(self.audits, self.summary, gap=12, grow=self.summary), cards, self.note, coding, None, gap=14)
        )

    def _load(self, doing: str, change: Callable[[Report], Audit | None], number: int | None = None) -> None:
        """Makes a change, and shows the audit that it gives, or else this one or the latest."""
        project = self._project

        def work(report: Report) -> tuple[list[Audit], AuditReport | None]:
            changed, every = change(report), auditing.all_audits(project)
            return every, auditing.report_on(
                project, changed or auditing.find_audit(project, number)
            ) if every else None

        self.work(doing, work, lambda found: self._show(*found))

    def _show(self, every: list[Audit], report: AuditReport | None) -> None:
        self.report = report
        self.results.fill(report is not None)
        if report is None:
            return
        self.audits.clear()
        for audit in reversed(every):
            self.audits.addItem(f"Audit {audit.number}", audit.number)
        self.audits.setCurrentIndex(self.audits.findData(report.audit.number))
        self.summary.setText(report.sentence)
        findings = report.findings
        self.precision.show_estimate(findings.precision if findings else None)
        self.left_out.show_estimate(findings.left_out if findings else None, ",.0f")
        self.recall.show_estimate(findings.recall if findings else None)
        coded = ", ".join(f"{coder} ({count:,})" for coder, count in report.coders.items())
        agreements = [agreement.sentence for agreement in report.agreements] or [coded and f"Coded by {coded}."]
        say(self.standing, "\n".join(filter(None, (*agreements, report.caveat))))
        self.settle.setVisible(bool(report.disagreements))

    @property
    def _audit(self) -> Audit:
        assert self.report is not None
        return self.report.audit

    def _draw(self) -> None:
        size, snapshot = self.sample.value(), self.source.snapshot
        if not self.working:
            self._load("Drawing the sample", lambda _: auditing.draw_audit(self._project, size, snapshot))

    def _code(self) -> None:
        project, audit, coder = self._project, self._audit, self.coder.text()

        def begin(found: tuple[list[Item], dict[int, bool]]) -> None:
            self._judge(
                f"Coding as {coder.strip()}", *found, functools.partial(auditing.code, project, audit, coder), {}
            )

        self.work(
            "Opening the sample",
            lambda _: (auditing.items_of(project, audit), auditing.codes_by(project, audit, coder)),
            begin,
        )

    def _settle(self) -> None:
        disputes = self.report.disagreements if self.report else []
        settled = {one.item.place: one.settled for one in disputes if one.settled is not None}
        notes = {one.item.place: f"{one.in_words}." for one in disputes}
        store = functools.partial(auditing.settle, self._project, self._audit)
        self._judge("Settle the disagreements", [one.item for one in disputes], settled, store, notes)

    def _judge(
        self,
        title: str,
        items: list[Item],
        given: dict[int, bool],
        store: Callable[[dict[int, bool]], None],
        notes: dict[int, str],
    ) -> None:
        if items:
            dialog = CodingDialog(self._session, self, title, items, given, store, notes)
            dialog.finished.connect(lambda: self._load("Reading the audit", lambda _: None, self._audit.number))
            dialog.open()

    def _save(self) -> None:
        project, audit = self._project, self._audit
        suggested = project.path.parent / f"{project.name}-audit-{audit.number}.xlsx"
        if out := choose_target(self, "Save a blank coding sheet", suggested, _SHEETS):
            path = out if out.suffix else out.with_suffix(".xlsx")
            self.work(
                "Writing the sheet",
                lambda report: auditing.write_sheet(project, audit, path, report),
                lambda pages: self._session.tell(f"Saved {counted(pages, 'page')} to code in {path.name}."),
            )

    def _read(self) -> None:
        project, coder = self._project, self.coder.text()
        if not coder.strip():
            self.complain(UserError("Name the coder who filled in the sheet.", "coder"))
        elif path := choose_file(
            self, f"The sheet that {coder.strip()} filled in", "Tables (*.xlsx *.csv *.tsv *.txt)"
        ):
            self._load("Reading the sheet", lambda _: auditing.code_from_sheet(project, path, coder))
