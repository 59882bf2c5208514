"""The detail panel's two plots."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QFontMetrics
from AnyQt.QtWidgets import QLabel, QVBoxLayout, QWidget
from Orange.data import Table, Variable

from ...explain.sentences import SCORE_NAMES
from ...explain.summary import Summary
from ..text import tooltip
from .style import Style, class_colour, legend

MOST_POINTS = 2000  # for each side
DASHES = "\N{MINUS SIGN}&nbsp;\N{MINUS SIGN}"  # a line may break after a true dash


class NamedAxis(pg.AxisItem):
    """Shows names at whole numbers, shortened or thinned out to fit."""

    names: dict[int, str] | None = None
    numbered_when_crowded = False

    def updateAutoSIPrefix(self) -> None:
        """Never: pyqtgraph would show 0.6 as 600, even with its prefixes switched off."""

    def tickValues(self, low: float, high: float, size: float) -> list:
        if self.names is None:
            # Numbers are wider than they are high, so the bottom axis gets fewer of them.
            room = size / 2 if self.orientation == "bottom" else size
            return super().tickValues(low, high, room)[:2]
        self._room = size / max(high - low, 1e-9)
        every = int(np.ceil(24 / max(self._room, 1e-9)))
        return [(every, list(self.names)[every - 1 :: every])]

    def tickStrings(self, values: list, scale: float, spacing: float) -> list[str]:
        if self.names is None:
            return super().tickStrings(values, scale, spacing)
        metrics = QFontMetrics(self.font())
        room = int(self._room * spacing - 3 if self.orientation == "bottom" else 80)
        longest = max(map(metrics.horizontalAdvance, self.names.values()), default=0)
        if self.numbered_when_crowded and (spacing > 1 or room < min(longest, 48)):
            return [str(value) for value in values]
        return [metrics.elidedText(self.names[value], Qt.ElideMiddle, room) for value in values]


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        # The legend stands above the plot, where it hides nothing.
        self.legend = QLabel(textFormat=Qt.RichText, wordWrap=True, alignment=Qt.AlignCenter)
        axes = {side: NamedAxis(side) for side in ("left", "bottom")}
        self.canvas = pg.PlotWidget(axisItems=axes, enableMenu=False)
        self.canvas.setAntialiasing(True)
        self.graph = self.canvas.getPlotItem()
        self.graph.setMouseEnabled(False, False)
        self.graph.hideButtons()
        self.graph.setContentsMargins(4, 4, 10, 2)
        layout = QVBoxLayout(self, spacing=0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.legend)
        layout.addWidget(self.canvas, 1)

    def start(self, look: Style) -> None:
        self.look = look
        self.graph.clear()
        self.graph.enableAutoRange()
        self.canvas.setBackground(look.base)

    def explain(self, *entries: tuple[str, QColor, str]) -> None:
        """Set the legend from (mark, colour, text)."""
        parts = [
            f'<span style="color: {colour.name()}">{mark}</span>&nbsp;'
            + escape(self.look.metrics.elidedText(text, Qt.ElideMiddle, 190)).replace(" ", "&nbsp;")
            for mark, colour, text in entries
        ]
        self.legend.setText(legend(parts))

    def label(self, side: str, title: str, names: dict[int, str] | None = None) -> None:
        axis = self.graph.getAxis(side)
        axis.names = names
        axis.setPen(self.look.faint)
        axis.setTextPen(self.look.ink)
        short = self.look.metrics.elidedText(
            title, Qt.ElideMiddle, 230 if side == "bottom" else 170
        )
        axis.setLabel(escape(short), color=self.look.ink.name())
        axis.setToolTip(tooltip(title))


class CurvePlot(Plot):
    """The search's score after each step."""

    def show_pair(self, summary: Summary, pair: int, look: Style) -> None:
        self.start(look)
        problem, score = summary.problems[pair], SCORE_NAMES[summary.options.criterion]
        steps = dict(enumerate(problem.steps, 1))
        names = {
            place: ("" if step.added else "\N{MINUS SIGN}") + summary.feature_names[step.feature]
            for place, step in steps.items()
        }
        self.graph.getAxis("bottom").numbered_when_crowded = True
        self.label("bottom", "Step of the search", names)
        self.label("left", f"{score} (optimistic)")
        scores = [step.score for step in problem.steps]
        span = [0.5, len(steps) + 0.5]
        dashes = pg.mkPen(look.faint, width=1.5, style=Qt.DashLine)
        self.graph.plot(span, [problem.all_features_score] * 2, pen=dashes)
        self.graph.plot(list(steps), scores, pen=pg.mkPen(look.blue, width=2))
        spots = [
            {
                "pos": (place, step.score),
                "symbol": "o" if step.added else "x",
                "brush": look.blue if place <= problem.chosen_steps else look.base,
                "data": tooltip(
                    f"{'Added' if step.added else 'Removed'} {summary.feature_names[step.feature]}",
                    f"{score}: {step.score:.3f} (1 is perfect)",
                ),
            }
            for place, step in steps.items()
        ]
        self.graph.addItem(
            pg.ScatterPlotItem(spots, size=8, pen=look.blue, hoverable=True, tip=_spot_tip)
        )
        if problem.chosen_steps:
            place = problem.chosen_steps
            ring = {"size": 16, "brush": None, "pen": pg.mkPen(look.orange, width=2)}
            self.graph.addItem(pg.ScatterPlotItem([place], [scores[place - 1]], **ring))
        entries = [("◯", look.orange, "chosen size"), (DASHES, look.faint, "all features")]
        if not all(step.added for step in problem.steps):
            entries.append(("\N{MULTIPLICATION X}", look.blue, "removed"))
        self.explain(*entries)
        shown = [*scores, problem.all_features_score]
        low, high = min(shown), max(shown)
        spread = max(high - low, 0.02)
        self.graph.setRange(
            xRange=span, yRange=(low - 0.12 * spread, high + 0.12 * spread), padding=0
        )


def _spot_tip(data: str, **_position: float) -> str:
    return data


class RowsPlot(Plot):
    """The pair's rows on its first two picks or, with one pick, as two distributions."""

    def show_pair(
        self, summary: Summary, pair: int, look: Style, data: Table, classes: np.ndarray
    ) -> None:
        self.start(look)
        variables = [summary.model.features[feature] for feature in summary.shown_features(pair)]
        columns = np.array([data.get_column(variable) for variable in variables], float).T
        known = np.isfinite(columns).all(axis=1)
        sides = summary.problems[pair].sides
        points = [columns[known & np.isin(classes, side)] for side in sides]
        colours = [
            class_colour(summary, side[0]) if len(side) == 1 else for_group
            for side, for_group in zip(sides, (look.blue, look.faint), strict=True)
        ]
        marks = "■■" if len(variables) == 1 else "●■"
        self.explain(*zip(marks, colours, summary.side_names(pair), strict=True))
        self._label_variable("bottom", variables[0])
        if len(variables) == 1:
            self.label("left", "Rows")
            self._distributions(variables[0], points, colours)
        else:
            self._label_variable("left", variables[1])
            self._scatter(points, colours)

    def _label_variable(self, side: str, variable: Variable) -> None:
        self.label(
            side, variable.name, dict(enumerate(variable.values)) if variable.is_discrete else None
        )

    def _scatter(self, points: list, colours: list) -> None:
        random = np.random.default_rng(0)
        jitter = np.array([_jitter(column) for column in np.concatenate(points).T])
        for side, colour, symbol in zip(points, colours, "os", strict=True):
            shown = random.permutation(side)[:MOST_POINTS]
            shown += jitter * random.uniform(-1, 1, shown.shape)
            look: dict[str, Any] = {"pen": colour.darker(130), "brush": _faded(colour, 140)}
            dots = pg.ScatterPlotItem(*shown.T, symbol=symbol, size=7, **look)
            dots.setZValue(-len(side))  # the smaller side on top
            self.graph.addItem(dots)

    def _distributions(self, variable: Variable, points: list, colours: list) -> None:
        if variable.is_discrete:
            edges = np.arange(len(variable.values) + 1) - 0.5
        else:
            edges = np.histogram_bin_edges(np.concatenate(points), 20)
        width = 0.45 * (edges[1] - edges[0])
        for place, (side, colour) in enumerate(zip(points, colours, strict=True)):
            lefts, heights = edges[:-1] + width * (place + 0.1), np.histogram(side, edges)[0]
            bars = pg.BarGraphItem(
                x0=lefts, width=width, height=heights, brush=colour, pen=pg.mkPen(None)
            )
            self.graph.addItem(bars)


def _jitter(column: np.ndarray) -> float:
    """Spreads categories and small whole numbers, whose rows would hide each other."""
    return 0.3 * bool((column % 1 == 0).all() and len(np.unique(column)) <= 30)


def _faded(colour: QColor, alpha: int) -> QColor:
    return QColor(*colour.getRgb()[:3], alpha)
