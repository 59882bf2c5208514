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


def columns_of(rows: ExplainedRows, verdicts: Verdicts, sought: str, look: Style) -> list[Column]:
    """The verdict has its own class's chance, so only a `sought` class gets a column."""
    columns = [Column("Row", lambda row: str(row + 1), int)]
    if rows.label is not None:
        names = rows.data.get_column(rows.label)
        columns.append(Column(rows.label.name, lambda row: str(names[row])))
    if any(rows.actual):
        columns.append(Column("Actual", rows.actual.item))

    def verdict(row: int) -> Cell:
        return Cell(verdicts.text(row), look.orange if rows.doubts[row] else None)

    def flags(row: int) -> Cell:
        return Cell("\n".join(rows.flag_labels(row)), look.orange)

    columns.append(Column("Verdict", verdict))
    if sought:
        chances = rows.answers.chances[:, rows.class_names.index(sought)]
        title = f"Chance of\n{sought}"
        columns.append(
            Column(
                title, lambda row: "" if rows.doubts[row] else chance(chances[row]), chances.item
            )
        )
    return [*columns, Column("Flags", flags, np.argsort(rows.doubtful_first).item)]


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

    def show_columns(self, columns: list[Column], count: int, is_sought: bool) -> None:
        """Sorted by the sought class's chance, or else by doubt."""
        self.selected, self._last = [], 2 if is_sought else 1  # columns after the verdict
        self.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.show_grid(Grid(range(count), columns, row_height=Style.of(self).row_height))
        self.setVisible(bool(count))
        order = Qt.DescendingOrder if is_sought else Qt.AscendingOrder
        self.sortByColumn(max(len(columns) - self._last, -1), order)
        self._fit_columns()
        self.scrollToTop()

    def change_columns(self, columns: Sequence[Column]) -> None:
        super().change_columns(columns)
        self._fit_columns()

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
            widths[1 : -self._last] = 0  # the row's name and its actual class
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
