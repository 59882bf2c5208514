"""The list of rows. It holds only arrays, so that its size costs nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    Qt,
    Signal,
)
from AnyQt.QtGui import QColor, QResizeEvent
from AnyQt.QtWidgets import QTableView
from Orange.widgets.utils.headerview import HeaderView

from ...explain.rows.explained import ExplainedRows
from ...explain.rows.row_text import chance
from ..common.style import PAD, Style
from ..common.text import tooltip

NARROWEST, FLAGS_WIDTH = 6, 9  # in the widest of letters


class Column(NamedTuple):
    title: str
    text: Callable[[int], str]
    keys: Callable[[], np.ndarray]  # to sort by


def columns_of(rows: ExplainedRows) -> list[Column]:
    data, names = rows.data, np.array(rows.class_names, object)

    def of_texts(title: str, texts: np.ndarray) -> Column:
        return Column(title, lambda row: str(texts[row]), lambda: texts.astype(str))

    return [
        Column("Row", lambda row: str(row + 1), lambda: np.arange(len(data))),
        *([] if rows.label is None else [of_texts(rows.label.name, data.get_column(rows.label))]),
        *([of_texts("Actual", rows.actual)] if any(rows.actual) else []),
        of_texts("Predicted", names[rows.predicted]),
        Column("Probability", lambda r: chance(rows.probabilities[r]), lambda: rows.probabilities),
        of_texts("Rival", names[rows.rivals]),
        Column("Flags", rows.flag_text, lambda: np.argsort(rows.doubtful_first)),
    ]


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] = []
        self.order = np.zeros(0, int)
        self.flag_colour = QColor()

    def reset(self, columns: list[Column], order: np.ndarray) -> None:
        self.beginResetModel()
        self.columns, self.order = columns, order
        self.endResetModel()

    def rowCount(self, _parent: QModelIndex | None = None) -> int:
        return len(self.order)

    def columnCount(self, _parent: QModelIndex | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        wanted = orientation == Qt.Horizontal and role == Qt.DisplayRole
        return self.columns[section].title if wanted and section < len(self.columns) else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.ForegroundRole and index.column() == len(self.columns) - 1:
            return self.flag_colour
        if role not in (Qt.DisplayRole, Qt.ToolTipRole):
            return None
        column = self.columns[index.column()]
        text = column.text(self.order[index.row()])
        return text if role == Qt.DisplayRole else text and tooltip(column.title, text)


class RowList(QTableView):
    """Rows are named by their places in the data. Of the selected ones, the last is explained."""

    rows_selected = Signal(list)

    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.rows = _Rows()
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        # Qt's own header looks at every selected row each time that it is painted.
        self.setHorizontalHeader(header := HeaderView(Qt.Horizontal, self))
        header.setSectionsClickable(True)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        header.setResizeContentsPrecision(100)
        header.sortIndicatorChanged.connect(self._sort)
        self._selecting = False
        self.selectionModel().selectionChanged.connect(self._announce)

    def sizeHint(self) -> QSize:
        return QSize(600, 400)

    def show_rows(self, rows: ExplainedRows | None) -> None:
        look, header = Style(self.palette(), self.font()), self.horizontalHeader()
        self.rows.flag_colour = look.orange
        self.verticalHeader().setDefaultSectionSize(look.row_height)
        if rows is None:
            self.rows.reset([], np.zeros(0, int))
            return
        self.rows.reset(columns_of(rows), rows.doubtful_first)
        self._fit_columns()
        header.setSortIndicator(len(self.rows.columns) - 1, Qt.AscendingOrder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Long names give way, so that the flags stay in sight."""
        header, letter = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("m")
        header.setSortIndicatorShown(False)  # or every column would leave room for it
        places = range(len(self.rows.columns) - 1)
        widths = [max(self.sizeHintForColumn(k), header.sectionSizeHint(k)) + PAD for k in places]
        header.setSortIndicatorShown(True)
        room, most = self.viewport().width() - FLAGS_WIDTH * letter, max(widths, default=0)
        while most > NARROWEST * letter and np.minimum(widths, most).sum() > room:
            most -= letter
        for place, width in enumerate(widths):
            self.setColumnWidth(place, min(width, most))

    def selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection()
        places = [place for each in ranges for place in range(each.top(), each.bottom() + 1)]
        current = self.currentIndex().row()
        return self.rows.order[sorted(set(places), key=current.__eq__)].tolist()

    def select_rows(self, rows: Sequence[int]) -> None:
        """Without announcing it."""
        if not rows:
            return
        places, selection = np.argsort(self.rows.order)[list(rows)], QItemSelection()
        ordered, last_column = np.sort(places), len(self.rows.columns) - 1
        for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1):
            selection.select(self.rows.index(run[0], 0), self.rows.index(run[-1], last_column))
        self._selecting = True
        current = self.rows.index(places[-1], 0)
        self.selectionModel().setCurrentIndex(current, QItemSelectionModel.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
        self._selecting = False
        self.scrollTo(current)

    def _announce(self) -> None:
        if not self._selecting:
            self.rows_selected.emit(self.selected_rows())

    def _sort(self, column: int, direction: Qt.SortOrder) -> None:
        if not 0 <= column < len(self.rows.columns):
            return
        selected, order = self.selected_rows(), self.rows.order
        order = order[np.argsort(self.rows.columns[column].keys()[order], kind="stable")]
        self.rows.reset(self.rows.columns, order if direction == Qt.AscendingOrder else order[::-1])
        self.select_rows(selected)
