"""The map's main area: three views that share one selection, above the detail panel."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QLabel, QSplitter, QTabWidget, QVBoxLayout, QWidget

from ...explain import sentences
from ...explain.summary import Summary
from .classes_view import ClassesSheet
from .detail import DetailPanel
from .features_view import FeaturesSheet
from .grid import GridView
from .list_view import ListSheet

SHEETS = {"features": FeaturesSheet, "classes": ClassesSheet, "list": ListSheet}
NO_MODEL = "Connect the Model output of Per-Pair SFS OVO SVM to see its map."


class MapPanel(QSplitter):
    pairs_selected = Signal(list)
    view_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.source = QLabel(NO_MODEL, textFormat=Qt.PlainText, wordWrap=True)
        self.legend = QLabel(textFormat=Qt.RichText, wordWrap=True)
        self.tabs, self.detail = QTabWidget(documentMode=True), DetailPanel()
        self.views = {name: GridView(kind) for name, kind in SHEETS.items()}
        for name, view in self.views.items():
            self.tabs.addTab(view, name.capitalize())
            view.pairs_selected.connect(partial(self._share_selection, view))
            view.laid_out.connect(self._update_legend)
        self.tabs.currentChanged.connect(self._on_tab)

        top = QWidget()
        layout = QVBoxLayout(top)
        layout.setContentsMargins(0, 0, 0, 2)
        for part, stretch in ((self.tabs, 1), (self.legend, 0), (self.source, 0)):
            part.setMinimumWidth(300)
            layout.addWidget(part, stretch)
        self.addWidget(top)
        self.addWidget(self.detail)
        self.setStretchFactor(0, 1)
        self.setSizes([1000, self.detail.sizeHint().height()])

    @property
    def view(self) -> GridView:
        return self.tabs.currentWidget()

    def choose_view(self, name: str) -> None:
        view = self.views[name]
        enabled = self.tabs.isTabEnabled(self.tabs.indexOf(view))
        self.tabs.setCurrentWidget(view if enabled else self.views["features"])

    def show_summary(self, summary: Summary | None, pairs: list[int], features: list[int]) -> None:
        triangle, pairwise = self.views["classes"], summary is None or summary.is_pairwise
        if not pairwise and self.view is triangle:
            self.choose_view("features")
        tab = self.tabs.indexOf(triangle)
        self.tabs.setTabEnabled(tab, pairwise)
        self.tabs.setTabToolTip(tab, "" if pairwise else "Only for one-against-one models.")
        for view in self.views.values():
            view.show_summary(
                summary if pairwise or view is not triangle else None, pairs, features
            )
        self.source.setText(sentences.source(summary) if summary else NO_MODEL)

    def select_pairs(self, pairs: Sequence[int]) -> None:
        for view in self.views.values():
            view.select_pairs(pairs)

    def _share_selection(self, origin: GridView, pairs: list[int]) -> None:
        for view in self.views.values():
            if view is not origin:
                view.select_pairs(pairs)
        self.pairs_selected.emit(pairs)

    def _on_tab(self, tab: int) -> None:
        self._update_legend()
        self.view_chosen.emit(list(self.views)[tab])

    def _update_legend(self) -> None:
        self.legend.setText(self.view.sheet.legend if self.view.sheet else "")
