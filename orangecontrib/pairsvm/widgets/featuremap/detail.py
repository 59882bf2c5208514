"""The selected pair: its sentences, its counts and its plots."""

from collections.abc import Iterable, Sequence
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
    QWidget,
)
from orangewidget.utils.combobox import ComboBoxSearch

from ...core.validation.intervals import Figure
from ...featuremap import pair_text
from ...featuremap.pair import PairView
from ...featuremap.plotted import scatter_of
from ...featuremap.summary import Summary
from ...tables.phrases import interval, percent
from ..common.plot import Plot, PlotView
from ..common.rich_text import table_html
from ..common.style import PAD, Style, changes_look, coloured, mix
from ..common.table import Cell
from .map_style import MapStyle
from .pair_plots import SIDE_MARKS, curve_plot, rows_plot, side_colours, spectrum_plot

NAME_WIDTH = 11  # in letters m
USUAL_LINES, SPECTRUM_LINES = 19, 28
NO_ROWS = "Connect Data to see this pair's rows."
NONE_KNOWN = "No row of this pair has a value for these features."
WORDS_TIP = (
    "Separation: take one row of each class; how often does the model rank them rightly (AUC)?\n"
    "0.5 is chance, and 1 is perfect. The picks alone are chosen anew for each tested fold.\n"
    "Recall: how many of a class's rows were found.\n"
    "Precision: how often naming the class was right, among the rows of all classes.\n"
    "Ranges are 95% intervals."
)


def words_html(look: MapStyle, pair: PairView, details: bool = False) -> str:
    summary, style = look.summary, look.style
    scores = [f"{whose}: <b>{escape(figure)}</b>" for whose, figure in pair_text.scores(pair)]
    title = f"<b>{escape(pair.title)}</b>" + coloured(": separation" * bool(scores), style.faint)
    answer = [
        "<br/>".join([title, *scores]),
        escape(pair_text.worth(summary, pair)),
        escape(pair_text.lead(summary, pair)),
        coloured(escape(pair_text.caution(summary, pair)), style.orange),
        escape(pair_text.merging(summary, pair)),
    ]
    html, rest = _paragraphs(answer), pair_text.findings(summary, pair)
    if details:
        note = coloured(escape(pair_text.table_note(summary)), style.faint)
        html += counts_html(look, pair) + _paragraphs([note])
        rest += pair_text.notes(summary, pair)
    return html + _paragraphs(map(escape, rest))


def counts_html(look: MapStyle, pair: PairView) -> str:
    style, figures = look.style, pair.figures
    marks = list(map(coloured, SIDE_MARKS, side_colours(look, pair)))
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
        self.words = QTextBrowser(frameShape=QFrame.NoFrame, openLinks=False)
        self.words.setToolTip(WORDS_TIP)
        self.words.setWordWrapMode(QTextOption.WordWrap)
        self.words.setMinimumWidth(310)  # for the confusion table
        self.curve, self.plot = PlotView(), PlotView()
        self.kinds = QTabBar(expanding=False, drawBase=False)
        for kind in ("Spectrum", "Rows"):
            self.kinds.addTab(kind)
        self.no_rows = QLabel(wordWrap=True)
        self.no_rows.setAlignment(Qt.AlignCenter)
        self.chooser, self.axes = QWidget(), [ComboBoxSearch(), ComboBoxSearch()]
        row = QHBoxLayout(self.chooser, spacing=PAD)
        row.setContentsMargins(0, 0, 0, 0)
        for name, box in zip("xy", self.axes, strict=True):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(2)
            box.setAccessibleName(f"Feature on the {name} axis")
            box.activated.connect(self._show_plot)
            row.addWidget(QLabel(f"{name}:"))
            row.addWidget(box, 1)

        controls, right = QHBoxLayout(spacing=PAD), QVBoxLayout(spacing=0)
        controls.addWidget(self.kinds)
        controls.addWidget(self.chooser, 1)
        right.addLayout(controls)
        right.addWidget(self.plot, 1)
        right.addWidget(self.no_rows, 1)
        layout = QHBoxLayout(self, spacing=PAD)
        layout.setContentsMargins(PAD, 2, PAD, 2)
        layout.addWidget(self.words, 8)
        layout.addWidget(self.curve, 6)
        layout.addLayout(right, 9)
        self.setMinimumSize(440, 120)
        self._shown: tuple[Summary | None, PairView | None, bool] = None, None, False
        self._offered: list[int] = []  # features, in the order of the boxes
        self.show_pair(*self._shown)
        self.kinds.currentChanged.connect(self._show_plot)

    def sizeHint(self) -> QSize:
        lines = USUAL_LINES if self.kinds.isHidden() else SPECTRUM_LINES
        return QSize(900, lines * self.fontMetrics().lineSpacing())

    def plot_of(self, look: MapStyle, pair: PairView) -> QGraphicsWidget | None:
        """Saved images show the same kind of plot as the screen."""
        if look.summary.axis and not self.kinds.currentIndex():
            return spectrum_plot(look, pair)
        scatter = scatter_of(look.summary, pair, self._chosen() if pair is self._shown[1] else ())
        return rows_plot(look, pair, scatter) if scatter else None

    def show_pair(self, summary: Summary | None, pair: PairView | None, details: bool) -> None:
        words, curve = "Click a pair to see how it differs." * bool(summary), None
        if summary and pair:
            look = MapStyle(Style.of(self), summary)
            words, curve = words_html(look, pair, details), curve_plot(look, pair)
            if pair is not self._shown[1]:
                self._offer(summary, pair)
        self._shown = summary, pair, details
        self.words.setHtml(words)
        self.curve.show_plot(curve)
        self.kinds.setVisible(bool(summary and summary.axis and pair))
        self._show_plot()

    def _offer(self, summary: Summary, pair: PairView) -> None:
        """The picks come first. The last choice for y is no feature."""
        leading, everything = summary.leading(pair), range(len(summary.feature_names))
        self._offered = list(dict.fromkeys([*leading, *pair.picks, *everything]))
        names, (across, up) = summary.names(self._offered), self.axes
        for box, items in (across, names), (up, [*names, "(share of rows)"]):
            box.clear()
            box.addItems(items)
        up.setCurrentIndex(1 if leading[1:] else len(names))

    def _chosen(self) -> Sequence[int]:
        places = dict.fromkeys(box.currentIndex() for box in self.axes)
        return [self._offered[place] for place in places if place < len(self._offered)]

    def _show_plot(self) -> None:
        summary, pair, _ = self._shown
        plot = self.plot_of(MapStyle(Style.of(self), summary), pair) if summary and pair else None
        if isinstance(plot, Plot) and self._chosen()[1:]:
            plot.getAxis("bottom").showLabel(False)  # its box names it, and height is scarce
        self.plot.show_plot(plot)
        wants_rows = bool(summary and pair) and isinstance(plot, Plot | None)
        has_rows = bool(summary and summary.rows)
        self.chooser.setVisible(wants_rows and has_rows)
        self.no_rows.setText(NONE_KNOWN if has_rows else NO_ROWS)
        self.no_rows.setVisible(wants_rows and plot is None)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if changes_look(event) and hasattr(self, "_shown"):
            self.show_pair(*self._shown)
