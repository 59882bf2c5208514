"""Held-out balanced accuracy against a panel's size or cost."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from AnyQt.QtCore import QPoint, QPointF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent

from ...panels import advice
from ...panels.curve import Panel, PanelCurve
from ...tables.flattery import leading
from ...tables.phrases import percent
from ..common.plot import Plot, PlotView
from ..common.style import Style, faded
from ..common.text import tooltip

NEAR_GUESSING = 0.1  # its level is drawn if some interval comes this close
LEAST_HEIGHT = 0.2  # of the range shown, so that noise does not look like a slope


def x_of(curve: PanelCurve, size: int, cost: float) -> float:
    return cost if curve.is_priced else size - curve.limits[0].size


def curve_plot(
    curve: PanelCurve, panels: Sequence[Panel], chosen: Panel | None, look: Style
) -> Plot:
    """`panels` may be just the first few. The axis has room for all."""
    plot = Plot(look, "Cost" if curve.is_priced else "Number of features", "Balanced accuracy")
    plot.getAxis("left").text_of = percent
    left, right = _lay_out_x(plot, curve)
    x = np.array([x_of(curve, len(each.features), each.cost) for each in panels])
    figures = [leading(curve.expected(each)).balanced_accuracy for each in panels]
    value, low, high = np.reshape(figures, (-1, 3)).T
    level = leading(advice.of_everything(curve)).balanced_accuracy.value
    guessing = advice.guessing(curve.all_features)
    lowest, highest = np.nanmin([*low, level]), np.nanmax([*high, level])

    if curve.is_priced or len(panels) == 1:  # a band would vanish between points of one cost
        for at, ends in zip(x, zip(low, high, strict=True), strict=True):
            plot.line([at] * 2, ends, faded(look.blue, 0.25), width=4)
    elif panels:
        plot.shade(x, low, high, faded(look.blue, 0.15))
    plot.line(x, value, look.blue)
    tips = [tooltip(*advice.point_lines(curve, each)) for each in panels]
    known = np.isfinite(value)  # a panel of one constant feature cannot be tested
    plot.marks(
        x[known], value[known], look.blue, "Tested, 95% interval", tips=[*compress(tips, known)]
    )
    plot.line([left, right], [level] * 2, look.ink, advice.everything(curve).capitalize(), 1, True)
    if lowest < guessing + NEAR_GUESSING:
        plot.line([left, right], [guessing] * 2, look.faint, "Guessing", 1)
        lowest, highest = min(lowest, guessing), max(highest, guessing)
    if chosen is not None:
        own = panels.index(chosen)
        kind = "Suggested" if chosen is curve.suggested else "Chosen"
        name = f"{kind}: {advice.size_and_cost(curve, chosen)}"
        plot.marks([x[own]], [value[own]], look.orange, name, size=12)
    plot.setYRange(max(min(lowest, highest - LEAST_HEIGHT), 0), highest, padding=0.04)
    return plot


def _lay_out_x(plot: Plot, curve: PanelCurve) -> tuple[float, float]:
    if curve.is_priced:
        most = curve.limits[-1].budget or 1
        ends = -0.02 * most, 1.03 * most
        plot.getAxis("bottom").text_of = advice.amount
    else:
        ticks = [(x_of(curve, *each), str(each.size)) for each in curve.limits]
        ends = -0.5, ticks[-1][0] + 0.9
        plot.getAxis("bottom").setTicks([ticks])
    plot.setXRange(*ends, padding=0)
    return ends


class CurveView(PlotView):
    """A click chooses the nearest panel, and the arrow keys its neighbours."""

    clicked = Signal(int)
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._points: list[tuple[float, float]] = []
        self.setFocusPolicy(Qt.StrongFocus)
        self.setMinimumSize(260, 170)
        self.viewport().setCursor(Qt.PointingHandCursor)

    def show_curve(self, curve: PanelCurve, panels: Sequence[Panel], chosen: Panel | None) -> None:
        self._points = [
            (x_of(curve, len(p.features), p.cost), test.balanced_accuracy.value)
            for p, test in ((each, leading(curve.expected(each))) for each in panels)
        ]
        self.show_plot(curve_plot(curve, panels, chosen, Style.of(self)))

    def position_of(self, index: int) -> QPoint:
        x, y = self._points[index]
        return self.mapFromScene(self.plot.vb.mapViewToScene(QPointF(x, np.nan_to_num(y))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.plot is not None and self._points and event.button() == Qt.LeftButton:
            gaps = [self.position_of(index) - event.pos() for index in range(len(self._points))]
            # Height only decides between panels of nearly the same cost.
            self.clicked.emit(int(np.argmin([np.hypot(gap.x(), gap.y() / 10) for gap in gaps])))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key_Left: -1, Qt.Key_Right: 1}.get(event.key()):
            self.stepped.emit(step)
        else:
            event.ignore()
