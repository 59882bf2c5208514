"""The panel that explains one pair."""

from typing import NamedTuple

from AnyQt.QtCore import QEvent, QRect, QSize, Qt
from AnyQt.QtGui import QPalette
from AnyQt.QtWidgets import QFrame, QLabel, QTextBrowser

from ...explain.pairs.border import scatter_of
from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ..common.plot import Plot, PlotView
from ..common.style import PAD, Style
from .curve_plot import curve_plot
from .pair_html import tables_html, words_html
from .rows_plot import rows_plot
from .style import MapStyle

USUAL_LINES, TALL_LINES = 19, 25
TABLES_TIP = (
    "Recall: how many of a class's rows were found.\n"
    "Precision: how often naming the class was right, among this pair's rows.\n"
    "Balanced: balanced accuracy, the mean of the two recalls.\n"
    "The small ranges are 95% intervals."
)


class Detail(NamedTuple):
    """What the screen and saved images both show of a pair."""

    words: str
    tables: str
    curve: Plot | None
    rows: Plot | None


def detail_of(look: MapStyle, pair: PairView) -> Detail:
    scatter = scatter_of(look.summary, pair)
    return Detail(
        words_html(look, pair, scatter),
        tables_html(look, pair),
        curve_plot(look, pair) if pair.curve else None,
        rows_plot(look, pair, scatter) if scatter else None,
    )


class DetailPanel(QFrame):
    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(QPalette.Base)
        self.words, self.tables = (
            QTextBrowser(self, frameShape=QFrame.NoFrame, openLinks=False) for _ in range(2)
        )
        self.tables.setToolTip(TABLES_TIP)
        self.tables.setLineWrapMode(QTextBrowser.NoWrap)
        self.tables.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.curve, self.rows = PlotView(self), PlotView(self)
        self.no_rows = QLabel("Connect Data to see this pair's rows.", self, wordWrap=True)
        self.no_rows.setAlignment(Qt.AlignCenter)
        self.no_rows.setEnabled(False)
        self.setMinimumSize(440, 120)
        self.show_pair(None, None)

    def sizeHint(self) -> QSize:
        return QSize(900, USUAL_LINES * self.fontMetrics().lineSpacing())

    def show_pair(self, summary: Summary | None, pair: PairView | None) -> None:
        self._shown = summary, pair
        detail = Detail("Click a pair to see its details." if summary else "", "", None, None)
        if summary and pair:
            detail = detail_of(MapStyle(Style(self.palette(), self.font()), summary), pair)
        self.words.setHtml(detail.words)
        self.tables.setHtml(detail.tables)
        self.curve.show_plot(detail.curve)
        self.rows.show_plot(detail.rows)
        self.no_rows.setVisible(bool(summary and pair and summary.rows is None))
        self._arrange()

    def _arrange(self) -> None:
        """Three columns or, where there is height for it, text beside large plots."""
        room = self.contentsRect().adjusted(PAD, PAD, -PAD, -PAD)
        left, top, width, height = room.getRect()
        document = self.tables.document()
        needed = QSize(round(document.idealWidth()) + PAD, round(document.size().height()))
        if height >= TALL_LINES * self.fontMetrics().lineSpacing():
            text = min(max(needed.width(), int(0.42 * width)), int(0.6 * width))
            self.words.setGeometry(left, top, text, height - needed.height())
            said = min(int(self.words.document().size().height()) + PAD, self.words.height())
            self.words.resize(text, said)
            tables = QRect(left, top + said, text, needed.height())
            plots = room.adjusted(text + 2 * PAD, 0, 0, 0)
            under_text = room.bottom() - tables.bottom() >= 0.3 * height
            if under_text or not self.curve.plot:
                curve = QRect(
                    left, tables.bottom() + PAD, text, room.bottom() - tables.bottom() - PAD
                )
            else:
                curve = plots.adjusted(0, int(0.68 * height), 0, 0)
                plots.setBottom(curve.top() - PAD)
        else:
            middle = min(max(needed.width(), int(0.34 * width)), int(0.5 * width))
            text = int(0.52 * (width - middle))
            self.words.setGeometry(left, top, text, height)
            bar = self.tables.horizontalScrollBar().sizeHint().height() * (needed.width() > middle)
            tables = QRect(left + text, top, middle, min(needed.height() + bar, height))
            curve = tables.adjusted(PAD, tables.height(), -PAD, height - tables.height())
            plots = room.adjusted(text + middle + PAD, 0, 0, 0)
        self.tables.setGeometry(tables)
        self.curve.setGeometry(curve)
        self.rows.setGeometry(plots)
        self.no_rows.setGeometry(plots)

    def resizeEvent(self, _event: QEvent) -> None:
        self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange) and hasattr(self, "_shown"):
            self.show_pair(*self._shown)
