"""The map's main area: three views that share one selection, above the detail panel."""

from collections.abc import Sequence

from AnyQt.QtCore import QEvent, Qt, QTimer, Signal
from AnyQt.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.style import legend
from .classes_view import ClassesGrid
from .detail import PairDetail
from .grid import MapView, Narrowing
from .headline import Headline
from .list_view import ListGrid
from .ranked_view import features_grid

ROWS_IN_SIGHT = 15  # before the pair's panel gets more than it must have


class MapArea(QSplitter):
    pairs_selected = Signal(list)
    view_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.summary: Summary | None = None
        self._narrowing = Narrowing([], [])
        self.selected: list[PairView] = []
        self.headline = Headline()
        self.legend = QLabel(textFormat=Qt.RichText)
        self.legend.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.tabs, self.detail = QTabWidget(documentMode=True), PairDetail()
        self.views = {
            "features": MapView(features_grid),
            "classes": MapView(ClassesGrid, selectionBehavior=MapView.SelectItems),
            "list": MapView(ListGrid, sortingEnabled=True),
        }
        for name, view in self.views.items():
            self.tabs.addTab(view, name.capitalize())
            view.items_selected.connect(self._take_selection)
            view.items_selected.connect(self.pairs_selected)
            view.laid_out.connect(self._update_legend)
        self.tabs.currentChanged.connect(self._on_tab)

        top = QWidget()
        layout = QVBoxLayout(top, spacing=3)
        layout.setContentsMargins(0, 0, 0, 2)
        layout.addLayout(line := QHBoxLayout())
        line.addWidget(self.headline, 1)
        line.addWidget(self.headline.button, 0, Qt.AlignTop)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.legend)
        self.tabs.setMinimumWidth(300)
        self.addWidget(top)
        self.addWidget(self.detail)
        # Labels take their height only once the layout has run, and the user's own split stays.
        self._sharing = QTimer(self, singleShot=True, interval=0, timeout=self._share_height)
        self.headline.button.toggled.connect(lambda: self._sharing.start())
        self.splitterMoved.connect(lambda: self._sharing.blockSignals(True))

    @property
    def view(self) -> MapView:
        return self.tabs.currentWidget()

    def choose_view(self, name: str) -> None:
        view = self.views[name]
        enabled = self.tabs.isTabEnabled(self.tabs.indexOf(view))
        self.tabs.setCurrentWidget(view if enabled else self.views["features"])

    def show_summary(self, summary: Summary | None, narrowing: Narrowing) -> None:
        is_chart = bool(summary and len(summary.pairs) == 1)
        offered = True, not is_chart and (summary is None or summary.is_pairwise), not is_chart
        if not offered[self.tabs.currentIndex()]:
            self.choose_view("features")
        for tab, is_offered in enumerate(offered):
            self.tabs.setTabEnabled(tab, is_offered)
            self.tabs.setTabToolTip(tab, "" if is_offered else "Only for one-against-one models.")
        self.tabs.tabBar().setVisible(not is_chart)
        mode = MapView.NoSelection if is_chart else MapView.ExtendedSelection
        self.views["features"].setSelectionMode(mode)
        self.headline.show_summary(summary)
        self.summary, self._narrowing = summary, narrowing
        self._fill_view()

    def select_pairs(self, pairs: Sequence[PairView]) -> None:
        self.view.select(pairs)
        self._take_selection(pairs)

    def _fill_view(self) -> None:
        """Hidden views stay empty: with thousands of pairs, each takes a while to lay out."""
        for view in self.views.values():
            shown = self.summary if view is self.view else None
            view.show_summary(shown, self._narrowing)
        self._sharing.start()

    def _take_selection(self, pairs: Sequence[PairView]) -> None:
        self.selected = list(pairs)
        self.detail.show_pair(self.summary, pairs[-1] if pairs else None, self._narrowing.details)

    def _on_tab(self, tab: int) -> None:
        self._fill_view()
        self.view.select(self.selected)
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
            # The triangle shrinks to its room instead.
            least = around + self.view.height_for(ROWS_IN_SIGHT * self.view.selects_rows)
            above = min(max(above, least), around + self.view.height_for())
        self.setSizes([above, height - above])

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        self._sharing.start()
