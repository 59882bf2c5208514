"""The learner form's two lists to tick: features to keep, and guesses to undo."""

from collections.abc import Sequence

from AnyQt import QtWidgets
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QCheckBox, QFormLayout, QLabel

from ...assessment.guesses import TITLES, Point
from ..common.name_list import NameList
from ..common.table import Cell, Column
from ..common.text import tooltip

OFF = "Switched off: the table is taken as it is."


class FeatureList(NameList):
    """Ticked names are always listed, and first: they count, and must be easy to untick."""

    changed = Signal(list)
    row_padding = 2

    def __init__(self) -> None:
        super().__init__([Column("", self._cell, tip=tooltip, edit=self._tick)])
        self.view.horizontalHeader().hide()
        self.view.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 16)

    def offer(self, names: Sequence[str], ticked: Sequence[str]) -> None:
        self.names, self.pinned = names, list(ticked)
        self.list_matches()

    def _cell(self, name: str) -> Cell:
        return Cell(name, is_ticked=name in self.pinned)

    def _tick(self, name: str, is_ticked: bool) -> None:
        self.pinned = [each for each in self.pinned if each != name] + [name] * is_ticked
        self.changed.emit(self.pinned)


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
