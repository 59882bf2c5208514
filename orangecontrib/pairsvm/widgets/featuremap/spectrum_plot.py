"""A pair's mean curves, their difference and the weights, on one axis that zooms."""

import numpy as np
import pyqtgraph as pg

from ...explain.pairs.pair import PairView
from ...explain.pairs.spectrum import curves_of
from ..common.plot import Plot
from ..common.style import faded
from .style import MapStyle

HEIGHTS = {"Mean": 5, "Difference": 3, "Weight": 3}
TIP = (
    "Lines are the two classes' means, and the shade around each holds 80% of its rows.\n"
    "Difference is the first mean minus the second.\n"
    "Weight is how much the model relies on each column for this pair.\n"
    "Scroll to zoom, and drag to move."
)


def spectrum_plot(look: MapStyle, pair: PairView) -> pg.GraphicsLayout:
    style, summary, axis = look.style, look.summary, look.summary.axis
    assert axis is not None
    layout = pg.GraphicsLayout()
    layout.setToolTip(TIP)
    means, difference, weights = plots = [Plot(style, "", name, zooms=True) for name in HEIGHTS]
    curves, colours = curves_of(summary, pair), look.side_colours(pair)
    tint, apart = faded(style.ink, 0.1), curves[0].mean - curves[1].mean
    for run in axis.bands(axis.places):
        own = list(run.features)
        x = [axis.places[feature] for feature in own]
        for curve, colour in zip(curves, colours, strict=True):
            means.shade(x, curve.low[own], curve.high[own], faded(colour, 0.25))
            means.line(x, curve.mean[own], colour)
        difference.line(x, np.zeros(len(x)), style.faint, width=0.5)
        difference.line(x, apart[own], style.ink, width=1.2)
        weights.shade(x, 0, summary.weight[pair.index, own], style.faint)
    for name, glyph, colour in zip(pair.names, "●■", colours, strict=True):
        means.key(name, glyph, colour)
    if picks := [pick for pick in pair.picks if pick in axis]:
        places = [axis.places[pick] for pick in picks]
        difference.marks(places, np.nan_to_num(apart[picks]), style.ink, symbol="d", size=9)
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
