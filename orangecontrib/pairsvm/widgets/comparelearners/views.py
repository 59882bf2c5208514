"""The learners as a plot and a table, and the classes by learners."""

from functools import partial

import numpy as np
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtGui import QMouseEvent, QPen

from ...assessment.ranking import Ranking
from ...assessment.ranking_text import SCORES, VERDICTS, figure_text, verdict
from ...tables.phrases import percent
from ..common.plot import Plot, PlotView
from ..common.style import PAD, Style, mix
from ..common.table import Cell, Column, Grid
from ..common.text import tooltip

MARK = "▼"
MARK_MEANING = f"{MARK} Clearly below the best learner for that class."


def interval_plot(ranking: Ranking, score: str, look: Style) -> Plot:
    plot, learners = Plot(look, f"{SCORES[score]}, with its 95% interval"), ranking.learners
    figures = np.array([getattr(each, score) for each in learners])
    guessing, ends = ranking.guessing(score), [-0.5, len(learners) - 0.5]
    styles = (look.blue, "d", 13), (look.blue, "o", 9), (look.orange, "s", 9)
    for name, (colour, symbol, size) in zip(VERDICTS, styles, strict=True):
        own = [k for k, each in enumerate(learners) if verdict(ranking, each) == name]
        if own := [k for k in own if np.isfinite(figures[k, 0])]:
            for k in own:
                plot.line(figures[k, 1:], [k, k], colour, width=2)
            tips = [
                tooltip(learners[k].name, figure_text(getattr(learners[k], score), score))
                for k in own
            ]
            plot.marks(figures[own, 0], own, colour, name, symbol, size, tips=tips)
    plot.line([guessing] * 2, ends, look.faint, "Guessing the largest class", 1, dashed=True)
    plot.name_ticks("left", [each.name for each in learners])
    plot.invertY()
    shown = [guessing, *figures.flat]
    plot.setXRange(np.nanmin(shown), np.nanmax(shown), padding=0.04)
    if score != "auc":
        plot.getAxis("bottom").text_of = lambda share: f"{100 * share:.4g}%"
    return plot


class IntervalView(PlotView):
    clicked = Signal(int)  # the nearest line; it may lie beyond the learners

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.plot is not None and event.button() == Qt.LeftButton:
            self.clicked.emit(round(self.plot.vb.mapSceneToView(self.mapToScene(event.pos())).y()))


def learners_grid(ranking: Ranking, look: Style) -> Grid:
    """Its rows are indices of the ranking's learners."""
    learners = ranking.learners

    def cell(score: str, row: int) -> Cell:
        text = figure_text(getattr(learners[row], score), score)
        return Cell(text, html=text.replace(" ", "<br/>"))  # or a page breaks the interval

    columns = [
        Column("Learner", lambda row: learners[row].name),
        *(Column(title, partial(cell, score)) for score, title in SCORES.items()),
        Column("Verdict", lambda row: verdict(ranking, learners[row])),
    ]
    return Grid(range(len(learners)), columns, row_height=look.row_height)


class ClassesGrid(Grid):
    """Its rows are the classes' names, and its items a learner's index with such a name."""

    def __init__(self, ranking: Ranking, score: str, look: Style) -> None:
        super().__init__(ranking.classes, row_height=look.row_height)
        self._scores, self._look = {name: ranking.in_class(name, score) for name in self.rows}, look
        names = [each.name for each in ranking.learners]
        left = min(max(map(look.width, ["Class", *self.rows])), look.width("m" * 16)) + 2 * PAD
        self.heads = [Column("Class", lambda name: Cell(name, align=Qt.AlignRight), width=left)]
        width = look.width("m" * 10)
        titles = [look.wrapped(name, width - PAD, 3) for name in names]
        self.header_height = max(map(len, titles)) * look.line_height + 2 * PAD
        self.columns = [
            Column(
                name,
                partial(self._cell, k),
                tip=partial(self._tip, name, k),
                width=width,
                heading=Cell("\n".join(titles[k])),
            )
            for k, name in enumerate(names)
        ]
        self.positions = {
            (k, name): (row, k) for row, name in enumerate(self.rows) for k in range(len(names))
        }

    def item(self, row: str, column: int) -> tuple[int, str]:
        return column, row

    def _cell(self, column: int, row: str) -> Cell:
        (figure, is_behind), look = self._scores[row][column], self._look
        if np.isnan(figure.value):
            return Cell("never named", look.faint)
        fill = mix(look.base, look.blue, 0.45 * figure.value)
        if is_behind:
            return Cell(
                f"{percent(figure.value)} {MARK}", look.ink, fill, frame=QPen(look.orange, 2)
            )
        return Cell(percent(figure.value), look.ink, fill)

    def _tip(self, learner: str, column: int, row: str) -> str:
        figure, is_behind = self._scores[row][column]
        return tooltip(learner, f"{row}: {figure_text(figure)}", MARK_MEANING * is_behind)
