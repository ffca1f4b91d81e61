"""A table of records that keeps its selection while its rows change."""

import functools
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QMenu,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from seekers_gui.ui.help.glossary import meanings
from seekers_gui.ui.theme import colour
from seekers_gui.ui.widgets import cells
from seekers_gui.ui.widgets.basics import tip

T = TypeVar("T")
Order = Callable[[T], Any] | None
Index = QModelIndex | QPersistentModelIndex

_LEAST_SHARE = 150
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


@dataclass(frozen=True, slots=True)
class TableColumn(Generic[T]):
    """A table's column: its title, and how a record is shown and sorted in it."""

    title: str
    text: Callable[[T], str]
    width: int = 0
    """The width in pixels. Columns with 0 share what the others leave."""
    below: Callable[[T], str] | None = None
    """A second, quieter line."""
    marks: Callable[[T], Sequence[tuple[int, int]]] | None = None
    """Spans of the second line that stand out."""
    tone: Callable[[T], str] | None = None
    """Draws the text as a pill of this tone, or colours the bar."""
    bar: Callable[[T], float] | None = None
    """A share from 0 to 1, which is drawn as a bar beside the text."""
    number: bool = False
    order: Order[T] = None
    """What a click on the title sorts by."""
    least: int = _LEAST_SHARE
    """The fewest pixels that a column without a width gets."""
    term: str = ""
    """The glossary's entry that explains the title."""
    tick: Callable[[T, bool], object] | None = None
    """Makes it a column of check boxes, and is called when the user changes one. A box with any text is ticked."""


def count_column(title: str, count: Callable[[T], int], width: int, term: str = "") -> TableColumn[T]:
    return TableColumn(title, lambda record: f"{count(record):,}", width, number=True, order=count, term=term)


def pill_column(title: str, pill: Callable[[T], tuple[str, str]], width: int, order: Order[T] = None) -> TableColumn[T]:
    """Makes a column of pills, for which `pill` gives the text and the tone.

    A text that is in the glossary explains itself on hover.
    """
    return TableColumn(title, lambda record: pill(record)[0], width, tone=lambda record: pill(record)[1], order=order)


def tick_column(
    title: str, is_ticked: Callable[[T], bool], tick: Callable[[T, bool], object], width: int
) -> TableColumn[T]:
    """Makes a column of check boxes, which a click or the space bar changes."""
    return TableColumn(title, lambda record: title if is_ticked(record) else "", width, tick=tick)


class _Model(QAbstractTableModel, Generic[T]):
    def __init__(self, table: QTableView, columns: Sequence[TableColumn[T]]) -> None:
        super().__init__(table)
        self._header = table.horizontalHeader()
        self.columns = columns
        self.rows: list[T] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _Role.TextAlignmentRole:
            return cells.RIGHT if self.columns[section].number else cells.LEFT
        if role == _Role.ToolTipRole and (term := self.columns[section].term):
            return tip(meanings()[term])
        if role != _Role.DisplayRole:
            return None
        if section != self._header.sortIndicatorSection():
            return self.columns[section].title
        # Qt's own arrow would cut a narrow column's title short.
        arrow = "↓" if self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else "↑"
        return f"{self.columns[section].title} {arrow}"

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        record, shown = self.rows[index.row()], self.columns[index.column()]
        if role == _Role.DisplayRole:
            return shown.text(record)
        if shown.tone and (meaning := meanings().get(shown.text(record))):
            return tip(meaning)
        return tip(f"{shown.text(record)}\n{shown.below(record) if shown.below else ''}".strip())

    def replace(self, rows: list[T]) -> None:
        """Replaces the rows without a reset, which would lose the place that the user has scrolled to."""
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
            self.rows = rows
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows


class _Painter(QStyledItemDelegate, Generic[T]):
    def __init__(self, model: _Model[T]) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        record, shown = self._model.rows[index.row()], self._model.columns[index.column()]
        whole: QRect = option.rect
        painter.save()
        painter.setFont(option.font)
        if selected := bool(option.state & QStyle.StateFlag.State_Selected):
            painter.fillRect(whole, colour("accent_soft"))
        painter.fillRect(whole.left(), whole.bottom(), whole.width(), 1, colour("border"))
        area, text = whole.adjusted(10, 0, -10, -1), shown.text(record)
        tone = shown.tone(record) if shown.tone else "accent"
        if shown.tick:
            cells.draw_tick(painter, area, is_ticked=bool(text))
        elif shown.bar:
            cells.draw_bar(painter, area, text, shown.bar(record), tone)
        elif shown.tone:
            cells.draw_pill(painter, area, text, tone, selected=selected)
        elif shown.below and (below := shown.below(record)):
            cells.draw_lines(painter, area, text, below, shown.marks(record) if shown.marks else ())
        else:
            cells.draw_text(painter, area, text, "text", cells.RIGHT if shown.number else cells.LEFT)
        painter.restore()


class Table(QTableView, Generic[T]):
    """A table of records that keeps its selection while its rows change."""

    chosen = Signal()
    """The selection has changed."""

    def __init__(self, name: str, columns: Sequence[TableColumn[T]], key: Callable[[T], Hashable]) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model, self._key = _Model(self, columns), key
        self.extras: dict[str, Callable[[T], object]] = {}
        """Further commands for the context menu, each of which acts on the first selected row."""
        self._commands: list[QPushButton] = []
        self._filling = False
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(48 if any(shown.below for shown in columns) else 34)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        for at, shown in enumerate(columns):
            header.resizeSection(at, shown.width or _LEAST_SHARE)
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        header.setSectionsClickable(any(shown.order for shown in columns))
        header.sortIndicatorChanged.connect(lambda: self.set_rows(self.rows))
        self.selectionModel().selectionChanged.connect(self._selection_changed)
        self.clicked.connect(lambda index: self._toggle([self.rows[index.row()]], index.column()))

    @property
    def rows(self) -> list[T]:
        return self._model.rows

    def selected(self) -> list[T]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return [self.rows[at] for at in sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})]

    def set_rows(self, rows: Sequence[T]) -> None:
        before, current = [self._key(record) for record in self.selected()], self.currentIndex().row()
        current_key = self._key(self.rows[current]) if current >= 0 else None
        self._filling = True
        self._model.replace(self._sorted(rows))
        if before or current >= 0:
            self._select(before, current_key)
        self._filling = False
        self.viewport().update()
        self.horizontalHeader().viewport().update()
        if len(self.selected()) != len(before):
            self._selection_changed()

    def selectRow(self, row: int) -> None:
        """Selects one row alone.

        Qt's own method would toggle the row or extend the selection while a shortcut's Ctrl or Shift is still down.
        """
        flags = QItemSelectionModel.SelectionFlag
        if 0 <= row < len(self.rows):
            self.selectionModel().setCurrentIndex(self._model.index(row, 0), flags.ClearAndSelect | flags.Rows)

    def select_first(self, count: int) -> None:
        self._select([self._key(record) for record in self.rows[:count]], None)

    def is_for_ticks(self, column: int) -> bool:
        return self._model.columns[column].tick is not None

    def act_on_selection(self, *commands: QPushButton) -> None:
        """Enables these buttons while rows are selected, and makes the context menu of them."""
        self._commands += commands
        self._selection_changed()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def set_columns(self, columns: Sequence[TableColumn[T]]) -> None:
        self._model.beginResetModel()
        self._model.columns = columns
        self._model.endResetModel()
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for at, shown in enumerate(columns):
            header.resizeSection(at, shown.width or shown.least)
        self._share_width()

    def show_columns(self, titles: Collection[str]) -> None:
        for at, shown in enumerate(self._model.columns):
            self.setColumnHidden(at, shown.title not in titles)
        self._share_width()

    def _visible_columns(self) -> list[TableColumn[T]]:
        return [shown for at, shown in enumerate(self._model.columns) if not self.isColumnHidden(at)]

    def _share_width(self) -> None:
        """Shares the width among the columns.

        In a narrow window the table scrolls sideways rather than squeeze its main columns away.
        """
        columns, header, modes = self._model.columns, self.horizontalHeader(), QHeaderView.ResizeMode
        roomy = self.viewport().width() >= sum(shown.width or shown.least for shown in self._visible_columns())
        for at in (at for at, shown in enumerate(columns) if not shown.width):
            header.setSectionResizeMode(at, modes.Stretch if roomy else modes.Fixed)
            if not roomy:
                header.resizeSection(at, columns[at].least)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._commands and self.selected():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for command in self._commands:
                menu.addAction(command.accessibleName(), command.click)
            menu.addSeparator()
            for title, act in self.extras.items():
                menu.addAction(title, functools.partial(act, self.selected()[0]))
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ticking = [at for at, shown in enumerate(self._model.columns) if shown.tick]
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText("\n".join(map(self._as_line, self.selected())))
        elif event.key() == Qt.Key.Key_Space and ticking and self.selected():
            current = self.currentIndex().column()
            self._toggle(self.selected(), current if current in ticking else ticking[0])
        else:
            super().keyPressEvent(event)

    def _toggle(self, records: Sequence[T], column: int) -> None:
        """Gives these records the opposite of the first one's tick, if the column has check boxes."""
        shown = self._model.columns[column]
        if shown.tick:
            is_on = not shown.text(records[0])
            for record in records:
                shown.tick(record, is_on)
            self.viewport().update()

    def _as_line(self, record: T) -> str:
        texts = (text(record) for shown in self._visible_columns() for text in (shown.text, shown.below) if text)
        return "\t".join(map(cells.for_spreadsheet, texts))

    def _sorted(self, rows: Sequence[T]) -> list[T]:
        header = self.horizontalHeader()
        at = header.sortIndicatorSection()
        order = self._model.columns[at].order if 0 <= at < len(self._model.columns) else None
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return sorted(rows, key=order, reverse=descending) if order else list(rows)

    def _select(self, keys: Sequence[Hashable], current: Hashable) -> None:
        places = {self._key(record): at for at, record in enumerate(self.rows)}
        flags, selection = QItemSelectionModel.SelectionFlag, QItemSelection()
        chosen = {places[key] for key in keys if key in places}
        tops, bottoms = (sorted(at for at in chosen if at + step not in chosen) for step in (-1, 1))
        for top, bottom in zip(tops, bottoms, strict=True):
            selection.select(self._model.index(top, 0), self._model.index(bottom, len(self._model.columns) - 1))
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(self._model.index(places.get(current, -1), 0), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)
        self.setAutoScroll(True)

    def _selection_changed(self) -> None:
        if not self._filling:
            for command in self._commands:
                command.setEnabled(self.selectionModel().hasSelection())
            self.chosen.emit()
