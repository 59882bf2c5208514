"""The list of rows. It holds only arrays, so that its size costs nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from AnyQt.QtGui import QColor, QResizeEvent
from AnyQt.QtWidgets import QTableView
from Orange.widgets.utils.headerview import HeaderView

from ...explanation.explained import FLAGS, ExplainedRows, Verdicts
from ...explanation.row_text import chance
from ..common.style import PAD, Style
from ..common.text import tooltip

NARROWEST, NARROWEST_LIST = 8, 29  # in the widest of letters
ROWS_MEASURED = 200
DOUBTFUL_FIRST, LIKELY_FIRST = (-1, Qt.AscendingOrder), (-2, Qt.DescendingOrder)  # by which column


class Column(NamedTuple):
    title: str
    text: Callable[[int], str]
    keys: Callable[[], np.ndarray]  # to sort by
    warns: Callable[[int], bool] = lambda _row: False
    is_optional: bool = False


def columns_of(rows: ExplainedRows, verdicts: Verdicts, sought: str = "") -> list[Column]:
    """The probabilities are those of the `sought` class, or else of each row's predicted one."""
    data = rows.data
    chances = rows.answers.chances[:, rows.class_names.index(sought)] if sought else rows.chances

    def of_texts(title: str, texts: np.ndarray) -> Column:
        return Column(
            title, lambda row: str(texts[row]), lambda: texts.astype(str), is_optional=True
        )

    return [
        Column("Row", lambda row: str(row + 1), lambda: np.arange(len(data))),
        *([] if rows.label is None else [of_texts(rows.label.name, data.get_column(rows.label))]),
        *([of_texts("Actual", rows.actual)] if any(rows.actual) else []),
        Column(
            "Verdict",
            lambda row: verdicts.texts[row],
            lambda: verdicts.texts,
            lambda row: rows.unlike[row],
        ),
        Column(
            f"Probability of\n{sought}" if sought else "Probability",
            lambda row: chance(chances[row]) if sought or not rows.unlike[row] else "",
            lambda: chances,
        ),
        Column(
            "Flags",
            lambda row: "\n".join(rows.flag_labels(row)),
            lambda: np.argsort(rows.doubtful_first),
            lambda _row: True,
        ),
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
        column, row = self.columns[index.column()], self.order[index.row()]
        if role == Qt.ForegroundRole and column.warns(row):
            return self.flag_colour
        if role not in (Qt.DisplayRole, Qt.ToolTipRole):
            return None
        text = column.text(row)
        return text if role == Qt.DisplayRole else text and tooltip(column.title, text)


class RowList(QTableView):
    """Rows are named by their places in the data. Of the selected ones, the last is explained."""

    rows_selected = Signal(list)

    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True)
        self.rows = _Rows()
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        # Qt's own header looks at every selected row each time that it is painted.
        self.setHorizontalHeader(header := HeaderView(Qt.Horizontal, self))
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        header.sectionResized.connect(self._fit_rows)
        header.sortIndicatorChanged.connect(self._sort)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)  # or widths would depend on heights
        self._selecting = False
        self.selectionModel().selectionChanged.connect(self._announce)

    def sizeHint(self) -> QSize:
        return QSize(600, 400)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("m" * NARROWEST_LIST), 100)

    def show_columns(self, columns: list[Column], count: int) -> None:
        """Of other rows than before."""
        look = Style(self.palette(), self.font())
        self.rows.flag_colour = look.orange
        self.verticalHeader().setDefaultSectionSize(look.row_height)
        self.rows.reset(columns, np.arange(count))
        self.setVisible(bool(count))

    def change_columns(self, columns: list[Column]) -> None:
        """The rows keep their order and their selection."""
        self.rows.columns = columns
        self.rows.headerDataChanged.emit(Qt.Horizontal, 0, len(columns) - 1)
        self.updateGeometries()
        self._fit_columns()
        self.viewport().update()

    def sort_by(self, from_end: int, direction: Qt.SortOrder) -> None:
        column, header = len(self.rows.columns) + from_end, self.horizontalHeader()
        with QSignalBlocker(header):  # which would be silent about the same column again
            header.setSortIndicator(column, direction)
        self._sort(column, direction)
        self._fit_columns()
        self.scrollToTop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Long names are wrapped, and then left to the picture, so that the flags stay in sight."""
        if not self.rows.columns:
            return
        look = Style(self.palette(), self.font())
        *columns, _flags = self.rows.columns
        flags, letter = max(map(look.width, FLAGS.values())) + 2 * PAD, look.width("m")
        sample, room = self.rows.order[:ROWS_MEASURED], self.viewport().width() - flags
        titles = np.array([max(map(look.width, each.title.split("\n"))) for each in columns])
        texts = np.array([max(look.width(each.text(row)) for row in sample) for each in columns])
        widths = np.maximum(titles, texts) + 3 * PAD
        if np.minimum(widths, NARROWEST * letter).sum() > room:
            widths[[each.is_optional for each in columns]] = 0
        most = widths.max()
        while most > letter and np.minimum(widths, most).sum() > room:
            most -= PAD
        widths = np.minimum(widths, most)
        for place, width in enumerate([*widths, flags + room - widths.sum()]):
            self.setColumnHidden(place, not width)
            self.setColumnWidth(place, int(width))
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only those in sight, so that a large table costs nothing."""
        row, least = self.rowAt(0), self.verticalHeader().defaultSectionSize()
        while 0 <= row < len(self.rows.order) and self.rowViewportPosition(row) < self.height():
            self.setRowHeight(row, max(least, self.sizeHintForRow(row) + PAD))
            row += 1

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
        self._fit_rows()
