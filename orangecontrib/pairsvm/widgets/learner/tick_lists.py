"""The learner form's two lists to tick: features to keep, and guesses to undo."""

from collections.abc import Sequence
from typing import Any

from AnyQt import QtWidgets
from AnyQt.QtCore import QModelIndex, QStringListModel, Qt, Signal
from AnyQt.QtWidgets import QCheckBox, QFormLayout, QLabel, QWidget

from ...assessment.guesses import TITLES, Point
from ..common.text import tooltip

OFF = "Switched off: the table is taken as it is."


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
        self.search = QtWidgets.QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._list_matches)
        self.view = QtWidgets.QListView(uniformItemSizes=True)
        self.view.setModel(self.model)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.view.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 16)
        layout = QtWidgets.QVBoxLayout(self)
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


class GuessBox(QtWidgets.QGroupBox):
    """Hidden while nothing was guessed, and nothing is switched off."""

    switched = Signal(list)  # the kinds that are off

    def __init__(self) -> None:
        super().__init__("What the Learner Made of the Table")
        form = QFormLayout(self, fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.checks = {kind: QCheckBox(title) for kind, title in TITLES.items()}
        self._titles = {"subjects": QLabel("Subjects"), **self.checks}
        self.texts = {kind: QLabel(wordWrap=True, textFormat=Qt.PlainText) for kind in self._titles}
        for kind, title in self._titles.items():
            form.addRow(title, self.texts[kind])
        for check in self.checks.values():
            check.setToolTip("Untick to undo this guess.")
            check.clicked.connect(self._switch)

    def show_points(self, points: Sequence[Point], off: Sequence[str]) -> None:
        texts = {p.kind: f"{p.text} {p.cure.replace(' in the learner', '')}" for p in points}
        texts |= dict.fromkeys(off, OFF)
        for kind, title in self._titles.items():
            self.texts[kind].setText(texts.get(kind, ""))
            for part in (title, self.texts[kind]):
                part.setVisible(kind in texts)
        for kind, check in self.checks.items():
            check.setChecked(kind not in off)
        self.setVisible(bool(texts))

    def _switch(self) -> None:
        self.switched.emit([kind for kind, check in self.checks.items() if not check.isChecked()])
