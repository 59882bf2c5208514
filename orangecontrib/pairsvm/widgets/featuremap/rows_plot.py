"""A pair's rows: on two features as points, and on one as overlapping histograms."""

import numpy as np
from pyqtgraph import isocurve

from ...explain.pairs.border import Axis, Scatter
from ...explain.pairs.pair import PairView
from ...explain.sentences import counted
from ..common.plot import Plot
from ..common.style import faded
from .style import MapStyle

SYMBOLS = "o", "s"
JITTER = 0.33  # of a step, to either side
BINS = 24


def rows_plot(look: MapStyle, pair: PairView, scatter: Scatter) -> Plot:
    titles = [axis.variable.name for axis in scatter.axes]
    plot = Plot(look.style, titles[0], titles[1] if titles[1:] else "% of the class's rows")
    for side, axis in zip(("bottom", "left"), scatter.axes, strict=False):
        if axis.categories is not None:
            plot.name_ticks(side, [axis.variable.values[int(each)] for each in axis.categories])
        elif axis.variable.is_time:
            plot.getAxis(side).text_of = axis.variable.str_val
    plot.setXRange(scatter.axes[0].low, scatter.axes[0].high, padding=0)
    (_add_points if len(titles) == 2 else _add_histograms)(plot, look, pair, scatter)
    if scatter.left_out:
        plot.key(f"{counted(scatter.left_out, 'row')} not shown")
    return plot


def _add_histograms(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    (axis,) = scatter.axes
    bins = round(axis.high - axis.low) if axis.stepped else BINS
    edges = np.linspace(axis.low, axis.high, bins + 1)
    for side, colour in enumerate(look.side_colours(pair)):
        counts, _ = np.histogram(scatter.positions[scatter.sides == side], edges)
        x, y = edges.repeat(2), np.r_[0, 100 * counts.repeat(2) / max(counts.sum(), 1), 0]
        plot.shade(x, 0, y, faded(colour, 0.35))
        plot.line(x, y, colour)
        plot.key(pair.names[side], "●■"[side], colour)


def _add_points(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    noise = np.random.default_rng(0).uniform(-JITTER, JITTER, scatter.positions.shape)
    x, y = (scatter.positions + noise * [axis.stepped for axis in scatter.axes]).T
    plot.setYRange(scatter.axes[1].low, scatter.axes[1].high, padding=0)
    for side, colour in enumerate(look.side_colours(pair)):
        own = scatter.sides == side
        marks = plot.marks(x[own], y[own], colour, pair.names[side], SYMBOLS[side], opacity=0.45)
        marks.setZValue(-own.sum())  # the smaller class on top
    if scatter.decisions is not None:
        across, up = _zero_lines(scatter.decisions, scatter.axes).T
        plot.line(across, up, look.style.ink, "SVM fitted to these rows", width=1.1)


def _zero_lines(decisions: np.ndarray, axes: list[Axis]) -> np.ndarray:
    """Points by x and y, with unknown ones between two lines."""
    low, high = np.array([(axis.low, axis.high) for axis in axes]).T
    lines = isocurve(decisions, 0, connected=True)
    points = np.reshape([point for line in lines for point in (*line, (np.nan, np.nan))], (-1, 2))
    # pyqtgraph puts a value at the middle of its cell.
    return low + (points - 0.5) * (high - low) / (np.array(decisions.shape) - 1)
