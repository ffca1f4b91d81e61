"""The one layout of Review, for its pages and its links."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from seekers_gui.core.records import Topic
from seekers_gui.project.collect.topic import topic_of
from seekers_gui.ui.jobs import Reader
from seekers_gui.ui.session import Session
from seekers_gui.ui.views.base import GAP, MARGIN
from seekers_gui.ui.widgets.basics import Part, button, column, frame, retitle, row, scrolling
from seekers_gui.ui.widgets.criteria import Criteria

_LINE_WIDTH = 760


class ReviewLayout(QFrame):
    """The layout that Review has for both pages and links.

    The topic, a `guide` and the `tally` stand beside the `subject`. `keys` are the buttons for Undo, the labels and
    Skip.
    """

    def __init__(
        self, session: Session, subject: QWidget, keys: Sequence[Part], guide: QWidget, tally: QWidget
    ) -> None:
        super().__init__()
        self._project, self._reader = session.project, Reader(session.jobs, self)
        self.edit = button(
            "Edit…", lambda: session.show("topic", "criteria"), "link", hint="Edit the topic and its criteria"
        )
        self.criteria = Criteria(self.edit)
        subject.setMaximumWidth(_LINE_WIDTH)
        card = frame(row(None, subject, None, margin=(24, 18, 24, 16), grow=(1, 1000, 1)), "card")
        main = column(card, row(keys[0], None, *keys[1:-1], None, keys[-1]), gap=GAP, grow=card)
        about = frame(
            column(scrolling(column(self.criteria, guide, None, gap=20, margin=16)), margin=(0, 4, 0, 4)), "card"
        )
        # The tally changes its height with each label, so it comes last.
        side = frame(column(about, tally, gap=GAP, grow=about))
        side.setMinimumWidth(240)
        side.setMaximumWidth(300)
        self.setLayout(row(main, side, gap=GAP, margin=(MARGIN, 10, MARGIN, MARGIN), grow=(1, 1)))

    def refresh(self) -> None:
        self._reader.ask(lambda: topic_of(self._project), self._show)

    def _show(self, topic: Topic) -> None:
        self.criteria.show_topic(topic)
        retitle(self.edit, "Edit…" if topic.criteria else "Write criteria…")
