"""A table of names under a search box."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QHeaderView, QLineEdit, QVBoxLayout, QWidget

from .table import Column, Grid, TableView


class NameList(QWidget):
    """The first column takes the width that the others leave."""

    row_padding = 8

    def __init__(self, columns: Sequence[Column], **properties: Any) -> None:
        super().__init__()
        self.columns = columns
        self.names: Sequence[str] = ()
        self.pinned: Sequence[str] = ()  # listed first, whatever is sought
        self.search = QLineEdit(placeholderText="Search...", clearButtonEnabled=True)
        self.search.textChanged.connect(self.list_matches)
        self.view = TableView(wordWrap=False, textElideMode=Qt.ElideMiddle, **properties)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(self.view)
        self.list_matches()

    def list_matches(self) -> None:
        wanted = self.search.text().strip().casefold()
        height = self.fontMetrics().lineSpacing() + self.row_padding
        matches = [name for name in self.names if wanted in name.casefold()]
        rows = list(dict.fromkeys([*self.pinned, *matches]))
        self.view.selected = []
        self.view.show_grid(Grid(rows, self.columns, row_height=height))
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.Stretch)
