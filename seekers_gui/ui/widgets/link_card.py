"""A queued link as its source shows it."""

from PySide6.QtGui import QFont, QTextCharFormat
from PySide6.QtWidgets import QTextEdit, QWidget

from seekers_gui.core.urls import is_web_url
from seekers_gui.project.collect.queued_links import LinkInContext
from seekers_gui.ui import words
from seekers_gui.ui.theme import colour, theme
from seekers_gui.ui.widgets.basics import OneLine, button, column, open_in_browser, row, rule


class LinkCard(QWidget):
    """A card that shows a queued link with its anchor, the words around it and the page that it is on."""

    def __init__(self, *, large: bool = False) -> None:
        super().__init__()
        self.link: LinkInContext | None = None
        self.anchor, self.address = OneLine(role="title" if large else "heading"), OneLine(role="small")
        self.source = OneLine(role="small")
        self.browse = button("", self._browse, "quiet", "browser", "Open in the browser")
        self.passage = QTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.passage.setAccessibleName("The words around the link")
        self.passage.setStyleSheet(f"QTextEdit {{ font-size: {15 if large else 13}px; }}")
        self.passage.document().setDocumentMargin(0)
        if large:
            names = column(self.anchor, self.address, gap=3)
            head = row(names, column(self.browse, None), grow=names)
            self.setLayout(column(head, rule(), self.source, self.passage, gap=10, grow=self.passage))
        else:
            self.setLayout(column(self.source, self.passage, gap=4, grow=self.passage))
        theme().changed.connect(self._draw)

    def show_link(self, link: LinkInContext) -> None:
        self.link = link
        self.anchor.setText(link.anchor or "A link without text")
        self.address.setText(words.address(link.url))
        source = "  ·  ".join(filter(None, (link.source_title, words.address(link.source_url))))
        self.source.setText(f"Found on {source}" if source else "No fetched page links to it.")
        self.browse.setEnabled(is_web_url(link.url))
        self._draw()

    def _browse(self) -> None:
        if self.link:
            open_in_browser(self.link.url)

    def _draw(self) -> None:
        self.passage.clear()
        if link := self.link:
            plain, marked, cursor = QTextCharFormat(), QTextCharFormat(), self.passage.textCursor()
            marked.setBackground(colour("accent_soft"))
            marked.setForeground(colour("accent"))
            marked.setFontWeight(QFont.Weight.DemiBold)
            cursor.insertText(link.before, plain)
            cursor.insertText(link.anchor or words.address(link.url), marked)
            cursor.insertText(link.after, plain)
            self.passage.verticalScrollBar().setValue(0)
