"""A row for each class: two numbers to type, and the figures that follow."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import QSignalBlocker, Qt, pyqtSignal
from AnyQt.QtGui import QWheelEvent
from AnyQt.QtWidgets import QDoubleSpinBox, QHeaderView, QTableWidget, QTableWidgetItem

from ..common.text import tooltip
from .expectations import HEADINGS, Expectations, in_percent

SHARE, COST, FIRST_FIGURE = 1, 2, 3
HIGHEST_COST = 1e6
WIDEST_COLUMN = 220
COLUMN_PADDING, ROW_PADDING = 6, 16
MEANINGS = (
    "",
    "How common the class will be: its prevalence. Those that you do not type divide the rest.",
    "How bad it is to give a row of this class another one. Only the ratios matter.",
    *["Of the rows that have this class, the share that gets it."] * 2,
    *["Of the rows that get this class, the share that has it."] * 2,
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


class ClassTable(QTableWidget):
    share_typed = pyqtSignal(str, float)
    cost_typed = pyqtSignal(str, float)

    def __init__(self) -> None:
        super().__init__(0, len(HEADINGS))
        self.setHorizontalHeaderLabels(HEADINGS)
        for column, meaning in enumerate(MEANINGS):
            self.horizontalHeaderItem(column).setToolTip(meaning)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.NoEditTriggers)
        self.setSelectionMode(QTableWidget.NoSelection)
        self.setFocusPolicy(Qt.NoFocus)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.Fixed)

    def show_classes(self, names: Sequence[str]) -> None:
        self.setRowCount(0)
        self.setRowCount(len(names))
        for row, name in enumerate(names):
            self.setItem(row, 0, label := QTableWidgetItem(name))
            label.setToolTip(tooltip(name))
            share, cost = NumberBox(0, 100, "%"), NumberBox(0.0001, HIGHEST_COST)
            share.valueChanged.connect(partial(self.share_typed.emit, name))
            cost.valueChanged.connect(partial(self.cost_typed.emit, name))
            for column, box in (SHARE, share), (COST, cost):
                box.setAccessibleName(f"{' '.join(HEADINGS[column].split())}: {name}")
                self.setCellWidget(row, column, box)

    def show_figures(
        self, expected: Expectations, shares: dict[str, float], costs: dict[str, float]
    ) -> None:
        """`shares` and `costs` are those that were typed."""
        model = expected.after
        own = zip(model.class_names, model.shares, model.ensemble.predictor.costs, strict=True)
        for row, (name, share, cost) in enumerate(own):
            percent = shares.get(name, in_percent(share))
            self.cellWidget(row, SHARE).show_value(percent, name in shares)
            self.cellWidget(row, COST).show_value(cost, name in costs)
            for column, text in enumerate(expected.cells(name), FIRST_FIGURE):
                self.setItem(row, column, item := QTableWidgetItem(text))
                item.setTextAlignment(Qt.AlignCenter)
        self.resizeColumnsToContents()
        for column in range(len(HEADINGS)):
            self.setColumnWidth(
                column, min(self.columnWidth(column) + COLUMN_PADDING, WIDEST_COLUMN)
            )
        lines = 2 if expected.positive else 1
        self.verticalHeader().setDefaultSectionSize(
            lines * self.fontMetrics().height() + ROW_PADDING
        )

    def texts(self) -> list[list[str]]:
        """The headings and the rows, as they are shown."""
        rows = [
            [(self.cellWidget(row, k) or self.item(row, k)).text() for k in range(len(HEADINGS))]
            for row in range(self.rowCount())
        ]
        return [list(HEADINGS), *rows]
