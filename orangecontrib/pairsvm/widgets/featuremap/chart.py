"""A small chart that paints itself into any rectangle: on the screen, or as vectors in a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, NamedTuple

from AnyQt.QtCore import QEvent, QLineF, QPoint, QPointF, QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPen
from AnyQt.QtWidgets import QToolTip, QWidget

from ..common.style import PAD, Style, faded
from ..common.text import tooltip

RADIUS = 3.4
TICK = 3
KEY_WIDTH = 15
# For the labels under a plot, best first: on how many tiers they take turns, and the lines of each.
LAYOUTS = (1, 1), (2, 1), (1, 2), (1, 3), (3, 1), (2, 2)


class Key(NamedTuple):
    """An entry of the legend."""

    shape: str  # as `draw_mark` takes it; empty for none
    colour: QColor
    text: str


class Slot(NamedTuple):
    """The room for a tick's label under the plot."""

    text: str
    middle: int
    left: int
    right: int

    @property
    def width(self) -> int:
        return self.right - self.left


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    title: str = ""
    names: Sequence[str] | None = None  # of the positions 0, 1, 2...; None for numbers
    whole: bool = False  # whether ticks stand only at whole numbers
    label: Callable[[float], str] = "{:.12g}".format

    def ticks(self, most: int) -> dict[float, str]:
        if self.names is not None:
            return {place: name for place, name in enumerate(self.names) if name}
        rough = max((self.high - self.low) / max(most, 2), self.whole)
        power = 10.0 ** floor(log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        places = range(ceil(self.low / step), floor(self.high / step) + 1)
        return {place * step: self.label(place * step) for place in places}

    def share(self, value: Any) -> Any:
        return (value - self.low) / (self.high - self.low)


def draw_mark(painter: QPainter, shape: str, colour: QColor, centres: Sequence[QPointF]) -> None:
    """Filled shapes let what lies under them show through."""
    filled = shape in ("circle", "square", "dot")
    dashes = Qt.DashLine if shape == "dashes" else Qt.SolidLine
    painter.setPen(QPen(colour, 1.5 if shape in ("line", "cross", "hollow") else 1, dashes))
    painter.setBrush(faded(colour, 1 if shape == "dot" else 0.45) if filled else Qt.NoBrush)
    radius = {"ring": 1.75, "square": 0.88, "line": 1.75, "dashes": 1.75}.get(shape, 1) * RADIUS
    for centre in centres:
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        if shape == "square":
            painter.drawRect(box)
        elif shape == "cross":
            painter.drawLine(box.topLeft(), box.bottomRight())
            painter.drawLine(box.bottomLeft(), box.topRight())
        elif shape in ("line", "dashes"):
            painter.drawLine(QLineF(box.left(), centre.y(), box.right(), centre.y()))
        else:
            painter.drawEllipse(box)


class Chart:
    """The legend stands above the plot, where it hides nothing."""

    def __init__(self, style: Style, x: Scale, y: Scale, keys: list[Key]) -> None:
        self.style, self.x, self.y, self.keys = style, x, y, keys
        self.area = QRect()  # inside the axes
        self.tips: list[tuple[QRect, str]] = []

    def paint_inside(self, painter: QPainter) -> None:
        raise NotImplementedError

    def point(self, x: float, y: float) -> QPointF:
        area = self.area
        return QPointF(
            area.left() + self.x.share(x) * area.width(),
            area.bottom() - self.y.share(y) * area.height(),
        )

    def tip_at(self, place: QPoint) -> str:
        return next((tip for rect, tip in self.tips if rect.contains(place)), "")

    def paint(self, painter: QPainter, rect: QRect) -> None:
        style, line, self.tips = self.style, self.style.line_height, []
        painter.save()
        painter.setRenderHint(QPainter.Antialiasing)
        below_legend = rect.adjusted(0, self._paint_legend(painter, rect) + line // 2, 0, 0)
        inner = below_legend.adjusted(line * bool(self.y.title), 0, 0, -line * bool(self.x.title))
        y_ticks = self.y.ticks(int(inner.height() / (1.5 * line)))
        left = min(max(map(style.width, y_ticks.values()), default=0), int(0.4 * rect.width()))
        self.area = inner.adjusted(left + TICK + PAD, 0, -2 * PAD, 0)
        x_ticks = self._x_ticks()
        tiers, lines = self._layout(x_ticks, rect)
        self.area.adjust(0, 0, 0, -tiers * lines * line - TICK)
        if min(self.area.width(), self.area.height()) > line:
            self._paint_axes(painter, rect)
            self._paint_x_ticks(painter, self._slots(x_ticks, tiers, rect), tiers, lines)
            self._paint_y_ticks(painter, y_ticks, left)
            self.paint_inside(painter)
        painter.restore()

    def _paint_legend(self, painter: QPainter, rect: QRect) -> int:
        """Returns its height."""
        style, left, top = self.style, rect.left(), rect.top()
        for key in self.keys:
            mark = KEY_WIDTH * bool(key.shape)
            width = min(style.width(key.text), rect.width() - mark)
            if left > rect.left() and left + mark + width > rect.right():
                left, top = rect.left(), top + style.line_height
            if key.shape:
                centre = QPointF(left + KEY_WIDTH / 2 - 1, top + style.line_height / 2)
                draw_mark(painter, key.shape, key.colour, [centre])
            ink = None if key.shape else key.colour
            box = QRect(left + mark, top, width, style.line_height)
            self._label(painter, box, key.text, Qt.AlignLeft, ink)
            left += mark + width + 2 * PAD
        return top + style.line_height - rect.top()

    def _x_ticks(self) -> dict[float, str]:
        for most in range(self.area.width() // (3 * self.style.line_height) + 2, 2, -1):
            ticks = self.x.ticks(most)
            widest = max(map(self.style.width, ticks.values()), default=0) + PAD
            if widest * len(ticks) <= self.area.width():
                return ticks
        return self.x.ticks(2)

    def _slots(self, ticks: dict[float, str], tiers: int, rect: QRect) -> list[Slot]:
        """Of very many ticks, only every second or third has a label."""
        width = max(self.area.width(), 1)
        every = max(ceil(1.5 * self.style.line_height * len(ticks) / (tiers * width)), 1)
        room = tiers * every * width // max(len(ticks), 1) - PAD
        middles = {round(self.point(value, self.y.low).x()): text for value, text in ticks.items()}
        return [
            Slot(text, x, max(x - room // 2, rect.left()), min(x + room // 2, rect.right()))
            for x, text in list(middles.items())[::every]
        ]

    def _layout(self, ticks: dict[float, str], rect: QRect) -> tuple[int, int]:
        style = self.style
        for tiers, lines in LAYOUTS:
            fits = all(
                style.width(line) <= slot.width
                for slot in self._slots(ticks, tiers, rect)
                for line in style.wrapped(slot.text, slot.width, lines)
            )
            if fits and 2 * tiers * lines * style.line_height < self.area.height():
                return tiers, lines
        return 2, 1

    def _paint_x_ticks(self, painter: QPainter, slots: list[Slot], tiers: int, lines: int) -> None:
        style, axis, line = self.style, self.area.bottom(), self.style.line_height
        for turn, slot in enumerate(slots):
            top = axis + TICK + turn % tiers * lines * line
            painter.setPen(QPen(style.faint, 1))
            painter.drawLine(slot.middle, axis, slot.middle, top)
            parts = style.wrapped(slot.text, slot.width, lines)
            width = min(max(map(style.width, parts), default=0), slot.width)
            left = min(max(slot.middle - width // 2, slot.left), slot.right - width)
            box = QRect(left, top, width, len(parts) * line)
            style.lines(painter, box, parts)
            if style.width(slot.text) > width:
                self.tips.append((box, tooltip(slot.text)))

    def _paint_axes(self, painter: QPainter, rect: QRect) -> None:
        style, area, line = self.style, self.area, self.style.line_height
        painter.setPen(QPen(style.faint, 1))
        painter.drawLine(area.bottomLeft(), area.topLeft())
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        self._label(
            painter, _around(area, rect, self.style.width(self.x.title), line), self.x.title
        )
        if self.y.title:
            upright = QRect(rect.left(), area.top(), line, rect.bottom() - area.top())
            if style.width(self.y.title) <= area.height():
                upright.setHeight(area.height())
            style.upright_text(painter, upright, self.y.title, Qt.AlignHCenter)
            self.tips.append((upright, tooltip(self.y.title)))

    def _paint_y_ticks(self, painter: QPainter, ticks: dict[float, str], width: int) -> None:
        line = self.style.line_height
        every = ceil(0.8 * line * len(ticks) / self.area.height())
        most_lines = self.area.height() // (line * max(len(ticks), 1))
        for value, text in list(ticks.items())[:: max(every, 1)]:
            foot = self.point(self.x.low, value)
            painter.setPen(QPen(self.style.faint, 1))
            painter.drawLine(foot, foot - QPointF(TICK, 0))
            box = QRect(
                self.area.left() - TICK - 2 - width, round(foot.y()) - line // 2, width, line
            )
            lines = self.style.wrapped(text, width, most_lines)
            self.style.lines(painter, box, lines, align=Qt.AlignRight)
            if self.style.width(text) > width:
                self.tips.append((box, tooltip(text)))

    def _label(
        self,
        painter: QPainter,
        box: QRect,
        text: str,
        align: Qt.AlignmentFlag = Qt.AlignHCenter,
        ink: QColor | None = None,
    ) -> None:
        self.style.text(painter, box, text, ink, align)
        if self.style.width(text) > box.width():
            self.tips.append((box, tooltip(text)))


def _around(area: QRect, rect: QRect, width: int, height: int) -> QRect:
    """The foot of `rect`: under `area` if `width` fits there, else all of it."""
    span = area if width <= area.width() else rect
    return QRect(span.left(), rect.bottom() - height + 1, span.width(), height)


class ChartView(QWidget):
    chart: Chart | None = None

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.setVisible(chart is not None)
        self.update()

    def paintEvent(self, _event: QEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                self.chart.paint(painter, self.rect())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.ToolTip and self.chart:
            QToolTip.showText(event.globalPos(), self.chart.tip_at(event.pos()), self)
            return True
        return super().event(event)
