"""Finding places to start from."""

import functools
from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QComboBox, QCompleter, QLineEdit, QTabBar, QWidget

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report
from seekers_gui.core.wording import counted
from seekers_gui.project.collect import seeds, steering
from seekers_gui.project.collect.seeds import FoundSeeds, Search, SeedCandidate
from seekers_gui.project.project import OpenProject
from seekers_gui.ui import words
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import (
    OneLine,
    button,
    column,
    frame,
    label,
    named,
    open_in_browser,
    retitle,
    row,
    rule,
)
from seekers_gui.ui.widgets.dialog import Problems, ProjectDialog
from seekers_gui.ui.widgets.feedback import OrEmpty
from seekers_gui.ui.widgets.table import Table, TableColumn

CITED, WIKIPEDIA, SEARXNG, BROWSER = range(4)

_SOURCES = ("Cited in the examples", "Wikipedia", "SearXNG", "Your browser")
_CHOSEN_AT_FIRST = 10
_COLUMNS: list[TableColumn[SeedCandidate]] = [
    TableColumn("Fit", lambda one: f"{one.score:.2f}", 92, bar=lambda one: one.score),
    TableColumn(
        "Page", lambda one: one.title or one.snippet or words.address(one.url), below=lambda one: words.address(one.url)
    ),
    TableColumn("Source", lambda one: one.source, 220),
]


class FindSeedsDialog(ProjectDialog):
    """The dialog that asks a search service for seeds, and adds those that the user chooses."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(
            session, parent, "Find seeds", "Nothing is sent anywhere until you search.", 840, dismiss="Close"
        )
        self._planner = Reader(session.jobs, self)
        self._plan: Search | None = None
        self.sources = named(QTabBar(expanding=False, drawBase=False), "Where to look")
        self.query = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        # Qt would complete a short query to a longer one from the list.
        self.query.setCompleter(QCompleter(self))
        self.edition = QLineEdit(placeholderText="As the topic")
        self.address = QLineEdit(session.preferences.get("searxng", ""), placeholderText="https://searx.example.org")
        self.sending, self.problems = OneLine(role="small"), Problems(self)
        self.search = button("Search", self._search, icon="search")
        self.paste = button("Paste results", self._paste, icon="add")
        self.engines = [button(name, functools.partial(self._browse, name), "link") for name in seeds.browser_links("")]
        self.table = Table("Candidates", _COLUMNS, lambda one: one.url)
        self.results = OrEmpty(self.table, "search", "", "")
        self._lay_out()
        self.add = self.add_button("Add as seeds", self._add)
        self.add.setDefault(False)
        self.table.chosen.connect(self._count)
        self.sources.currentChanged.connect(self._switch)
        for typed in (self.query.editTextChanged, self.edition.textChanged, self.address.textChanged):
            typed.connect(self._replan)
        self.resize(840, 640)
        session.jobs.run(self, lambda _: _queries(self.project), self.query.addItems)
        session.jobs.run(self, lambda _: seeds.cites_new_pages(self.project), self._offer_citations)
        self.sources.setCurrentIndex(WIKIPEDIA)

    def _offer_citations(self, any_new: bool) -> None:
        if any_new and self.sources.currentIndex() == WIKIPEDIA:
            self.sources.setCurrentIndex(CITED)

    def _lay_out(self) -> None:
        for source in _SOURCES:
            self.sources.addTab(source)
        query = self.field("query", "Query", self.query)
        self._edition = self.field("edition", "Language", self.edition)
        self._address = self.field("address", "Your SearXNG", self.address)
        self._edition.setFixedWidth(200)
        self._address.setFixedWidth(280)
        self._sending = frame(row(self.sending, self.search, grow=self.sending))
        copy = label("Copy the results there, then", "muted")
        self._by_hand = frame(row(label("Search with", "muted"), *self.engines, None, copy, 8, self.paste, gap=2))
        asked = row(column(query, None), column(self._edition, self._address, None), gap=12, grow=(1, 0))
        self._form = frame(column(asked, self._sending, self._by_hand))
        results = frame(column(self.results), "zone")
        self.body.addLayout(
            column(column(self.sources, rule(), gap=0), self._form, results, self.problems, gap=14, grow=results)
        )

    def _switch(self) -> None:
        source = self.sources.currentIndex()
        self.cancel_work()
        self._form.setVisible(source != CITED)
        self._edition.setVisible(source == WIKIPEDIA)
        self._address.setVisible(source == SEARXNG)
        self._sending.setVisible(source in (WIKIPEDIA, SEARXNG))
        self._by_hand.setVisible(source == BROWSER)
        self.search.setDefault(source in (WIKIPEDIA, SEARXNG))
        self._show(FoundSeeds([]))
        self.results.explain("Search for seeds", "What you find is listed here, the best fit to your topic first.")
        self._replan()
        if source == CITED:
            self._look("Reading the examples", lambda report: seeds.cited(self.project, report))

    def _replan(self) -> None:
        """Shows what will be sent, and where, before the user can send it."""

        def planned(search: Search) -> None:
            self._plan = search
            self.sending.setText(f"Sends “{search.query}” to {search.host}, with your contact.")
            self.search.setEnabled(True)

        project, query, source = self.project, self.query.currentText(), self.sources.currentIndex()
        edition, address = self.edition.text(), self.address.text().strip()
        self._plan = None
        self._planner.drop()
        self.clear_mistakes()
        self.search.setEnabled(False)
        self.sending.setText(
            "Give the address of a SearXNG that allows JSON." if source == SEARXNG and not address else ""
        )
        if source == WIKIPEDIA:
            self._planner.ask(lambda: seeds.plan_wikipedia(project, query, edition), planned, self.complain)
        elif source == SEARXNG and address:
            self._planner.ask(lambda: seeds.plan_searxng(project, address, query), planned, self.complain)

    def reveal(self, editor: QWidget) -> None:
        """Leaves the focus where it is, since mistakes are found here during typing."""

    def _search(self) -> None:
        if search := self._plan:
            self.session.preferences.put("searxng", self.address.text().strip())
            self._look("Searching", lambda report: seeds.run_search(self.project, search, report))

    def _browse(self, engine: str) -> None:
        open_in_browser(seeds.browser_links(self.query.currentText())[engine])

    def _paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        copied = data.html() if data and "href" in data.html() else QApplication.clipboard().text()
        if copied.strip():
            self._look("Reading", lambda report: seeds.pasted(self.project, copied, report))
        else:
            self.complain(UserError("The clipboard is empty; copy the results in your browser first."))

    def _look(self, doing: str, work: Callable[[Report], FoundSeeds]) -> None:
        def found(result: FoundSeeds) -> None:
            cited = self.sources.currentIndex() == CITED
            advice = "Your examples cite no page that is new. Try Wikipedia." if cited else "Try other words."
            self.results.explain("Nothing new here", advice)
            self._show(result)

        self.work(doing, work, found)

    def _show(self, found: FoundSeeds) -> None:
        self.table.set_rows(found.candidates)
        self.table.select_first(_CHOSEN_AT_FIRST)
        self.results.fill(bool(found.candidates))
        self.problems.tell(found.problems)
        self._count()

    def _count(self) -> None:
        count = len(self.table.selected())
        retitle(self.add, f"Add {counted(count, 'seed')}" if count else "Add as seeds")
        self.add.setEnabled(count > 0)

    def _add(self) -> None:
        def added(count: int) -> None:
            session.tell(f"Added {counted(count, 'seed')}.")
            if session.progress is None:
                session.show("start")

        session, urls = self.session, [candidate.url for candidate in self.table.selected()]
        session.change(lambda: steering.add_seeds(session.project, urls), added)
        self.accept()


def _queries(project: OpenProject) -> list[str]:
    """Suggests queries. Once there is a corpus its own words come first, since the topic's have been tried already."""
    learnt = seeds.corpus_queries(project) if project.counts().relevant else []
    return list(dict.fromkeys([*learnt, *seeds.topic_queries(project)]))
