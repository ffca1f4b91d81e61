"""The list of themes, and the pane that shows one."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QMenu

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.corpus.themes import MOST_THEMES, Theme
from seekers_gui.core.records import Page, Rule
from seekers_gui.core.wording import counted
from seekers_gui.project.check import rules, theme_rules
from seekers_gui.project.understand import themes
from seekers_gui.ui import words
from seekers_gui.ui.corpus.parts import BackgroundWork, Listing, card
from seekers_gui.ui.help.glossary import explained
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import OneLine, button, column, label, row
from seekers_gui.ui.widgets.table import TableColumn

_TYPICAL = 50
_STEP = 1.5


class ThemeList(QFrame):
    """The card that lists the corpus's themes, and offers to group the pages anew."""

    anew = Signal(int)
    """How many themes to find, or 0 for as many as stand apart best."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.updating = BackgroundWork(session)
        name: TableColumn[Theme] = TableColumn(
            "Theme", lambda theme: f"Left out: {theme.name}" if theme.rule else theme.name, below=_subtitle, least=100
        )
        self.list = Listing("Themes", [name], lambda theme: theme.id)
        self.regroup = button("Regroup", lambda: None, "link", hint="Find the themes anew, with new numbers and names")
        menu = QMenu(self)
        self.more = menu.addAction(
            "Into more themes", lambda: self.anew.emit(min(round(self._count * _STEP), MOST_THEMES))
        )
        self.fewer = menu.addAction("Into fewer themes", lambda: self.anew.emit(round(self._count / _STEP)))
        menu.addAction("Into as many as stand apart best", lambda: self.anew.emit(0))
        self.regroup.setMenu(menu)
        self._title = explained(label("Themes", "heading"), "Theme")
        card(self, row(self._title, None, self.regroup), self.list, self.updating)

    def show_themes(self, found: Sequence[Theme]) -> None:
        self.list.fill(found, "Themes appear here once there are enough pages.")
        self._title.setText(counted(self._count, "theme") if found else "Themes")
        self.regroup.setEnabled(bool(found))
        self.fewer.setEnabled(self._count > 2)

    @property
    def _count(self) -> int:
        return sum(theme.rule is None for theme in self.list.table.rows)


class ThemePane(QFrame):
    """The card that shows one theme, and lets the user open its pages or leave them out."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._reader = session, Reader(session.jobs, self)
        self._theme: Theme | None = None
        self.title, self.terms = OneLine("Theme", "heading"), label(role="muted", wrap=True)
        typical: TableColumn[Page] = TableColumn("Page", words.title_of, below=lambda page: words.address(page.url))
        self.list = Listing("Most typical pages", [typical], lambda page: page.id)
        self.list.table.activated.connect(self._read)
        self.pages = button("Show its pages", self.show_pages)
        self.leave_out = button(
            "Leave out", self._leave_out, "against", hint="Its pages leave the corpus, and the crawl stops pursuing it"
        )
        self.put_back = button("Put back", self._put_back, icon="undo")
        heading = column(self.title, self.terms, 6, label("Most typical pages", "small"), gap=3)
        self._leaving = BackgroundWork(session)
        self._leaving.cancel.hide()
        self._leaving.done.connect(self._left_out)
        self.put_back.hide()
        card(self, heading, self.list, self._leaving, row(self.pages, None, self.leave_out, self.put_back))

    def show_theme(self, theme: Theme) -> None:
        if theme == self._theme:
            return
        self._theme = theme
        self.title.setText(theme.name)
        self.terms.setText(" · ".join(theme.other_terms))
        self.pages.setText("Show its pages" if theme.rule else f"Show its {counted(len(theme.page_ids), 'page')}")
        shown, hidden = (self.put_back, self.leave_out) if theme.rule else (self.leave_out, self.put_back)
        shown.show()
        if hidden.hasFocus():
            shown.setFocus()
        hidden.hide()
        project = self._session.project
        self._reader.ask(lambda: themes.typical_pages(project, theme, _TYPICAL), self.list.fill)

    def show_pages(self) -> None:
        if self._theme:
            self._session.show_pages(self._theme.choice)

    def _read(self) -> None:
        for page in self.list.table.selected():
            self._session.show_pages(PageFilter(ids=(page.id,), name=f"“{words.title_of(page)}”"))

    def _leave_out(self) -> None:
        project, theme = self._session.project, self._theme
        if theme and not self._leaving.busy:
            self._leaving.run(lambda report: theme_rules.leave_out_theme(project, theme.id, report))

    def _left_out(self, rule: Rule) -> None:
        self._session.tell(f"{rules.effect_of(rule)} “Put back” undoes it.")
        self._session.touch()

    def _put_back(self) -> None:
        session, theme = self._session, self._theme
        if theme:
            self._leaving.stop()
            session.change(
                lambda: theme_rules.put_back_theme(session.project, theme.id),
                lambda rule: session.tell(f"{counted(rule.removed, 'page')} came back into the corpus."),
            )


def _subtitle(theme: Theme) -> str:
    if theme.rule:
        return f"{counted(theme.rule.removed, 'page')} taken from the corpus"
    return " · ".join(filter(None, (counted(len(theme.page_ids), "page"), ", ".join(theme.other_terms))))
