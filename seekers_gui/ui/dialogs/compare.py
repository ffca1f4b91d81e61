"""Replays the strategies over the stored pages, and shows which finds the good ones first."""

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QSpinBox, QWidget

from seekers_gui.core.corpus.comparison import Comparison
from seekers_gui.core.events import Report
from seekers_gui.ui.session import Session
from seekers_gui.ui.theme import colour
from seekers_gui.ui.widgets.basics import label, named, say
from seekers_gui.ui.widgets.dialog import ProjectDialog, choose_target

_INTRO = (
    "Would another strategy have found your corpus sooner? Each is replayed over the stored pages, which can take "
    "some minutes. Nothing is fetched or changed, so a replay sees only what was fetched."
)
_PARTITION = "{} crawlers in {} mode: overlap {}, coverage {}, quality {}, {} URLs sent a visit."
_PLOT_WIDTH = 960


class CompareDialog(ProjectDialog):
    """The dialog that replays the crawl under each strategy, and plots the results."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Compare strategies", _INTRO, dismiss="Close")
        self.comparison: Comparison | None = None
        self.summary, self.plot = label(wrap=True), named(QSvgWidget(), "The three measures for each strategy")
        self.crawlers = QSpinBox(minimum=1, maximum=16)
        self.crawlers.setFixedWidth(100)
        hint = "With more than one, it also compares three ways in which they could share out the sites."
        self._choice = self.field("crawlers", "Crawlers", self.crawlers, hint, QWidget())
        self.stack(self._choice, self.summary)
        self.body.addWidget(self.plot, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.save = self.add_button("Save the plot…", self._save, primary=False)
        self.start = self.add_button("Compare", self._start)
        for later in (self.summary, self.plot, self.save):
            later.hide()

    def _start(self) -> None:
        def compare(report: Report) -> tuple[Comparison, str]:
            from seekers_gui.project.collect import comparisons

            comparison = comparisons.compare(self.project, crawlers=crawlers, report=report)
            return comparison, comparisons.plot(comparison, dark=dark)

        crawlers, dark = self.crawlers.value(), colour("surface").lightnessF() < 0.5
        self.work("Reading the pages", compare, self._show)

    def _show(self, found: tuple[Comparison, str]) -> None:
        self.comparison = comparison = found[0]
        shares = [f"{result.strategy} {result.at_stop['with_threshold']:.0%}" for result in comparison.results]
        lines = [f"Of your corpus, found within {comparison.stop:,} visits: {', '.join(shares)}."]
        lines += [_PARTITION.format(one.crawlers, one.mode, *one.cells) for one in comparison.partitions]
        say(self.summary, "\n".join(lines))
        self._choice.hide()
        self.plot.load(found[1].encode())
        size = self.plot.renderer().defaultSize()
        self.plot.setFixedSize(size * (_PLOT_WIDTH / size.width()))
        self.intro.hide()
        self.start.hide()
        self.plot.show()
        self.save.show()
        self.setMinimumWidth(_PLOT_WIDTH + 2 * self.heading.x())
        self.adjustSize()
        if parent := self.parentWidget():
            self.move(parent.window().geometry().center() - self.rect().center())

    def _save(self) -> None:
        from seekers_gui.project.collect.comparisons import save_plot

        project, comparison = self.project, self.comparison
        out = choose_target(self, "Save the plot", project.path.with_name(f"{project.name} strategies.svg"), "*.svg")
        if out and comparison:
            self.work("Saving", lambda _: save_plot(comparison, out), lambda _: self.session.tell(f"Saved {out}."))
