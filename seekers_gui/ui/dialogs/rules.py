"""Leaving a set of pages out of the corpus, and the list of the rules that do so."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.records import Rule
from seekers_gui.core.wording import counted
from seekers_gui.project.check import rules
from seekers_gui.ui import words
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row
from seekers_gui.ui.widgets.dialog import ProjectDialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn, count_column

_UNDOING = "Nothing is deleted, and Corpus › Rules can undo it."
_COLUMNS: tuple[TableColumn[Rule], ...] = (
    TableColumn("Rule", lambda rule: rule.name, below=lambda rule: rule.words),
    count_column("Took out", lambda rule: rule.removed, 92),
    TableColumn("Later pages", lambda rule: "Yes" if rule.standing else "No", 100),
    TableColumn("Made", lambda rule: words.moment(rule.made_at), 100),
)


class LeaveOutDialog(ProjectDialog):
    """The dialog that makes a rule to leave a set of pages out of the corpus."""

    sole_field = "name"

    def __init__(self, session: Session, parent: QWidget, choice: PageFilter, name: str = "") -> None:
        which = words.capitalized((choice.standing() or choice).in_brief())
        super().__init__(session, parent, "Leave out of the corpus", f"{which}.", 520)
        self._choice = choice
        self.name = QLineEdit(name, placeholderText="Press releases", maxLength=rules.LONGEST_NAME)
        self.effect = label("Counting…", "strong", wrap=True)
        later = "also takes such pages when they are fetched later" if choice.standing() else "takes only these pages"
        rest = label(f"The rule {later}, and the crawl learns to avoid their like. {_UNDOING}", wrap=True)
        name_field = self.field("name", "Name of the rule", self.name, "The datasheet lists it by this name.")
        self.stack(frame(column(self.effect, rest, gap=4, margin=14), "note"), name_field)
        self.confirm = self.add_button("Leave out", self._leave_out)
        self.jobs.run(self, lambda report: rules.preview(self.project, choice, report), self._describe, self.complain)

    def _describe(self, counts: tuple[int, int]) -> None:
        self.effect.setText(_effect(*counts))

    def _leave_out(self) -> None:
        def done(rule: Rule) -> None:
            self.session.touch()
            self.session.tell(rules.effect_of(rule))
            self.accept()

        name = self.name.text()
        self.work("Leaving them out", lambda report: rules.leave_out(self.project, name, self._choice, report), done)


def offer_to_leave_out(session: Session, parent: QWidget, blocked: Sequence[PageFilter]) -> None:
    """Offers to leave out the pages of sites or hosts that were just blocked, if the corpus has any."""

    def ask(counts: list[tuple[int, int]]) -> None:
        if chosen := [choice for choice, (taken, _) in zip(blocked, counts, strict=True) if taken]:
            taken, spared = map(sum, zip(*counts, strict=True))
            BlockedDialog(session, parent, chosen, _effect(taken, spared)).open()

    session.jobs.run(parent, lambda _: [rules.preview(session.project, choice) for choice in blocked], ask)


class BlockedDialog(ProjectDialog):
    """The dialog that asks whether a blocked site's pages should leave the corpus too."""

    def __init__(self, session: Session, parent: QWidget, blocked: Sequence[PageFilter], effect: str) -> None:
        names = [choice.site or choice.host for choice in blocked]
        which = names[0] if len(names) == 1 else f"these {len(names):,} places"
        intro = f"Nothing more will be fetched from {which}. What was fetched is still in the corpus."
        super().__init__(session, parent, "Take its pages out too?", intro, 480, dismiss="Keep them")
        self._blocked = blocked
        self.stack(frame(column(label(effect, "strong", wrap=True), label(_UNDOING), gap=4, margin=14), "note"))
        self.confirm = self.add_button("Take them out", self._leave_out)

    def _leave_out(self) -> None:
        session, blocked = self.session, self._blocked
        session.change(
            lambda: sum(rules.leave_out_blocked(session.project, choice).removed for choice in blocked),
            lambda removed: session.tell(f"Took {counted(removed, 'page')} out of the corpus."),
        )
        self.accept()


class RulesDialog(ProjectDialog):
    """The dialog that lists the rules that leave pages out, and undoes them."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "Each keeps a set of pages out of the corpus, except those that you label relevant."
        super().__init__(session, parent, "Rules", intro, 760, dismiss="Close")
        self.table = Table("Rules", _COLUMNS, lambda rule: rule.id)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.show_pages = button("Show its pages", self._show_pages, icon="pages")
        self.undo = button("Undo the rule", self._undo, icon="undo")
        self.table.act_on_selection(self.show_pages, self.undo)
        self.table.doubleClicked.connect(self.show_pages.click)
        listed = frame(column(self.table, row(self.show_pages, self.undo, None), grow=self.table))
        advice = "In Pages, narrow the list to what does not belong, and choose Act on all › Leave out of the corpus."
        self._list = OrEmpty(listed, "filter", "No rule yet", advice)
        self._list.setMinimumHeight(300)
        self.stack(self._list, grow=self._list)
        self._load()

    def _load(self) -> None:
        self.work("Counting", lambda _: rules.all_rules(self.project), self._show)

    def _show(self, every: list[Rule]) -> None:
        self._list.fill(bool(every))
        self.table.set_rows(every[::-1])
        self.table.selectRow(0)
        self.table.setFocus()

    def _show_pages(self) -> None:
        rule = self.table.selected()[0]
        self.accept()
        self.session.show_pages(PageFilter(rule=rule.id, exclusion="rule", name=f"under the rule “{rule.name}”"))

    def _undo(self) -> None:
        def done(rule: Rule) -> None:
            self.session.touch()
            self.session.tell(f"Undid the rule “{rule.name}”.")
            self._load()

        name = self.table.selected()[0].name
        if not self.working:
            self.work("Undoing", lambda _: rules.undo_rule(self.project, name), done)


def _effect(taken: int, spared: int) -> str:
    stay = f" It spares the {counted(spared, 'page')} that you labelled relevant." if spared else ""
    return f"This takes {counted(taken, 'page')} out of the corpus.{stay}"
