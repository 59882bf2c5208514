"""The list of features with their prices and ticks, and the learner that it makes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import isnan, nan
from typing import Any, NamedTuple

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QSortFilterProxyModel, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget
from Orange.base import Learner

from ...panels.curve import PanelLearner
from ...panels.prices import as_price
from ..common.text import tooltip

NAME, PRICE, FORCED, EXCLUDED = range(4)
TITLES = "Feature", "Price", "Must", "Never"
TIPS = (
    "Select several features to change them together.",
    "Type a price, in any unit. It replaces the one in the Costs table.",
    "Force the feature into every panel.",
    "Rule the feature out.",
)


class Wishes(NamedTuple):
    """The widget's own settings, which the list changes in place. Names outlast the data."""

    prices: dict[str, str]  # as typed
    forced: list[str]
    excluded: list[str]


class FeatureModel(QAbstractTableModel):
    edited = Signal(int, int, object)  # row, column, and the text or whether it is ticked

    def __init__(self) -> None:
        super().__init__()
        self.wishes = Wishes({}, [], [])
        self.names: Sequence[str] = ()
        self.listed_prices: Mapping[str, float] = {}

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.names)

    def columnCount(self, _parent: QModelIndex | None = None) -> int:
        return len(TITLES)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        texts = {Qt.DisplayRole: TITLES, Qt.ToolTipRole: TIPS}.get(role)
        return texts[section] if texts and side == Qt.Horizontal else None

    def flags(self, index: QModelIndex) -> Any:
        own = [Qt.NoItemFlags, Qt.ItemIsEditable, Qt.ItemIsUserCheckable, Qt.ItemIsUserCheckable]
        return Qt.ItemIsEnabled | Qt.ItemIsSelectable | own[index.column()]

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        name, column = self.names[index.row()], index.column()
        if role == Qt.ToolTipRole:
            return tooltip(name, TIPS[column])
        if column in (FORCED, EXCLUDED):
            state = Qt.Checked if name in self._ticked(column) else Qt.Unchecked
            return state if role == Qt.CheckStateRole else None
        if role in (Qt.DisplayRole, Qt.EditRole):
            return name if column == NAME else self._price(name)
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        if role == Qt.CheckStateRole:
            self.edited.emit(index.row(), index.column(), Qt.CheckState(value) == Qt.Checked)
        elif str(value).strip() != index.data():
            self.edited.emit(index.row(), index.column(), str(value).strip())
        return True

    def change(self, rows: Sequence[int], column: int, value: Any) -> None:
        for name in (self.names[row] for row in rows):
            if column == PRICE:
                self.wishes.prices.pop(name, None)
                self.wishes.prices.update({name: value} if value else {})
                continue
            # A tick replaces the opposite one, but clearing a tick leaves that alone.
            for ticked in map(self._ticked, (FORCED, EXCLUDED) if value else (column,)):
                if name in ticked:
                    ticked.remove(name)
            self._ticked(column).extend([name] * value)
        self.dataChanged.emit(self.index(min(rows), PRICE), self.index(max(rows), EXCLUDED))

    def _ticked(self, column: int) -> list[str]:
        return self.wishes.forced if column == FORCED else self.wishes.excluded

    def _price(self, name: str) -> str:
        listed = self.listed_prices.get(name, nan)
        return self.wishes.prices.get(name, "" if isnan(listed) else f"{listed:z.10g}")


class WishList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model = FeatureModel()
        self.model.edited.connect(self._change_selected)
        self._shown = QSortFilterProxyModel(self, filterCaseSensitivity=Qt.CaseInsensitive)
        self._shown.setSourceModel(self.model)
        self.search = QLineEdit(placeholderText="Search...", clearButtonEnabled=True)
        self.search.textChanged.connect(self._shown.setFilterFixedString)

        self.view = view = QTableView(showGrid=False, wordWrap=False, alternatingRowColors=True)
        view.setModel(self._shown)
        view.setSelectionBehavior(QTableView.SelectRows)
        view.setEditTriggers(view.editTriggers() | QTableView.SelectedClicked)
        view.setTextElideMode(Qt.ElideMiddle)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().lineSpacing() + 8)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignLeft)
        header.setSectionResizeMode(NAME, QHeaderView.Stretch)
        for column, widest in ((PRICE, "100.00"), (FORCED, "Must"), (EXCLUDED, "Never")):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(widest) + 10)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(view)

    def offer(
        self, names: Sequence[str], listed_prices: Mapping[str, float], wishes: Wishes
    ) -> None:
        self.model.wishes = wishes
        if (names, listed_prices) == (self.model.names, self.model.listed_prices):
            return  # and the user keeps their place in the list
        self.model.beginResetModel()
        self.model.names, self.model.listed_prices = names, listed_prices
        self.model.endResetModel()

    def _change_selected(self, row: int, column: int, value: Any) -> None:
        selection = self.view.selectionModel().selectedRows()
        rows = [self._shown.mapToSource(index).row() for index in selection]
        self.model.change(rows if row in rows else [row], column, value)
        self.changed.emit()


def chooser_of(
    learner: Learner | None,
    features: Sequence[str],
    wishes: Wishes,
    listed_prices: Mapping[str, float],
    other_price: str,
    budget: str,
) -> PanelLearner:
    """Wishes about features that the data lacks are ignored. So is a budget without prices."""
    own = set(features)
    forced = [name for name in wishes.forced if name in own]
    excluded = [name for name in wishes.excluded if name in own]
    typed = {name: as_price(text, name) for name, text in wishes.prices.items() if name in own}
    if not (prices := dict(listed_prices) | typed):
        return PanelLearner(learner, forced=forced, excluded=excluded)
    others, most = _amount(other_price, "The price of the others"), _amount(budget, "The budget")
    costs = {name: others if isnan(prices.get(name, nan)) else prices[name] for name in features}
    return PanelLearner(learner, None, None if isnan(most) else most, costs, forced, excluded)


def _amount(typed: str, what: str) -> float:
    """NaN if nothing was typed."""
    if not typed.strip():
        return nan
    with suppress(ValueError):
        if float(typed) >= 0:
            return float(typed)
    raise ValueError(
        f"{what} must be a number from 0, not '{typed}'.\n"
        "Write it with a decimal point and without a currency, or leave it empty."
    )
