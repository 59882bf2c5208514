"""A list of features to tick, with a search box."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import QModelIndex, QStringListModel, Qt, Signal
from AnyQt.QtWidgets import QLineEdit, QListView, QVBoxLayout, QWidget

from ..common.text import tooltip


class _TickedNames(QStringListModel):
    changed = Signal(list)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.ticked: list[str] = []

    def flags(self, _index: QModelIndex) -> Any:
        return Qt.ItemIsEnabled | Qt.ItemIsSelectable | Qt.ItemIsUserCheckable

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.CheckStateRole:
            return Qt.Checked if index.data() in self.ticked else Qt.Unchecked
        return tooltip(index.data()) if role == Qt.ToolTipRole else super().data(index, role)

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        others = [name for name in self.ticked if name != index.data()]
        self.ticked = [*others, index.data()] if Qt.CheckState(value) == Qt.Checked else others
        self.dataChanged.emit(index, index)
        self.changed.emit(self.ticked)
        return True


class FeatureList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self.model = _TickedNames(self)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._list_matches)
        self.view = QListView(uniformItemSizes=True)
        self.view.setModel(self.model)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.view.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 16)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(self.view)

    def offer(self, names: Sequence[str], ticked: Sequence[str]) -> None:
        self._names, self.model.ticked = names, list(ticked)
        self._list_matches()

    def _list_matches(self) -> None:
        """Ticked names are always listed, and first: they count, and must be easy to untick."""
        wanted = self.search.text().strip().casefold()
        matches = [name for name in self._names if wanted in name.casefold()]
        self.model.setStringList(dict.fromkeys([*self.model.ticked, *matches]))
