"""The map's main area: three views that share one selection, above the detail panel."""

from collections.abc import Sequence

from AnyQt.QtCore import QEvent, Qt, QTimer, Signal
from AnyQt.QtWidgets import QLabel, QSplitter, QTabWidget, QVBoxLayout, QWidget

from ...explain.pairs import model_text
from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ..common.style import legend
from .classes_view import ClassesSheet
from .detail import DetailPanel
from .features_view import FeaturesSheet
from .grid import GridView
from .list_view import ListSheet

SHEETS = {"features": FeaturesSheet, "classes": ClassesSheet, "list": ListSheet}
NO_MODEL = "Connect the Model output of Per-Pair SFS OVO SVM to see its map."
HOW_FEW_TIP = (
    "The Reduced Data output has just these features.\n"
    "The scores are balanced accuracies in the model's own cross-validation.\n"
    "To predict from the picks alone, set the learner's Method to Short lists."
)


class MapPanel(QSplitter):
    pairs_selected = Signal(list)
    view_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self._summary: Summary | None = None
        self._pairs: list[PairView] = []
        self._features: list[int] = []
        self._selected: list[PairView] = []
        self.how_few = QLabel(textFormat=Qt.PlainText, wordWrap=True, toolTip=HOW_FEW_TIP)
        self.source = QLabel(NO_MODEL, textFormat=Qt.PlainText, wordWrap=True)
        self.legend = QLabel(textFormat=Qt.RichText, wordWrap=True)
        self.tabs, self.detail = QTabWidget(documentMode=True), DetailPanel()
        self.views = {name: GridView(kind) for name, kind in SHEETS.items()}
        for name, view in self.views.items():
            self.tabs.addTab(view, name.capitalize())
            view.pairs_selected.connect(self._on_selection)
            view.laid_out.connect(self._update_legend)
        self.tabs.currentChanged.connect(self._on_tab)

        top = QWidget()
        layout = QVBoxLayout(top, spacing=3)
        layout.setContentsMargins(0, 0, 0, 2)
        for part in (self.how_few, self.tabs, self.legend, self.source):
            part.setMinimumWidth(300)
            layout.addWidget(part, int(part is self.tabs))
        self.addWidget(top)
        self.addWidget(self.detail)
        # Labels take their height only once the layout has run, and the user's own split stays.
        self._sharing = QTimer(self, singleShot=True, interval=0, timeout=self._share_height)
        self.splitterMoved.connect(lambda: self._sharing.blockSignals(True))

    @property
    def view(self) -> GridView:
        return self.tabs.currentWidget()

    def choose_view(self, name: str) -> None:
        view = self.views[name]
        enabled = self.tabs.isTabEnabled(self.tabs.indexOf(view))
        self.tabs.setCurrentWidget(view if enabled else self.views["features"])

    def show_summary(
        self, summary: Summary | None, pairs: list[PairView], features: list[int]
    ) -> None:
        triangle, pairwise = self.views["classes"], summary is None or summary.is_pairwise
        if not pairwise and self.view is triangle:
            self.choose_view("features")
        tab = self.tabs.indexOf(triangle)
        self.tabs.setTabEnabled(tab, pairwise)
        self.tabs.setTabToolTip(tab, "" if pairwise else "Only for one-against-one models.")
        if summary is not self._summary:
            self.how_few.setText(model_text.how_few(summary) if summary else "")
            self.source.setText(
                f"{model_text.source(summary)} {model_text.advice(summary)}"
                if summary
                else NO_MODEL
            )
        self._summary, self._pairs, self._features = summary, pairs, features
        self._fill_view()

    def select_pairs(self, pairs: Sequence[PairView]) -> None:
        self._selected = list(pairs)
        self.view.select_pairs(pairs)
        self._show_detail()

    def _fill_view(self) -> None:
        """Hidden views stay empty: with thousands of pairs, each takes a while to lay out."""
        for view in self.views.values():
            shown = self._summary if view is self.view else None
            view.show_summary(shown, self._pairs, self._features)
        self._sharing.start()

    def _show_detail(self) -> None:
        self.detail.show_pair(self._summary, self._selected[-1] if self._selected else None)

    def _on_selection(self, pairs: list[PairView]) -> None:
        self._selected = pairs
        self._show_detail()
        self.pairs_selected.emit(pairs)

    def _on_tab(self, tab: int) -> None:
        self._fill_view()
        self.view.select_pairs(self._selected)
        self.view_chosen.emit(list(self.views)[tab])

    def _update_legend(self) -> None:
        self.legend.setText(legend(self.view.sheet.legend) if self.view.sheet else "")

    def _share_height(self) -> None:
        """The map takes what its rows need, and the pair's panel the rest."""
        height = sum(self.sizes())
        above = height - min(self.detail.sizeHint().height(), int(0.45 * height))
        if self.view.sheet:
            around = self.sizes()[0] - self.view.height()
            above = min(above, around + self.view.whole_height())
        self.setSizes([above, height - above])

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        self._sharing.start()
