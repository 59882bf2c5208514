"""The selected pair: its sentences, its counts and its plots."""

from collections.abc import Iterable
from html import escape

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

from ...core.validation.intervals import Figure
from ...featuremap import pair_text
from ...featuremap.pair import PairView
from ...featuremap.plotted import scatter_of
from ...featuremap.summary import Summary
from ...tables.phrases import interval, percent
from ..common.plot import PlotView
from ..common.rich_text import table_html
from ..common.style import PAD, Style, changes_look, coloured, mix
from ..common.table import Cell
from .map_style import SIDE_MARKS, MapStyle
from .pair_plots import curve_plot, rows_plot, spectrum_plot

NAME_WIDTH = 11  # in letters m
USUAL_LINES, SPECTRUM_LINES = 19, 28
WORDS_TIP = (
    "Separation: take one row of each class; how often does the model rank them rightly (AUC)?\n"
    "Recall: how many of a class's rows were found.\n"
    "Precision: how often naming the class was right, among the rows of all classes.\n"
    "Ranges are 95% intervals."
)


def words_html(look: MapStyle, pair: PairView) -> str:
    summary, style = look.summary, look.style
    above = [
        f"<b>{escape(pair.title)}</b>",
        escape(pair_text.score(pair)),
        escape(pair_text.lead(summary, pair)),
        coloured(escape(pair_text.caution(summary, pair)), style.orange),
        *map(escape, pair_text.findings(summary, pair)),
    ]
    below = coloured(escape(pair_text.table_note(summary)), style.faint)
    return _paragraphs(above) + counts_html(look, pair) + _paragraphs([below])


def notes_html(look: MapStyle, pair: PairView) -> str:
    return _paragraphs(map(escape, pair_text.notes(look.summary, pair)))


def counts_html(look: MapStyle, pair: PairView) -> str:
    style, figures = look.style, pair.figures
    marks = list(map(coloured, SIDE_MARKS, look.side_colours(pair)))
    answers = [*marks, "other"] if pair.elsewhere else marks
    shares = {"Recall": figures.recall}
    if look.summary.validation:
        shares["Precision"] = figures.precision
    centred, rows = Cell(align=Qt.AlignHCenter), []
    titles = [
        Cell("Predicted as"),
        *(centred._replace(html=title) for title in (*answers, *shares)),
    ]
    for side, (name, counts) in enumerate(zip(pair.names, figures.counts, strict=True)):
        name = escape(style.shortened(name, style.room_for_name(style.width("m" * NAME_WIDTH))))
        cells = [Cell(html=f"{marks[side]}&nbsp;{name}")]
        for answer, count in enumerate(counts[: len(answers)]):
            colour = style.blue if answer == side else style.orange
            tint = mix(style.base, colour, 0.06 + 0.4 * count / max(1, sum(counts)))
            cells.append(centred._replace(text=f"{count:,.0f}", fill=tint))
        rows.append(cells + [_share(style, each[side]) for each in shares.values()])
    if pair.from_others.any():  # so that precision can be read off its column
        others = (centred._replace(text=f"{n:,}", ink=style.faint) for n in pair.from_others)
        rows.append([Cell("other", style.faint), *others])
    return table_html(titles, rows, style, is_compact=True, is_wide=not style.has_tips)


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f'<p style="margin-top: 0; margin-bottom: 4px">{t}</p>' for t in texts if t)


def _share(style: Style, share: Figure) -> Cell:
    limits = f'<small style="white-space: pre">{coloured(interval(share), style.faint)}</small>'
    return Cell(html=f"{percent(share.value)} {limits}", align=Qt.AlignHCenter)


class PairDetail(QFrame):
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
            look = MapStyle(Style.of(self), summary)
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
        if changes_look(event) and hasattr(self, "_shown"):
            self.show_pair(*self._shown)
