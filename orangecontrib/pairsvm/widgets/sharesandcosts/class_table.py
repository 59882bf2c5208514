"""A row for each class: two numbers to type, and the figures that follow."""

from collections.abc import Sequence
from functools import partial
from html import escape

from AnyQt.QtCore import QSignalBlocker, Qt, pyqtSignal
from AnyQt.QtGui import QWheelEvent
from AnyQt.QtWidgets import QDoubleSpinBox, QHeaderView

from ..common.table import Cell, Column, Grid, TableView
from .expectations import HEADINGS, Expectations, in_percent

SHARE, COST = 1, 2
HIGHEST_COST = 1e9
WIDEST_COLUMN = 220
COLUMN_PADDING, ROW_PADDING = 6, 16
MEANINGS = (
    "",
    "How common the class will be: its prevalence. Those that you do not type divide the rest.",
    "How bad it is to give a row of this class another one. Only the ratios matter.",
    "Of the rows that have this class, the share that gets it.",
    "Of the rows that get this class, the share that has it.",
)


class NumberBox(QDoubleSpinBox):
    def __init__(self, lowest: float, highest: float, suffix: str = "") -> None:
        super().__init__(decimals=4, minimum=lowest, maximum=highest, suffix=suffix)
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignRight)
        self.setFocusPolicy(Qt.StrongFocus)

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the classes

    def show_value(self, value: float, is_typed: bool) -> None:
        font = self.font()
        font.setBold(is_typed)
        self.setFont(font)
        with QSignalBlocker(self):
            self.setValue(value)


class ClassTable(TableView):
    share_typed = pyqtSignal(str, float)
    cost_typed = pyqtSignal(str, float)

    def __init__(self) -> None:
        super().__init__(showGrid=True, wordWrap=False, focusPolicy=Qt.NoFocus)
        self.setSelectionMode(TableView.NoSelection)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignCenter)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.Fixed)

    def show_classes(self, names: Sequence[str]) -> None:
        self._cells: dict[str, list[Cell]] = {name: [Cell()] * len(HEADINGS) for name in names}
        columns = [
            Column(title, partial(self._cell, index), about=MEANINGS[index])
            for index, title in enumerate(HEADINGS)
        ]
        self.show_grid(Grid(names, columns))
        for row, name in enumerate(names):
            share, cost = NumberBox(0, 100, "%"), NumberBox(0.0001, HIGHEST_COST)
            share.valueChanged.connect(partial(self.share_typed.emit, name))
            cost.valueChanged.connect(partial(self.cost_typed.emit, name))
            for column, box in (SHARE, share), (COST, cost):
                box.setAccessibleName(f"{' '.join(HEADINGS[column].split())}: {name}")
                self.setIndexWidget(self.model().index(row, column), box)

    def box(self, row: int, column: int) -> NumberBox:
        return self.indexWidget(self.model().index(row, column))

    def _cell(self, column: int, name: str) -> Cell:
        return self._cells[name][column]

    def show_figures(
        self, expected: Expectations, shares: dict[str, float], costs: dict[str, float]
    ) -> None:
        """`shares` and `costs` are those that were typed."""
        model = expected.after
        own = zip(model.class_names, model.shares, model.ensemble.predictor.costs, strict=True)
        for row, (name, share, cost) in enumerate(own):
            percent = shares.get(name, in_percent(share))
            self.box(row, SHARE).show_value(percent, name in shares)
            self.box(row, COST).show_value(cost, name in costs)
            typed = (
                Cell(html=escape(self.box(row, k).text())) for k in (SHARE, COST)
            )  # for reports
            figures = (Cell(text, align=Qt.AlignHCenter) for text in expected.cells(name))
            self._cells[name] = [Cell(name), *typed, *figures]
        self.viewport().update()
        self.resizeColumnsToContents()
        for column in range(len(HEADINGS)):
            self.setColumnWidth(
                column, min(self.columnWidth(column) + COLUMN_PADDING, WIDEST_COLUMN)
            )
        lines = 2 if expected.is_binary else 1
        self.verticalHeader().setDefaultSectionSize(
            lines * self.fontMetrics().height() + ROW_PADDING
        )
