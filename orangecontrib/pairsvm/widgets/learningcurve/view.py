"""The curves as a plot, and their figures as HTML."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtGui import QColor
from Orange.widgets.utils.colorpalettes import LimitedDiscretePalette

from ...assessment import outlook
from ...assessment.learning import FURTHEST, LearningCurve
from ...tables.phrases import counted, percent, with_interval
from ..common.plot import Plot
from ..common.rich_text import table_html
from ..common.style import Style, faded
from ..common.text import tooltip

LEAST_HEIGHT = 0.2  # of the range shown, so that noise does not look like a slope


def curves_plot(curves: Sequence[LearningCurve], look: Style) -> Plot:
    """At least one of the curves has a point."""
    size, noun = curves[0].table_rows, outlook.noun(curves[0])
    plot = Plot(look, f"{noun.capitalize()}s to learn from", "Accuracy on new rows")
    plot.getAxis("left").text_of = percent
    # Orange's own colours start with a blue and a red.
    others = LimitedDiscretePalette(len(curves)).qcolors[2:]
    colours = [look.blue, look.orange, *map(look.visible, others)]
    opacity = 0.16 / len(curves) ** 0.5
    drawn = [_draw(plot, c, k, opacity) for c, k in zip(curves, colours, strict=False) if c.rows]
    lowest, highest = min(map(np.min, drawn)), max(map(np.max, drawn))
    ends = max(min(lowest, highest - LEAST_HEIGHT), 0), highest
    if any(each.trend() for each in curves):
        plot.key("Forecast", "╌", look.ink)
    plot.line([size] * 2, [-1, 2], look.faint, width=1)
    plot.key(f"This table: {counted(size, noun)}", "│", look.faint)
    plot.setXRange(0, FURTHEST * size, padding=0.01)
    plot.setYRange(*ends, padding=0.04)
    return plot


def _draw(plot: Plot, curve: LearningCurve, colour: QColor, opacity: float) -> np.ndarray:
    """Returns the heights of all that it drew."""
    value, low, high = heights = np.transpose(curve.accuracy)
    plot.shade(curve.rows, low, high, faded(colour, opacity))
    plot.line(curve.rows, value, colour)
    tips = [
        tooltip(curve.name, f"{counted(size, outlook.noun(curve))}: {with_interval(figure)}")
        for size, figure in zip(curve.rows, curve.accuracy, strict=True)
    ]
    plot.marks(curve.rows, value, colour, curve.name, tips=tips)
    if not (trend := curve.trend()):
        return heights
    sizes = np.linspace(curve.rows[-1], FURTHEST * curve.table_rows)
    value, low, high = ahead = np.transpose([trend.accuracy(size) for size in sizes])
    plot.shade(sizes, low, high, faded(colour, opacity / 2))
    plot.line(sizes, value, colour, dashed=True)
    return np.c_[heights, ahead]


def figures_html(curves: Sequence[LearningCurve], best: LearningCurve, look: Style) -> str:
    tables = outlook.learner_lines(curves), outlook.class_lines(best)
    return "".join(table_html(titles, lines, look, is_wide=True) for titles, *lines in tables)
