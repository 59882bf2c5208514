"""A pair's rows on its first two picks, with a border and the rows on its wrong side."""

from collections import Counter
from itertools import pairwise

import numpy as np
from AnyQt.QtCore import QPoint, QPointF, QRectF, Qt
from AnyQt.QtGui import QPainter, QPainterPath, QPen, QPolygonF
from pyqtgraph import isocurve

from ...explain.pairs.border import Axis, Scatter
from ...explain.pairs.pair import PairView
from ...explain.sentences import counted
from ..common.style import faded
from ..common.text import tooltip
from .chart import Chart, Key, Scale, draw_mark
from .style import MapStyle

SHAPES = "circle", "square"
JITTER = 0.33  # of a step, to either side
HEAP = 9  # radius in pixels over which equal rows spread
GOLDEN_ANGLE = 2.39996


class RowsChart(Chart):
    def __init__(self, look: MapStyle, pair: PairView, scatter: Scatter) -> None:
        style, self.scatter, self.colours = look.style, scatter, look.side_colours(pair)
        scales = list(map(_scale, scatter.axes))
        stepped = [axis.stepped for axis in scatter.axes]
        positions, decisions = scatter.positions, scatter.decisions
        if len(scales) == 1:  # each side gets a lane
            scales.append(Scale(-0.5, 1.5, names=["", ""]))
            stepped.append(True)
            positions = np.column_stack([positions, 1 - scatter.sides])
            decisions = None if decisions is None else np.column_stack([decisions, decisions])
        positions = positions + JITTER * np.array(stepped) * _noise(positions.shape)
        # Long names have more room beside the plot than under it.
        if len("".join(scales[0].names or ())) > len("".join(scales[1].names or ())):
            scales, positions = scales[::-1], positions[:, ::-1]
            decisions = None if decisions is None else decisions.T
        self.positions, self.decisions = positions, decisions
        self.border = [] if decisions is None else _zero_lines(decisions, scales)

        keys = list(map(Key, SHAPES, self.colours, pair.names))
        if self.border:
            keys.append(Key("line", style.ink, "SVM fitted to these rows"))
        if wrong := int(scatter.wrong.sum()):
            keys.append(Key("ring", style.ink, f"{wrong:,} on its wrong side"))
        if scatter.left_out:
            keys.append(Key("", style.faint, f"{counted(scatter.left_out, 'row')} not shown"))
        super().__init__(style, scales[0], scales[1], keys)

    def _shade(self, painter: QPainter, decisions: np.ndarray) -> None:
        """Each side's ground, in strips that end where the decision changes its sign."""
        across = np.linspace(self.x.low, self.x.high, len(decisions))
        heights = np.linspace(self.y.low, self.y.high, decisions.shape[1])
        grounds, strips = (QPainterPath(), QPainterPath()), (decisions[:, 1:] + decisions[:, :-1]).T
        for (bottom, top), strip in zip(pairwise(heights), strips, strict=True):
            turns = np.flatnonzero(np.diff(strip > 0))
            past = strip[turns] / (strip[turns] - strip[turns + 1])
            ends = [across[0], *(across[turns] + past * (across[1] - across[0])), across[-1]]
            for side, (left, right) in enumerate(pairwise(ends), int(strip[0] <= 0)):
                grounds[side % 2].addRect(QRectF(self.point(left, top), self.point(right, bottom)))
        for ground, colour in zip(grounds, self.colours, strict=True):
            painter.fillPath(ground, faded(colour, 0.1))

    def paint_inside(self, painter: QPainter) -> None:
        if self.decisions is not None:
            self._shade(painter, self.decisions)
        places = _unstacked([self.point(x, y) for x, y in self.positions.tolist()])
        sides, wrong = self.scatter.sides, self.scatter.wrong
        for side in np.argsort(-np.bincount(sides, minlength=2)):  # the smaller one on top
            own = [places[row] for row in np.flatnonzero(sides == side)]
            draw_mark(painter, SHAPES[side], self.colours[side], own)
        draw_mark(painter, "ring", self.style.faint, [places[row] for row in np.flatnonzero(wrong)])
        border = QPainterPath()
        for line in self.border:
            border.addPolygon(QPolygonF([self.point(x, y) for x, y in line.tolist()]))
        painter.strokePath(border, QPen(self.style.ink, 1.1, cap=Qt.RoundCap))

    def tip_at(self, place: QPoint) -> str:
        return super().tip_at(place) or tooltip(
            "The pair's rows",
            "The line is the border of an SVM that sees only the plotted features, and the rings "
            "are its mistakes on the very rows that it learnt from.",
            "The tables count the model's own answers, so their numbers differ.",
        )


def _scale(axis: Axis) -> Scale:
    variable = axis.variable
    if axis.categories is not None:
        names = [variable.values[int(value)] for value in axis.categories]
        return Scale(axis.low, axis.high, variable.name, names)
    if variable.is_time:
        return Scale(axis.low, axis.high, variable.name, label=variable.str_val)
    return Scale(axis.low, axis.high, variable.name, whole=axis.stepped)


def _noise(shape: tuple[int, ...]) -> np.ndarray:
    return np.random.default_rng(0).uniform(-1, 1, shape)


def _zero_lines(decisions: np.ndarray, scales: list[Scale]) -> list[np.ndarray]:
    """Each is points by x and y."""
    low, high = np.array([(scale.low, scale.high) for scale in scales]).T
    step = (high - low) / (np.array(decisions.shape) - 1)
    # pyqtgraph puts a value at the middle of its cell.
    return [low + step * (np.array(line) - 0.5) for line in isocurve(decisions, 0, connected=True)]


def _unstacked(places: list[QPointF]) -> list[QPointF]:
    """Rows at one point, spread like the seeds of a sunflower so that each can be seen."""
    spots = [(place.x(), place.y()) for place in places]
    sizes, done = Counter(spots), Counter[tuple[float, float]]()
    spread = []
    for spot, place in zip(spots, places, strict=True):
        turn = done[spot]
        done[spot] += 1
        radius, angle = min(2.5, HEAP / sizes[spot] ** 0.5) * turn**0.5, GOLDEN_ANGLE * turn
        spread.append(
            place + QPointF(radius * np.cos(angle), radius * np.sin(angle)) if turn else place
        )
    return spread
