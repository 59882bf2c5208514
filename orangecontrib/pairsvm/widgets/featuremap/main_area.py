"""The map's main area: three views that share one selection, above the detail panel."""

from collections.abc import Sequence
from html import escape

from AnyQt.QtCore import QEvent, Qt, QTimer, Signal
from AnyQt.QtWidgets import QLabel, QSizePolicy, QSplitter, QTabWidget, QVBoxLayout, QWidget

from ...featuremap import model_text
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.style import Style, coloured, legend
from .classes_view import ClassesGrid
from .detail import PairDetail
from .features_view import FeaturesGrid
from .grid import MapView, Narrowing
from .list_view import ListGrid

NO_MODEL = "Connect the Model output of Per-Pair SFS OVO SVM to see its map."


def headline_html(summary: Summary, style: Style) -> str:
    accuracy = model_text.accuracy(summary)
    lead = escape(accuracy) if summary.new_score else f"<b>{escape(accuracy)}</b>"
    lines = [
        summary.difference and coloured(escape(summary.difference), style.orange),
        summary.new_score and f"<b>{escape(summary.new_score)}</b>",
        accuracy and f"{lead} {escape(model_text.test(summary))}",
        escape(model_text.comparison(summary)),
        escape(model_text.weak_spots(summary)),
        escape(model_text.needs(summary)),
        escape(model_text.suspects(summary)),
        coloured(escape(" ".join(model_text.cautions(summary))), style.orange),
    ]
    return "<br/>".join(filter(None, lines))


class MapArea(QSplitter):
    pairs_selected = Signal(list)
    view_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.summary: Summary | None = None
        self._narrowing = Narrowing([], [])
        self._selected: list[PairView] = []
        self.headline = QLabel(NO_MODEL, textFormat=Qt.RichText, wordWrap=True)
        self.headline.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.legend = QLabel(textFormat=Qt.RichText)
        self.legend.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.tabs, self.detail = QTabWidget(documentMode=True), PairDetail()
        self.views = {
            "features": MapView(FeaturesGrid),
            "classes": MapView(ClassesGrid, selectionBehavior=MapView.SelectItems),
            "list": MapView(ListGrid, sortingEnabled=True),
        }
        for name, view in self.views.items():
            self.tabs.addTab(view, name.capitalize())
            view.items_selected.connect(self._on_selection)
            view.laid_out.connect(self._update_legend)
        self.tabs.currentChanged.connect(self._on_tab)

        top = QWidget()
        layout = QVBoxLayout(top, spacing=3)
        layout.setContentsMargins(0, 0, 0, 2)
        for part in (self.headline, self.tabs, self.legend):
            part.setMinimumWidth(300)
            layout.addWidget(part, int(part is self.tabs))
        self.addWidget(top)
        self.addWidget(self.detail)
        # Labels take their height only once the layout has run, and the user's own split stays.
        self._sharing = QTimer(self, singleShot=True, interval=0, timeout=self._share_height)
        self.splitterMoved.connect(lambda: self._sharing.blockSignals(True))

    @property
    def view(self) -> MapView:
        return self.tabs.currentWidget()

    def choose_view(self, name: str) -> None:
        view = self.views[name]
        enabled = self.tabs.isTabEnabled(self.tabs.indexOf(view))
        self.tabs.setCurrentWidget(view if enabled else self.views["features"])

    def show_summary(self, summary: Summary | None, narrowing: Narrowing) -> None:
        triangle, pairwise = self.views["classes"], summary is None or summary.is_pairwise
        if not pairwise and self.view is triangle:
            self.choose_view("features")
        tab = self.tabs.indexOf(triangle)
        self.tabs.setTabEnabled(tab, pairwise)
        self.tabs.setTabToolTip(tab, "" if pairwise else "Only for one-against-one models.")
        style = Style.of(self)
        self.headline.setText(headline_html(summary, style) if summary else NO_MODEL)
        self.headline.setToolTip(f"<p>{escape(model_text.method(summary))}</p>" if summary else "")
        self.summary, self._narrowing = summary, narrowing
        self._fill_view()

    def select_pairs(self, pairs: Sequence[PairView]) -> None:
        self._selected = list(pairs)
        self.view.select(pairs)
        self._show_detail()

    def _fill_view(self) -> None:
        """Hidden views stay empty: with thousands of pairs, each takes a while to lay out."""
        for view in self.views.values():
            shown = self.summary if view is self.view else None
            view.show_summary(shown, self._narrowing)
        self._sharing.start()

    def _show_detail(self) -> None:
        pair = self._selected[-1] if self._selected else None
        self.detail.show_pair(self.summary, pair, self._narrowing.details)

    def _on_selection(self, pairs: list[PairView]) -> None:
        self._selected = pairs
        self._show_detail()
        self.pairs_selected.emit(pairs)

    def _on_tab(self, tab: int) -> None:
        self._fill_view()
        self.view.select(self._selected)
        self.view_chosen.emit(list(self.views)[tab])

    def _update_legend(self) -> None:
        """One line. What a narrow window has no room for is in its tooltip."""
        entries = list(self.view.grid.legend)
        self.legend.setToolTip("<br/>".join(entries))
        while entries[1:] and self.view.look.html_width(legend(entries)) > self.view.width():
            entries.pop()
        self.legend.setText(legend(entries))

    def _share_height(self) -> None:
        """The map takes what its rows need, and the pair's panel the rest."""
        height = sum(self.sizes())
        above = height - min(self.detail.sizeHint().height(), height // 2)
        if self.summary:
            around = self.sizes()[0] - self.view.height()
            above = min(above, around + self.view.whole_height())
        self.setSizes([above, height - above])

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        self._sharing.start()
