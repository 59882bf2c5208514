"""A table: its description, and the one model and view that show it.

A `Grid` has any objects as its rows, and columns that turn a row into a `Cell` when it comes into
sight, so that a table's size costs nothing. `TableView` shows it in the platform's look,
`tiles.TileView` as coloured tiles, and `rich_text.columns_html` in a report.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from AnyQt.QtGui import QColor, QPen
from AnyQt.QtWidgets import QTableView
from Orange.widgets.utils.headerview import HeaderView
from Orange.widgets.utils.itemmodels import AbstractSortTableModel

from .images import Paint
from .text import tooltip


class Cell(NamedTuple):
    text: str = ""
    ink: QColor | None = None
    fill: QColor | None = None
    align: Qt.AlignmentFlag | None = None
    is_ticked: bool | None = None  # None has no check box
    frame: QPen | None = None  # of a tile
    paint: Paint | None = None  # in a tile, in place of the text
    html: str = ""  # in rich text, in place of the text


def as_cell(cell: Cell | str) -> Cell:
    return cell if isinstance(cell, Cell) else Cell(cell)


class Column(NamedTuple):
    """Each function takes a row."""

    title: str
    cell: Callable[[Any], Cell | str]
    key: Callable[[Any], Any] | None = None  # to sort by
    about: str = ""  # for the title's tooltip
    tip: Callable[[Any], str] | None = None  # from `tooltip`; by default the cell's text
    edit: Callable[[Any, Any], None] | None = None  # also takes the typed text, or the tick
    width: int = 0  # of a tile
    heading: Cell | None = None  # the title as a tile

    def text(self, row: Any) -> str:
        return as_cell(self.cell(row)).text

    def tip_of(self, row: Any) -> str:
        return self.tip(row) if self.tip else self.text(row) and tooltip(self.title, self.text(row))


@dataclass
class Grid:
    rows: Sequence[Any] = ()
    columns: Sequence[Column] = ()
    heads: Sequence[Column] = ()  # tiles at the left, which stay in sight as the others scroll
    row_height: int = 0
    header_height: int = 0
    legend: list[str] = field(default_factory=list)  # HTML entries, the most needed first

    def item(self, row: Any, _column: int) -> Any:
        """What a click on this cell selects. With None, it cannot be clicked."""
        return row

    @cached_property
    def positions(self) -> dict[Any, tuple[int, int]]:
        """Each item's row and column."""
        return {item: (index, 0) for index, item in enumerate(self.rows)}


class TableModel(AbstractSortTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid = Grid()

    def row_at(self, index: int) -> Any:
        return self.grid.rows[self.mapToSourceRows(index)]

    def sorted_rows(self, most: int | None = None) -> list[Any]:
        return [self.row_at(index) for index in range(self.rowCount())[:most]]

    def rowCount(self, _parent: QModelIndex | None = None) -> int:
        return len(self.grid.rows)

    def columnCount(self, _parent: QModelIndex | None = None) -> int:
        return len(self.grid.columns)

    def sortColumnData(self, column: int) -> list[Any]:
        own = self.grid.columns[column]
        return list(map(own.key or own.text, self.grid.rows))

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        if side == Qt.Horizontal and 0 <= section < self.columnCount():
            title, about = self.grid.columns[section].title, self.grid.columns[section].about
            return {Qt.DisplayRole: title, Qt.ToolTipRole: tooltip(title, about)}.get(role)
        if side == Qt.Vertical and self.grid.heads and 0 <= section < self.rowCount():
            head = self.grid.heads[0]
            read = {Qt.DisplayRole: head.text, Qt.ToolTipRole: head.tip_of}.get(role)
            return read and read(self.row_at(section))
        return None

    def flags(self, index: QModelIndex) -> Any:
        if not index.isValid() or self.grid.item(self.row_at(index.row()), index.column()) is None:
            return Qt.NoItemFlags
        flags = Qt.ItemIsEnabled | Qt.ItemIsSelectable
        if self.grid.columns[index.column()].edit:
            is_text = index.data(Qt.CheckStateRole) is None
            flags |= Qt.ItemIsEditable if is_text else Qt.ItemIsUserCheckable
        return flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        row, column = self.row_at(index.row()), self.grid.columns[index.column()]
        if role == Qt.ToolTipRole:
            return column.tip_of(row)
        cell = as_cell(column.cell(row))
        return {
            Qt.DisplayRole: cell.text,
            Qt.EditRole: cell.text,
            Qt.ForegroundRole: cell.ink,
            Qt.BackgroundRole: cell.fill,
            Qt.TextAlignmentRole: cell.align and cell.align | Qt.AlignVCenter,
            Qt.CheckStateRole: {True: Qt.Checked, False: Qt.Unchecked, None: None}[cell.is_ticked],
        }.get(role)

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        value = Qt.CheckState(value) == Qt.Checked if role == Qt.CheckStateRole else value.strip()
        if (edit := self.grid.columns[index.column()].edit) and value != index.data():
            edit(self.row_at(index.row()), value)
            self.dataChanged.emit(index, index)
        return True


class TableView(QTableView):
    """Keywords are Qt's properties. With `sortingEnabled`, a click on a title sorts."""

    items_selected = Signal(list)  # by the user; the one clicked last comes last

    def __init__(self, **properties: Any) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False, tabKeyNavigation=False)
        self.selected: list[Any] = []
        self._is_quiet = False
        self.setModel(TableModel(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollPerPixel)
        self.make_headers()
        self.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.pyqtConfigure(**properties)

    def make_headers(self) -> None:
        # Qt's own header looks at every selected row each time that it is painted.
        self.setHorizontalHeader(header := HeaderView(Qt.Horizontal, self))
        header.setSectionsClickable(True)
        header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)

    @property
    def grid(self) -> Grid:
        return self.model().grid

    @property
    def selects_rows(self) -> bool:
        return self.selectionBehavior() == self.SelectRows

    def show_grid(self, grid: Grid) -> None:
        """Keeps the sorting, and the selection of the items that it still has."""
        model, header = self.model(), self.horizontalHeader()
        column, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        model.resetSorting()
        model.beginResetModel()
        model.grid = grid
        model.endResetModel()
        if self.isSortingEnabled() and column < len(grid.columns):
            model.sort(column, order)
        self.verticalHeader().setDefaultSectionSize(grid.row_height)
        self.select(self.selected, scrolls=False)

    def change_columns(self, columns: Sequence[Column]) -> None:
        """As many as before. The rows keep their order."""
        self.grid.columns = columns
        self.model().headerDataChanged.emit(Qt.Horizontal, 0, len(columns) - 1)
        self.updateGeometries()
        self.viewport().update()

    def select(self, items: Sequence[Any], scrolls: bool = True) -> None:
        """Without announcing it."""
        self.selected, model, selection = list(items), self.model(), QItemSelection()
        command, self._is_quiet = QItemSelectionModel.ClearAndSelect, True
        if self.selects_rows:
            command |= QItemSelectionModel.Rows
        if shown := [self.grid.positions[item] for item in items if item in self.grid.positions]:
            rows, columns = np.transpose(shown)
            rows, stride = model.mapFromSourceRows(rows), model.rowCount() + 1
            cells = np.sort(columns * stride + rows)
            for run in np.split(cells, np.flatnonzero(np.diff(cells) > 1) + 1):  # Qt prefers runs
                selection.select(*(model.index(k % stride, k // stride) for k in run[[0, -1]]))
            self.setAutoScroll(False)
            current = model.index(rows[-1], columns[-1])
            self.selectionModel().setCurrentIndex(current, QItemSelectionModel.NoUpdate)
            self.setAutoScroll(True)
            if scrolls:
                self.scrollTo(current)
        self.selectionModel().select(selection, command)
        self._is_quiet = False

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.verticalHeader().viewport().update()
        if self._is_quiet:
            return
        model, current, by_rows = self.model(), self.currentIndex(), self.selects_rows
        cells = [
            (row, column)
            for block in self.selectionModel().selection()
            for row in range(block.top(), block.bottom() + 1)
            for column in (
                [current.column()] if by_rows else range(block.left(), block.right() + 1)
            )
        ]
        cells.sort(key=(current.row(), current.column()).__eq__)
        items = dict.fromkeys(self.grid.item(model.row_at(row), column) for row, column in cells)
        items.pop(None, None)
        kept = [item for item in self.selected if item in items and item != next(reversed(items))]
        self.selected = list(dict.fromkeys([*kept, *items]))
        self.items_selected.emit(self.selected)
