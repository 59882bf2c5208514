"""The window in which a page gets its title and its explanations."""

from collections.abc import Mapping

from AnyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...exporting.notes import Notes
from ...model import PerPairSFSModel


class TextTable(QTableWidget):
    """A row for each name, and a column for each heading."""

    def __init__(self, columns: dict[str, Mapping[str, str]]) -> None:
        self._shown = list(columns.values())
        super().__init__(len(self._shown[0]), len(columns))
        self.setHorizontalHeaderLabels(list(columns))
        self.setVerticalHeaderLabels(list(self._shown[0]))
        self.horizontalHeader().setSectionResizeMode(len(columns) - 1, QHeaderView.Stretch)
        self.verticalHeader().setMaximumWidth(40 * self.fontMetrics().averageCharWidth())
        self.setEditTriggers(QTableWidget.AllEditTriggers)
        for column, texts in enumerate(self._shown):
            for row, text in enumerate(texts.values()):
                self.setItem(row, column, QTableWidgetItem(text))

    def changes(self, column: int) -> dict[str, str]:
        """Only these are kept, so that the rest follows the variables' own attributes."""
        shown = self._shown[column]
        typed = {name: self.item(row, column).text() for row, name in enumerate(shown)}
        return {name: text for name, text in typed.items() if text != shown[name]}


class NotesDialog(QDialog):
    def __init__(self, parent: QWidget, notes: Notes, model: PerPairSFSModel) -> None:
        super().__init__(parent, windowTitle="Describe the Page")
        self._given, shown = notes, notes.filled(model)
        self.title, self.contact = QLineEdit(notes.title), QLineEdit(notes.contact)
        self.purpose = QPlainTextEdit(notes.purpose, tabChangesFocus=True)
        self.purpose.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        self.classes = TextTable({"Meaning": shown.meanings})
        self.features = TextTable({"Unit": shown.units, "Description": shown.descriptions})
        buttons = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.setFieldGrowthPolicy(QFormLayout.AllNonFixedFieldsGrow)
        form.addRow("Title:", self.title)
        form.addRow("Who and what it is for:", self.purpose)
        form.addRow("Contact:", self.contact)
        form.addRow("Classes:", self.classes)
        form.addRow("Features:", self.features)
        form.addRow(buttons)
        self.resize(100 * self.fontMetrics().averageCharWidth(), self.sizeHint().height())

    def notes(self) -> Notes:
        """What was given for another model's classes and columns stays."""
        return Notes(
            self.title.text(),
            self.purpose.toPlainText(),
            self.contact.text(),
            {**self._given.meanings, **self.classes.changes(0)},
            {**self._given.units, **self.features.changes(0)},
            {**self._given.descriptions, **self.features.changes(1)},
        )
