"""A pair's rows: on two features as points, and on one as overlapping histograms."""

import numpy as np

from ...explain.pairs.pair import PairView
from ...explain.pairs.scatter import Scatter
from ...explain.sentences import counted
from ..common.plot import Plot
from ..common.style import faded
from .style import MapStyle

SYMBOLS = "o", "s"
JITTER = 0.33  # of a step, to either side
BINS = 24
SHARE = "% of the class's rows"


def rows_plot(look: MapStyle, pair: PairView, scatter: Scatter) -> Plot:
    titles = [look.summary.title(feature) for feature in scatter.features]
    if len(titles) == 2:
        plot, sides = Plot(look.style, titles[0], titles[1]), ["bottom", "left"]
        _add_points(plot, look, pair, scatter)
    elif scatter.axes[0].categories is None:
        plot, sides = Plot(look.style, titles[0], SHARE), ["bottom"]
        _add_histograms(plot, look, pair, scatter)
    else:
        plot, sides = Plot(look.style, SHARE, titles[0]), ["left"]
        _add_bars(plot, look, pair, scatter)
    for side, axis in zip(sides, scatter.axes, strict=True):
        if axis.categories is not None:
            plot.name_ticks(side, [axis.variable.values[int(each)] for each in axis.categories])
        elif axis.variable.is_time:
            plot.getAxis(side).text_of = axis.variable.str_val
    if scatter.left_out:
        plot.key(f"{counted(scatter.left_out, 'row')} not shown")
    return plot


def _add_histograms(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    # Each bin holds as many steps of the measurement's resolution, or some would stay empty.
    (axis,), values = scatter.axes, np.unique(scatter.positions)
    rough = (axis.high - axis.low) / BINS
    step = max(np.diff(values).min(initial=axis.high - axis.low), rough / 100)
    width = step * np.ceil(rough / step)
    edges = np.arange(values[0] - step / 2, values[-1] + width, width)
    plot.setXRange(edges[0], edges[-1])
    for side, colour in enumerate(look.side_colours(pair)):
        counts, _ = np.histogram(scatter.positions[scatter.sides == side], edges)
        x, y = edges.repeat(2), np.r_[0, 100 * counts.repeat(2) / max(counts.sum(), 1), 0]
        plot.shade(x, 0, y, faded(colour, 0.35))
        plot.line(x, y, colour)
        plot.key(pair.names[side], "●■"[side], colour)


def _add_bars(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    for side, colour in enumerate(look.side_colours(pair)):
        own = scatter.positions[scatter.sides == side]
        for place, count in zip(*np.unique(own, return_counts=True), strict=True):
            plot.shade([0, 100 * count / len(own)], place, place + (0.35, -0.35)[side], colour)
        plot.key(pair.names[side], "●■"[side], colour)


def _add_points(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    noise = np.random.default_rng(0).uniform(-JITTER, JITTER, scatter.positions.shape)
    x, y = (scatter.positions + noise * [axis.stepped for axis in scatter.axes]).T
    across, up = ((axis.low, axis.high) for axis in scatter.axes)
    plot.setRange(xRange=across, yRange=up, padding=0)
    for side, colour in enumerate(look.side_colours(pair)):
        own = scatter.sides == side
        marks = plot.marks(x[own], y[own], colour, pair.names[side], SYMBOLS[side], opacity=0.45)
        marks.setZValue(-own.sum())  # the smaller class on top
