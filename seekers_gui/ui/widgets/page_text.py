"""A page's whole text, with words marked in it, and the bar that finds them."""

import bisect
import re
import unicodedata
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPoint, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QTextEdit, QWidget

from seekers_gui.ui.theme import colour, theme
from seekers_gui.ui.widgets.basics import button, label, named, row, shortcut
from seekers_resources.scripts import MATCHED_BY_CHARACTER

_FIND = "Find in the page"
_MARKED_TERMS = 12
_BEYOND_SIGHT = 300
_STEP = 10_000
"""Characters that are laid out between two of the user's actions."""
# Qt lays a paragraph out whole, so one without end is broken at a space, or failing that anywhere.
_PARAGRAPH = re.compile(r"(?:^[ \t]{1,80})?\S(?:.{0,4000}$|.{2000,4000}(?=\s)|.{4000})", re.MULTILINE)
_UNSPACED = re.compile(f"[{MATCHED_BY_CHARACTER}]")


class _Folding(dict[int, str]):
    """Takes case and Latin accents away. Each character keeps its length in UTF-16, which is how Qt counts."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        base = unicodedata.normalize("NFD", sign)[0]
        if code > 0xFFFF:
            folded = chr(0xD7C0 + (code >> 10)) + chr(0xDC00 + code % 0x400)
        elif base.isascii() and base.isalpha():
            folded = base.lower()
        else:
            folded = {"’": "'", "ς": "σ"}.get(sign) or sign.lower()[0]
        self[code] = folded
        return folded


_FOLDING = _Folding()


def _any_of(phrases: Iterable[str]) -> re.Pattern[str] | None:
    """Makes a pattern that finds the phrases as whole words. One that ends in a star is the beginning of a word."""
    choices = []
    for phrase in sorted(phrases, key=len, reverse=True):
        if words := re.findall(r"[^\s!-/:-@\[-`{-~]+", phrase.translate(_FOLDING)):
            body = r"[\W_]+".join(map(re.escape, words)) + (r"\w*" if phrase.endswith("*") else "")
            choices.append(body if _UNSPACED.search(phrase) else rf"\b{body}(?![^\W_])")
    return re.compile("|".join(choices)) if choices else None


class PageTextView(QTextEdit):
    """A page's text, with words marked in it.

    It fills in steps and marks only what is in sight, so that a book does not hold the window up.
    """

    find_wanted = Signal()
    replaced = Signal()

    def __init__(self, pixels: int) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName("The page's text")
        self.setStyleSheet(f"QTextEdit {{ font-size: {pixels}px; }}")
        self.document().setDocumentMargin(0)
        self.folded = ""
        self._whole, self._filled = "", 0
        self._terms: dict[str, re.Pattern[str] | None] = {}
        self._matches: list[tuple[int, int]] = []
        self._current: tuple[int, int] | None = None
        self._revealed = True
        self._filler, self._marker = QTimer(self, singleShot=True), QTimer(self, singleShot=True)
        self._filler.timeout.connect(self._fill)
        self._marker.timeout.connect(self._mark)
        self.verticalScrollBar().valueChanged.connect(self._mark_soon)
        theme().changed.connect(self._mark_soon)

    @property
    def filling(self) -> bool:
        return self._filled < len(self._whole)

    def show_text(self, text: str) -> None:
        lines = "\n".join((text or "No text could be read from this page.").splitlines())
        self._whole, self._filled = "\n".join(_PARAGRAPH.findall(lines)), 0
        self.folded = self._whole.translate(_FOLDING)
        self._matches, self._current = [], None
        self.clear()
        spacing = QTextBlockFormat()
        spacing.setLineHeight(128, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setBottomMargin(9)
        spacing.setRightMargin(8)
        QTextCursor(self.document()).setBlockFormat(spacing)
        self._fill()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.replaced.emit()

    def mark_terms(self, terms: list[tuple[str, float]]) -> None:
        """Marks the terms behind the score, each by how far it raises or lowers that."""
        strongest = sorted(terms, key=lambda term: -abs(term[1]))[:_MARKED_TERMS]
        self._terms = {
            "accent_soft": _any_of(term for term, weight in strongest if weight > 0),
            "against_soft": _any_of(term for term, weight in strongest if weight < 0),
        }
        self._mark_soon()

    def mark_matches(self, matches: list[tuple[int, int]], current: tuple[int, int] | None) -> None:
        """Marks these spans of `folded`, and brings the current one into sight."""
        self._matches, self._current, self._revealed = matches, current, False
        self._mark_soon()

    def event(self, event: QEvent) -> bool:
        """Takes Ctrl+F to find in the page, whatever that key does in the view around."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.find_wanted.emit()
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._mark_soon()

    def _fill(self) -> None:
        end = self._whole.find("\n", self._filled + _STEP) + 1 or len(self._whole)
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(self._whole[self._filled : end])
        self._filled = end
        if self.filling:
            self._filler.start()
        self._mark_soon()

    def _mark_soon(self) -> None:
        self._marker.start()

    def _mark(self) -> None:
        if self._current and not self._revealed and self._current[1] < self.document().characterCount():
            self._revealed = True
            place, bar = self.cursorRect(self._cursor(*self._current)), self.verticalScrollBar()
            if place.top() < 0 or place.bottom() > self.viewport().height():
                bar.setValue(bar.value() + place.top() - self.viewport().height() // 3)
        start = self.cursorForPosition(QPoint(0, 0)).position() - _BEYOND_SIGHT
        end = self.cursorForPosition(self.viewport().rect().bottomRight()).position() + _BEYOND_SIGHT
        end = min(end, self.document().characterCount() - 1)
        marks = [
            self._marked(*match.span(), fill)
            for fill, pattern in self._terms.items()
            for match in (pattern.finditer(self.folded, start, end) if pattern else ())
        ]
        in_sight = self._matches[bisect.bisect(self._matches, (start,)) : bisect.bisect(self._matches, (end,))]
        marks += [self._marked(*span, "found_current" if span == self._current else "found") for span in in_sight]
        self.setExtraSelections(marks)

    def _marked(self, start: int, end: int, fill: str) -> QTextEdit.ExtraSelection:
        mark = QTextEdit.ExtraSelection()
        mark.cursor = self._cursor(start, end)
        mark.format.setBackground(colour(fill))
        mark.format.setFontUnderline(fill == "against_soft")
        return mark

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(min(end, self.document().characterCount() - 1), QTextCursor.MoveMode.KeepAnchor)
        return cursor


class FindBar(QWidget):
    """The bar that finds typed words in a page, or else the words of the search that led to it.

    Without either it hides.
    """

    def __init__(self, text: PageTextView) -> None:
        super().__init__()
        self._text = text
        self._searched: re.Pattern[str] | None = None
        self._matches: list[tuple[int, int]] = []
        self._at = 0
        self.field = named(QLineEdit(placeholderText=_FIND), _FIND)
        self.count = label(role="small")
        self.previous = button("", lambda: self.step(-1), "quiet", "up", "Previous match (Shift+F3)")
        self.next = button("", lambda: self.step(1), "quiet", "down", "Next match (F3)")
        close = button("", self._close, "quiet", "no", "Stop finding (Esc)")
        self.setLayout(row(self.field, 8, self.count, 4, self.previous, self.next, close, gap=0, grow=self.field))
        self.field.textChanged.connect(self._find)
        text.replaced.connect(self._find)
        text.find_wanted.connect(self.begin)
        for keys, act in (("Esc", self._close), ("Shift+Return", self.previous.click)):
            shortcut(self, keys, act)
        self.field.returnPressed.connect(self.next.click)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def follow_search(self, phrases: list[str]) -> None:
        if (searched := _any_of(phrases)) != self._searched:
            self._searched = searched
            self.field.setPlaceholderText(", ".join(phrases) or _FIND)
            self.setVisible(bool(searched or self.field.text()))
            self._find()

    def step(self, by: int) -> None:
        self._at = (self._at + by) % max(len(self._matches), 1)
        found = self._matches
        self._text.mark_matches(found, found[self._at] if found else None)
        wanted = self.field.text().strip() or self._searched
        if found:
            self.count.setText(f"{self._at + 1:,} of {len(found):,}")
        else:
            self.count.setText("No match" if wanted else "")
        for control in (self.previous, self.next):
            control.setEnabled(bool(found))

    def _find(self) -> None:
        typed = unicodedata.normalize("NFC", self.field.text()).translate(_FOLDING).split()
        pattern = re.compile(r"\s+".join(map(re.escape, typed))) if typed else self._searched
        self._matches = [match.span() for match in pattern.finditer(self._text.folded)] if pattern else []
        self._at = 0
        self.step(0)

    def _close(self) -> None:
        self._text.setFocus()
        self.field.clear()
        self.follow_search([])
        self.hide()
