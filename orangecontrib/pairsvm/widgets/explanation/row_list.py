"""The list of rows."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtGui import QResizeEvent

from ...explanation.explained import FLAGS, ExplainedRows, Verdicts
from ...explanation.verdict import chance
from ..common.style import PAD, Style
from ..common.table import Cell, Column, Grid, TableView

NARROWEST, NARROWEST_LIST = 8, 29  # in the widest of letters
ROWS_MEASURED = 200
DOUBTFUL_FIRST, LIKELY_FIRST = (-1, Qt.AscendingOrder), (-2, Qt.DescendingOrder)  # by which column


def columns_of(rows: ExplainedRows, verdicts: Verdicts, sought: str, look: Style) -> list[Column]:
    """The probabilities are those of the `sought` class, or else of each row's predicted one."""
    chances = rows.answers.chances[:, rows.class_names.index(sought)] if sought else rows.chances

    def of_texts(title: str, texts: np.ndarray) -> Column:
        return Column(title, lambda row: str(texts[row]))

    return [
        Column("Row", lambda row: str(row + 1), int),
        *(
            []
            if rows.label is None
            else [of_texts(rows.label.name, rows.data.get_column(rows.label))]
        ),
        *([of_texts("Actual", rows.actual)] if any(rows.actual) else []),
        Column(
            "Verdict",
            lambda row: Cell(verdicts.text(row), look.orange if rows.unlike[row] else None),
        ),
        Column(
            f"Probability of\n{sought}" if sought else "Probability",
            lambda row: chance(chances[row]) if sought or not rows.unlike[row] else "",
            chances.item,
        ),
        Column(
            "Flags",
            lambda row: Cell("\n".join(rows.flag_labels(row)), look.orange),
            np.argsort(rows.doubtful_first).item,
        ),
    ]


class RowList(TableView):
    """Its rows are indices into the data. Of the selected ones, the last is explained."""

    def __init__(self) -> None:
        super().__init__(alternatingRowColors=True, sortingEnabled=True)
        self.horizontalHeader().sectionResized.connect(self._fit_rows)
        self.horizontalHeader().sortIndicatorChanged.connect(self._fit_rows)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)  # or widths would depend on heights

    def sizeHint(self) -> QSize:
        return QSize(600, 400)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("m" * NARROWEST_LIST), 100)

    def show_columns(self, columns: list[Column], count: int) -> None:
        """Of other rows than before."""
        self.selected = []
        self.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.show_grid(Grid(range(count), columns, row_height=Style.of(self).row_height))
        self.setVisible(bool(count))

    def change_columns(self, columns: Sequence[Column]) -> None:
        super().change_columns(columns)
        self._fit_columns()

    def sort_by(self, from_end: int, direction: Qt.SortOrder) -> None:
        self.horizontalHeader().setSortIndicator(-1, direction)  # or the same column would not sort
        self.sortByColumn(len(self.grid.columns) + from_end, direction)
        self._fit_columns()
        self.scrollToTop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Long names are wrapped, and then left to the picture, so that the flags stay in sight."""
        if not self.grid.columns:
            return
        look = Style.of(self)
        *columns, _flags = self.grid.columns
        flags, letter = max(map(look.width, FLAGS.values())) + 2 * PAD, look.width("m")
        sample, room = self.model().sorted_rows(ROWS_MEASURED), self.viewport().width() - flags
        titles = np.array([max(map(look.width, each.title.split("\n"))) for each in columns])
        texts = np.array([max(look.width(each.text(row)) for row in sample) for each in columns])
        widths = np.maximum(titles, texts) + 3 * PAD
        if np.minimum(widths, NARROWEST * letter).sum() > room:
            widths[1:-2] = 0  # the row's name and its actual class
        most = widths.max()
        while most > letter and np.minimum(widths, most).sum() > room:
            most -= PAD
        widths = np.minimum(widths, most)
        for index, width in enumerate([*widths, flags + room - widths.sum()]):
            self.setColumnHidden(index, not width)
            self.setColumnWidth(index, int(width))
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only those in sight, so that a large table costs nothing."""
        row, least = self.rowAt(0), self.verticalHeader().defaultSectionSize()
        while 0 <= row < len(self.grid.rows) and self.rowViewportPosition(row) < self.height():
            self.setRowHeight(row, max(least, self.sizeHintForRow(row) + PAD))
            row += 1
