"""A pair's plots: its rows, its spectra, and the search's curve."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtGui import QColor

from ...core.options import LONGEST
from ...featuremap.pair import PairView
from ...featuremap.plotted import GRID, Scatter, decisions_of, spectrum_of
from ...tables.phrases import SCORE_NAMES, counted
from ..common.plot import Plot
from ..common.style import faded
from ..common.text import tooltip
from .map_style import MapStyle

STEP_MARKS = {"picked": ("o", 1), "not kept": ("o", 0), "removed": ("x", 1)}  # symbol, opacity
STEPS_PAST_STOP = 2
# Captions, which also serve as tooltips.
STEPS = (
    "From the top, each line of the search adds the feature that helped most, with the score so "
    "far.\nThe search chose by these very rows, so its scores run higher than the tested ones."
)
ROWS = "A pair's rows are plotted on one or two features; a border is that of an SVM on these only."
SPECTRUM = (
    "Lines are the two classes' means, and the shade around each holds 80% of its rows.\n"
    "Below are the first mean minus the second, and each column's weight in the pair's model.\n"
    "Diamonds mark the picks, and vertical bands their correlated neighbours."
)
# Two classes' colours may be alike, so the first side is filled and the second is outlined.
SIDE_MARKS, SYMBOLS, OPACITIES = "●□", "os", (0.55, 0)
JITTER = 0.33  # of a step, to either side
BINS = 24
SHARE = "% of the class"
HEIGHTS = {"Mean": 5, "Difference": 3, "Weight": 3}


def side_colours(look: MapStyle, pair: PairView) -> list[QColor]:
    return [
        look.class_colours[side[0]] if len(side) == 1 else for_group
        for side, for_group in zip(pair.sides, (look.style.blue, look.style.faint), strict=True)
    ]


def curve_plot(look: MapStyle, pair: PairView) -> Plot | None:
    style, summary, record = look.style, look.summary, pair.record
    stop = record.chosen_steps
    if not (steps := record.steps[: max(stop, min(stop + STEPS_PAST_STOP, LONGEST))]):
        return None
    title, scores, whole = "Separation", record.step_aucs[: len(steps)], record.whole_auc
    if not scores:  # saved before the search kept them
        levels = summary.model.ensemble.all_features_scores
        title, scores = SCORE_NAMES[summary.criterion], tuple(step.score for step in steps)
        whole = levels[pair.index] if levels else np.nan
    names = [("+ " if s.added else "- ") + summary.feature_names[s.feature] for s in steps]
    kinds = [
        "removed" if not step.added else "picked" if at < stop else "not kept"
        for at, step in enumerate(steps)
    ]
    plot = Plot(style)
    plot.key(f"{title} in the search (optimistic)")
    plot.setToolTip(STEPS)
    plot.name_ticks("left", names)
    plot.invertY()
    low = np.nanmin([*scores, whole, 0.9])
    left, right = low - 0.1 * (1 - low), 1 + 0.03 * (1 - low)  # room for a mark, not for a tick
    ends = -0.6, len(steps) - 0.3  # an SVG clips nothing
    plot.setRange(xRange=(left, right), yRange=ends, padding=0)
    plot.line(scores, range(len(steps)), style.blue)
    for kind, (symbol, opacity) in STEP_MARKS.items():
        if own := [at for at, each in enumerate(kinds) if each == kind]:
            tips = [tooltip(names[at], f"{kind.capitalize()}: {scores[at]:z.3f}") for at in own]
            reached, name = [scores[at] for at in own], kind * (kind == "removed")
            plot.marks(reached, own, style.blue, name, symbol, opacity=opacity, tips=tips)
    plot.line([left, right], [stop - 0.5] * 2, style.orange, "stopped here", width=1)
    if np.isfinite(whole):
        plot.line([whole] * 2, ends, style.ink, "whole model", dashed=True)
    return plot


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
        plot.key(f"({counted(scatter.left_out, 'row')} not shown)")
    return plot


def _add_histograms(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    # Each bin holds as many steps of the measurement's resolution, or some would stay empty.
    (axis,), values = scatter.axes, np.unique(scatter.positions)
    rough = (axis.high - axis.low) / BINS
    step = max(np.diff(values).min(initial=axis.high - axis.low), rough / 100)
    width = step * np.ceil(rough / step)
    edges = np.arange(values[0] - step / 2, values[-1] + width, width)
    plot.setXRange(edges[0], edges[-1])
    for side, colour in enumerate(side_colours(look, pair)):
        counts, _ = np.histogram(scatter.positions[scatter.sides == side], edges)
        x, y = edges.repeat(2), np.r_[0, 100 * counts.repeat(2) / max(counts.sum(), 1), 0]
        plot.shade(x, 0, y, faded(colour, OPACITIES[side]))
        plot.line(x, y, colour)
        plot.key(pair.names[side], SIDE_MARKS[side], colour)


def _add_bars(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    for side, colour in enumerate(side_colours(look, pair)):
        own = scatter.positions[scatter.sides == side]
        for category, count in zip(*np.unique(own, return_counts=True), strict=True):
            share, edge = 100 * count / len(own), category + (0.35, -0.35)[side]
            plot.shade([0, share], category, edge, faded(colour, OPACITIES[side]))
            plot.line([0, share, share, 0], [category, category, edge, edge], colour)
        plot.key(pair.names[side], SIDE_MARKS[side], colour)


def _add_points(plot: Plot, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
    noise = np.random.default_rng(0).uniform(-JITTER, JITTER, scatter.positions.shape)
    x, y = (scatter.positions + noise * [axis.stepped for axis in scatter.axes]).T
    across, up = ((axis.low, axis.high) for axis in scatter.axes)
    plot.setRange(xRange=across, yRange=up, padding=0)
    for side, colour in enumerate(side_colours(look, pair)):
        own = scatter.sides == side
        marks = plot.marks(
            x[own], y[own], colour, pair.names[side], SYMBOLS[side], 6, OPACITIES[side]
        )
        marks.setZValue(-own.sum())  # the smaller class on top
    if (decisions := decisions_of(scatter)) is not None:
        corner, size = np.array([across[0], up[0]]), np.ptp([across, up], axis=1)
        lines = pg.isocurve(decisions, 0, connected=True, extendToEdge=True)
        for line in lines:
            x, y = (corner + size * np.array(line) / GRID).T
            plot.line(x, y, look.style.ink)
        plot.key(
            f"{'border of' if lines else 'no border for'} an SVM on these two", "━" * bool(lines)
        )
    if any(axis.stepped for axis in scatter.axes):
        plot.key("(equal values are spread out)")


def spectrum_plot(look: MapStyle, pair: PairView) -> pg.GraphicsLayout:
    style, summary, axis = look.style, look.summary, look.summary.axis
    assert axis is not None
    layout = pg.GraphicsLayout()
    layout.setToolTip(f"{SPECTRUM}\nScroll to zoom, and drag to move.")
    means, difference, weights = plots = [Plot(style, "", name, zooms=True) for name in HEIGHTS]
    if style.has_tips:  # on a laptop, the whole word would run into its neighbours
        difference.getAxis("left").title = "Diff."
    curves, colours = [spectrum_of(summary, s) for s in pair.sides], side_colours(look, pair)
    tint, apart = faded(style.ink, 0.1), curves[0].mean - curves[1].mean
    for run in axis.bands(axis.places):
        own = list(run.features)
        x = [axis.places[feature] for feature in own]
        for side, (curve, colour) in enumerate(zip(curves, colours, strict=True)):
            means.shade(x, curve.low[own], curve.high[own], faded(colour, 0.25))
            means.line(x, curve.mean[own], colour, dashed=bool(side))
        difference.line(x, np.zeros(len(x)), style.faint, width=0.5)
        difference.line(x, apart[own], style.ink, width=1.2)
        weights.shade(x, 0, summary.weight[pair.index, own], style.faint)
    for name, glyph, colour in zip(pair.names, "━╌", colours, strict=True):
        means.key(name, glyph, colour)
    if picks := [pick for pick in pair.picks if pick in axis]:
        positions = [axis.places[pick] for pick in picks]
        difference.marks(positions, np.nan_to_num(apart[picks]), style.ink, symbol="d", size=9)
        means.key("pick", "◆", style.ink)
        means.key("its band", "█", tint)
    if np.isnan(apart[list(axis.places)]).any() and summary.rows is None:
        means.key("Connect Data to see the whole curves.")

    low, *_, high = axis.places.values()
    for row, (plot, height) in enumerate(zip(plots, HEIGHTS.values(), strict=True)):
        layout.addItem(plot, row, 0)
        layout.layout.setRowStretchFactor(row, height)
        for band in filter(None, (summary.families.band(pair, pick) for pick in picks)):
            region = pg.LinearRegionItem(
                (band.low, band.high), brush=tint, pen=(0,) * 4, movable=False
            )
            region.setZValue(-1)
            plot.addItem(region, ignoreBounds=True)
        plot.getAxis("left").setWidth(style.width("-0.005") + 2 * style.line_height)
        plot.getAxis("bottom").setStyle(showValues=plot is weights)
        plot.invertX(axis.falls)
        plot.setLimits(xMin=low, xMax=high)
        plot.setXRange(low, high, padding=0)
        plot.setAutoVisible(y=True)
        if row:
            plot.setXLink(means)
    weights.getAxis("left").text_of = lambda weight: f"{100 * weight:z.3g}%"
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return layout
