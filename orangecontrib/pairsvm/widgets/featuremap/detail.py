"""The panel that explains one pair."""

from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QPalette, QTextOption
from AnyQt.QtWidgets import (
    QFrame,
    QGraphicsWidget,
    QHBoxLayout,
    QLabel,
    QTabBar,
    QTextBrowser,
    QVBoxLayout,
)

from ...explain.pairs.pair import PairView
from ...explain.pairs.scatter import scatter_of
from ...explain.pairs.summary import Summary
from ..common.plot import PlotView
from ..common.style import PAD, Style
from .curve_plot import curve_plot
from .pair_html import notes_html, words_html
from .rows_plot import rows_plot
from .spectrum_plot import spectrum_plot
from .style import MapStyle

USUAL_LINES, SPECTRUM_LINES = 19, 28
WORDS_TIP = (
    "Separation: take one row of each class; how often does the model rank them rightly (AUC)?\n"
    "Recall: how many of a class's rows were found.\n"
    "Precision: how often naming the class was right, among this pair's rows.\n"
    "Ranges are 95% intervals."
)


class DetailPanel(QFrame):
    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(QPalette.Base)
        self.words, self.notes = (
            QTextBrowser(frameShape=QFrame.NoFrame, openLinks=False) for _ in range(2)
        )
        self.words.setToolTip(WORDS_TIP)
        self.words.setWordWrapMode(QTextOption.WordWrap)
        self.words.setMinimumWidth(310)  # for the confusion table
        self.curve, self.plot = PlotView(), PlotView()
        self.kinds = QTabBar(expanding=False, drawBase=False)
        for kind in ("Spectrum", "Rows"):
            self.kinds.addTab(kind)
        self.no_rows = QLabel("Connect Data to see this pair's rows.", wordWrap=True)
        self.no_rows.setAlignment(Qt.AlignCenter)

        layout = QHBoxLayout(self, spacing=2 * PAD)
        layout.setContentsMargins(PAD, PAD, PAD, PAD)
        for parts in [self.words], [self.notes, self.curve], [self.kinds, self.plot, self.no_rows]:
            layout.addLayout(column := QVBoxLayout(spacing=0))
            for part in parts:
                column.addWidget(part, {self.kinds: 0, self.curve: 3}.get(part, 2))
        self.setMinimumSize(440, 120)
        self.show_pair(None, None, False)
        self.kinds.currentChanged.connect(lambda: self.show_pair(*self._shown))

    def sizeHint(self) -> QSize:
        lines = USUAL_LINES if self.kinds.isHidden() else SPECTRUM_LINES
        return QSize(900, lines * self.fontMetrics().lineSpacing())

    def plot_of(self, look: MapStyle, pair: PairView) -> QGraphicsWidget | None:
        """Saved images show the same kind of plot as the screen."""
        if look.summary.axis and not self.kinds.currentIndex():
            return spectrum_plot(look, pair)
        scatter = scatter_of(look.summary, pair)
        return rows_plot(look, pair, scatter) if scatter else None

    def show_pair(self, summary: Summary | None, pair: PairView | None, details: bool) -> None:
        self._shown = summary, pair, details
        words, notes = "Click a pair to see how it differs." * bool(summary), ""
        curve = plot = None
        if summary and pair:
            look = MapStyle(Style(self.palette(), self.font()), summary)
            words, plot = words_html(look, pair), self.plot_of(look, pair)
            if details:
                notes, curve = notes_html(look, pair), curve_plot(look, pair)
        self.words.setHtml(words)
        self.notes.setHtml(notes)
        self.notes.setVisible(bool(notes))
        self.curve.show_plot(curve)
        self.plot.show_plot(plot)
        self.kinds.setVisible(bool(summary and summary.axis and pair))
        self.no_rows.setVisible(bool(summary and pair and not plot and summary.rows is None))
        shares = 6, 4 * (not self.notes.isHidden()), 6 if self.kinds.isHidden() else 7
        for column, share in enumerate(shares):
            self.layout().setStretch(column, share)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange) and hasattr(self, "_shown"):
            self.show_pair(*self._shown)
