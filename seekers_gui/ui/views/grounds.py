"""Why a page has its score, and how it was found."""

from PySide6.QtWidgets import QFrame, QWidget

from seekers_gui.core.records import Step
from seekers_gui.core.wording import counted
from seekers_gui.project.reviewing import Case
from seekers_gui.ui import words
from seekers_gui.ui.widgets.basics import Line, clear, column, frame, label, row, say, scrolling, set_tone

_TERMS = 7
_LAST_STEPS = 3


class Grounds(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.raising, self.lowering = label(wrap=True), label(wrap=True)
        set_tone(self.raising, "accent")
        set_tone(self.lowering, "against")
        self.nearest = Line()
        self._titles = {
            self.raising: label("Words that raise it", "small"),
            self.lowering: label("Words that lower it", "small"),
            self.nearest: label("Nearest example", "small"),
        }
        self._steps = column(gap=8)
        reasons = (column(title, text, gap=2) for text, title in self._titles.items())
        why = column(label("Why this score", "heading"), *reasons, gap=10)
        how = column(label("How it was found", "heading"), self._steps, gap=10)
        self.setLayout(column(scrolling(column(why, how, None, gap=22, margin=16))))

    def show_case(self, case: Case) -> None:
        terms = sorted(case.reasons.terms, key=lambda term: -abs(term[1]))
        texts = {
            self.raising: ", ".join([term for term, weight in terms if weight > 0][:_TERMS]),
            self.lowering: ", ".join([term for term, weight in terms if weight < 0][:_TERMS]),
            self.nearest: next((name for name, _ in case.reasons.nearest_examples), ""),
        }
        for target, text in texts.items():
            say(target, text)
            self._titles[target].setVisible(bool(text))
        clear(self._steps)
        path = case.reading.path
        for at, step in enumerate(path):
            if at == 0 or at >= len(path) - _LAST_STEPS:
                self._steps.addWidget(_step(at, step))
            elif at == 1:
                self._steps.addWidget(label(f"and {counted(len(path) - _LAST_STEPS - 1, 'step')} more", "small"))


def _step(number: int, step: Step) -> QWidget:
    how = "a seed" if number == 0 else f"by the link “{step.anchor}”" if step.anchor else "by a link without text"
    names = column(Line(step.title or words.address(step.url)), Line(how, "small"), gap=0)
    return frame(row(label(str(number + 1), "step"), names, grow=names))
