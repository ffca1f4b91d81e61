"""When to stop: what more crawling would bring, and how many known pages have been found."""

from PySide6.QtWidgets import QWidget

from seekers_gui.core.corpus.audits import Estimate, KnownPages, Whereabouts
from seekers_gui.core.corpus.forecast import HORIZON, Forecast
from seekers_gui.core.errors import UserError
from seekers_gui.project.collect import forecast
from seekers_gui.ui import words
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, label, row, say
from seekers_gui.ui.widgets.dialog import ProjectDialog, choose_file
from seekers_gui.ui.widgets.estimates import EstimateCard
from seekers_gui.ui.widgets.table import Table, TableColumn

_INTRO = "A crawl can also stop by itself when the estimate falls low; set that as you start it."
_NO_LIST = "List relevant pages that you know, and that are neither seeds nor examples. The crawl never sees the list."
_COLUMNS: tuple[TableColumn[tuple[str, Whereabouts]], ...] = (
    TableColumn("Known page", lambda one: words.address(one[0])),
    TableColumn("It is", lambda one: one[1], 220, tone=lambda one: "accent" if one[1] == Whereabouts.IN_CORPUS else ""),
)


class ForecastDialog(ProjectDialog):
    """The dialog that tells what more crawling would bring, and how many known pages have been found."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "When to stop", _INTRO, 680, dismiss="Close")
        self.coming = EstimateCard(f"The next {HORIZON:,} fetches", "relevant pages to expect")
        self.found = EstimateCard("Known pages found", "of those that you hold back are in the corpus")
        self.explanation, self.known = label(wrap=True), label(wrap=True)
        self.table = Table("Known pages", _COLUMNS, lambda one: one[0])
        self.table.setMinimumHeight(170)
        self.choose = button("Choose a list of known pages…", self._choose, icon="folder")
        self.forget = button("Forget the list", self._forget, "quiet")
        self.body.addLayout(row(self.coming, self.found, gap=10, grow=(1, 1)))
        self.stack(self.explanation, self.known, self.table, grow=self.table)
        self.footer.insertLayout(0, row(self.choose, self.forget))
        self._show(None, "", None, [])
        self._load()

    def _load(self, problems: list[str] | None = None) -> None:
        project = self.project
        self.work(
            "Estimating",
            lambda _: (
                forecast.next_fetches(project),
                forecast.why_no_forecast(project),
                forecast.known_pages_found(project),
            ),
            lambda found: self._show(*found, problems or []),
        )

    def _show(self, coming: Forecast | None, why_not: str, known: KnownPages | None, problems: list[str]) -> None:
        self.coming.show_estimate(Estimate(coming.expected, coming.low, coming.high) if coming else None, ",.0f")
        say(self.explanation, coming.explanation if coming else why_not)
        self.found.show_estimate(known.share if known else None)
        say(self.known, known.sentence if known else _NO_LIST)
        pages = known.whereabouts.items() if known else ()
        self.table.set_rows(sorted(pages, key=lambda one: one[1] == Whereabouts.IN_CORPUS))
        self.table.setVisible(known is not None)
        self.forget.setVisible(known is not None)
        self.fit()
        if problems:
            self.complain(UserError(f"Lines passed over: {len(problems):,}. {problems[0]}"))

    def _choose(self) -> None:
        if path := choose_file(self, "A list of known pages"):
            self.work("Estimating", lambda _: forecast.hold_back(self.project, path), self._load)

    def _forget(self) -> None:
        self.work("Estimating", lambda _: forecast.forget_known_pages(self.project), self._load)
