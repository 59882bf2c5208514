"""The search's score after each step."""

from AnyQt.QtCore import QRect, Qt
from AnyQt.QtGui import QPainter, QPen, QPolygonF

from ...explain.pairs.pair import PairView, Point
from ...explain.sentences import SCORE_NAMES
from ..common.text import tooltip
from .chart import Chart, Key, Scale, draw_mark
from .style import MapStyle

SHAPES = {"dot": "picked", "hollow": "tried", "cross": "removed"}
MOST_NAMED = 12  # steps; more are numbered


class CurveChart(Chart):
    def __init__(self, look: MapStyle, pair: PairView) -> None:
        style, self.summary, self.curve = look.style, look.summary, pair.curve
        self.score_name = SCORE_NAMES[self.summary.criterion]
        levels = self.summary.all_features_scores
        self.all_features = levels[pair.index] if levels else None
        names = list(map(self._name, self.curve)) if len(self.curve) <= MOST_NAMED else None
        scores = [point.score for point in self.curve]
        keys = [Key("", style.faint, "Search score (optimistic)")]
        shapes = set(map(_shape, self.curve[1:]))
        keys += [Key(shape, style.blue, text) for shape, text in SHAPES.items() if shape in shapes]
        if self.all_features is not None:
            scores.append(self.all_features)
            keys.append(Key("dashes", style.faint, "all features"))
        margin = 0.08 * max(max(scores) - min(scores), 0.1)
        super().__init__(
            style,
            Scale(-0.5, len(self.curve) - 0.5, "" if names else "Step", names, whole=True),
            Scale(min(scores) - margin, max(scores) + margin),
            keys,
        )

    def _name(self, point: Point) -> str:
        if point.feature is None:
            return "start"
        return ("" if point.added else "\N{MINUS SIGN}") + self.summary.feature_names[point.feature]

    def paint_inside(self, painter: QPainter) -> None:
        style = self.style
        if (level := self.all_features) is not None:
            painter.setPen(QPen(style.faint, 1, Qt.DashLine))
            painter.drawLine(self.point(self.x.low, level), self.point(self.x.high, level))
        places = [self.point(step, point.score) for step, point in enumerate(self.curve)]
        taken = sum(point.taken for point in self.curve)
        for part, width in ((places[:taken], 2), (places[taken - 1 :], 0.7)):
            painter.setPen(QPen(style.blue, width))
            painter.drawPolyline(QPolygonF(part))
        for point, place in zip(self.curve, places, strict=True):
            if point.feature is not None:
                draw_mark(painter, "dot", style.base, [place])
                draw_mark(painter, _shape(point), style.blue, [place])
            score = f"{self.score_name}: {point.score:.3f} (1 is perfect)"
            near = QRect(round(place.x()) - 8, round(place.y()) - 8, 16, 16)
            self.tips.append((near, tooltip(self._name(point), score)))


def _shape(point: Point) -> str:
    return "cross" if not point.added else "dot" if point.taken else "hollow"
