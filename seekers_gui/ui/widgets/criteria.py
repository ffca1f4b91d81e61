"""The topic and its inclusion criteria, for whoever judges pages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from seekers_gui.core.corpus.coding import topic_in_words
from seekers_gui.core.records import Topic
from seekers_gui.ui.widgets.basics import Part, column, label, row, say


class Criteria(QWidget):
    """A panel that shows the topic and its inclusion criteria."""

    def __init__(self, *beside: Part) -> None:
        """`beside` stands beside the heading."""
        super().__init__()
        self.description, self.criteria = label(wrap=True), label(wrap=True)
        self._title = label("Criteria", "small")
        for text in (self.description, self.criteria):
            text.setMinimumWidth(1)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        head = row(label("Topic", "heading"), None, *beside)
        self.setLayout(column(head, self.description, column(self._title, self.criteria, gap=2), gap=8))

    def show_topic(self, topic: Topic) -> None:
        say(self.description, topic_in_words(topic))
        say(self.criteria, topic.criteria)
        self._title.setVisible(bool(topic.criteria))
