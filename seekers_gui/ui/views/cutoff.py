"""The cut-off, on a histogram of scores."""

from PySide6.QtWidgets import QFrame

from seekers_gui.project.page_lists import Scores
from seekers_gui.ui.session import Session
from seekers_gui.ui.widgets.basics import button, column, frame, label, row
from seekers_gui.ui.widgets.charts import Histogram


class CutoffCard(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        project = session.project
        self.histogram, self._title, self.effect = Histogram(), label(role="heading"), label(role="small", wrap=True)
        self.reset = button(
            "Reset",
            lambda: session.change(lambda: project.change_settings({"cutoff_shift": 0})),
            "link",
            hint="Let the model choose the cut-off",
        )
        words = frame(column(row(self._title, None, self.reset), self.effect, None, gap=2))
        words.setFixedWidth(180)
        layout = row(words, self.histogram, gap=14, grow=self.histogram)
        layout.setContentsMargins(16, 10, 12, 6)
        self.setLayout(layout)
        self.histogram.moving.connect(self._describe)
        self.histogram.moved.connect(lambda cutoff: session.change(lambda: project.move_cutoff(cutoff)))

    def show_scores(self, scores: Scores) -> None:
        self.histogram.plot(scores.counts, scores.cutoff)
        self.reset.setVisible(scores.shifted)
        self._describe(self.histogram.cutoff)

    def _describe(self, cutoff: float) -> None:
        counts = self.histogram.counts
        self._title.setText(f"Cut-off {cutoff:.2f}")
        self.histogram.setAccessibleDescription(self._title.text())
        above = sum(counts[round(cutoff * len(counts)) :])
        self.effect.setText(
            f"{above:,} unlabelled pages would be in the corpus."
            if self.histogram.held
            else "Drag right for a purer corpus, left for a fuller one."
        )
