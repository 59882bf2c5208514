"""One row's verdict, bars and usual values, as a scene."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import isnan

from AnyQt.QtCore import QPointF, QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QFontMetrics, QPainter, QPen
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene
from Orange.data import DiscreteVariable

from ...explanation import row_text
from ...explanation.account import Account, Standing
from ...explanation.factors import Factor
from ...explanation.readings import Reading
from ...explanation.verdict import chance
from ...tables.phrases import counted, in_quotes, percent
from ..common.images import Paint, Painted
from ..common.style import PAD, Style, faded
from ..common.text import tooltip

LEAST_WIDTH = 4  # a range of one value must still show
RIVAL = 0  # the key of an item's data that names the class it stands for
GAP = 14


def paint_ranges(
    painter: QPainter, cell: QRect, reading: Reading, colours: Sequence[QColor], look: Style
) -> None:
    texts = [usual.text for usual in reading.usual]
    texts += [f"same in {percent(share)}" for share in reading.shares]
    # A shortened number would be a wrong one, so the text gets all the room that it needs.
    room = max(map(look.width, [*texts, "00.0 to 00.00"]))
    height, width = cell.height() // 2, max(cell.width() - room - 3 * PAD, 0)
    tracks = []
    for lane, text in enumerate(texts):
        top = cell.top() + lane * height
        box = QRect(cell.right() - room, top, room, height)
        look.text(painter, box, text, look.faint, Qt.AlignLeft)
        tracks.append(QRectF(cell.left() + PAD, top + 0.2 * height, width, 0.6 * height))

    if reading.usual:
        _paint_numbers(painter, tracks, reading, colours, look)
    for track, colour, share in zip(tracks, colours, reading.shares, strict=False):
        painter.fillRect(track, look.neutral)
        painter.fillRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), colour)


def _paint_numbers(
    painter: QPainter,
    tracks: Sequence[QRectF],
    reading: Reading,
    colours: Sequence[QColor],
    look: Style,
) -> None:
    ends = [end for usual in reading.usual for end in usual.quantiles]
    has_value = not (reading.ignored or isnan(reading.value))
    ends += [reading.value] * has_value
    low, span = min(ends), max(ends) - min(ends) or 1

    def x(value: float) -> float:
        return tracks[0].left() + (value - low) / span * tracks[0].width()

    for track, colour, usual in zip(tracks, colours, reading.usual, strict=True):
        for outer, fill in enumerate((faded(colour, 0.4), colour)):
            left, right = x(usual.quantiles[outer]), x(usual.quantiles[-1 - outer])
            width = max(right - left, LEAST_WIDTH)
            box = QRectF((left + right - width) / 2, track.top(), width, track.height())
            painter.fillRect(box, fill)
    if has_value:
        at = x(reading.value)
        painter.setPen(QPen(look.ink, 1.6))
        painter.drawLine(QPointF(at, tracks[0].top() - 2), QPointF(at, tracks[1].bottom() + 2))


class RowPicture:
    """`most` features get a bar each."""

    def __init__(
        self, account: Account, target: DiscreteVariable, look: Style, width: int, most: int
    ) -> None:
        self.account, self.target, self.look, self.width = account, target, look, width
        self.names = account.predicted, account.rival
        own, other = (look.class_colour(target, name) for name in self.names)
        self.colours = own, look.apart_from(own, other)
        most += len(account.factors) + account.lumped == most + 1  # one feature is no sum
        self.shown, self.sums = account.factors[:most], _sums(account, most)
        self.scene, self.top = QGraphicsScene(), 0

        readings = [account.readings[factor.feature] for factor in self.shown]
        labels = [line for factor in self.shown for line in self._labels(factor)]
        labels += [label for label, _, _ in self.sums]
        names = (QFontMetrics(look.bold).horizontalAdvance(s.name) for s in account.standings)
        self.label_width = min(max(*map(look.width, labels), *names) + 3 * PAD, int(0.36 * width))
        self.has_ranges = any(reading.usual or reading.shares for reading in readings)
        self.bar_width = int((width - self.label_width) * (0.5 if self.has_ranges else 1))
        values = [factor.contribution for factor in self.shown] + [v for _, v, _ in self.sums]
        low, high = min(0, *values), max(0, *values)
        room = look.width("+00.0") + PAD
        self.scale = (self.bar_width - 2 * room) / max(high - low, 0.5)
        self.zero = self.label_width + room - low * self.scale

    def draw(self, title: str) -> QGraphicsScene:
        account, look = self.account, self.look
        self._paragraph(title, look.faint)
        doubted = account.blank or account.doubt
        self._paragraph(row_text.headline(account), look.orange if doubted else look.ink, True)
        for sentence in account.grounds:
            self._paragraph(sentence, look.ink)
        for warning in row_text.warnings(account):
            self._paragraph(warning, look.orange)
        self._paragraph(row_text.reason(account), look.ink)
        for note in row_text.notes(account):
            self._paragraph(note, look.faint)
        self.top += GAP
        self._draw_bars()
        self.top += GAP
        self._draw_classes()
        return self.scene

    def _draw_bars(self) -> None:
        self._line(self._legend)
        self._line(self._headings)
        for factor in self.shown:
            details = row_text.details(self.account, self.account.readings[factor.feature])
            tip = tooltip(*self._labels(factor), self._effect(factor.contribution), *details)
            self._line(partial(self._factor, factor), tip, 2 * self.look.line_height + 4)
        for label, value, meaning in self.sums:
            self._line(partial(self._bar, label, value), tooltip(label, meaning))
        self._line(self._total, tooltip("In all", "The log odds of the two chances below."))

    def _draw_classes(self) -> None:
        proviso = ", if the row can be trusted" * bool(self.account.doubt)
        self._paragraph(f"Chance of each class{proviso}", self.look.faint)
        for standing in self.account.standings:
            item = self._line(partial(self._standing, standing), tooltip(standing.name))
            if standing.name != self.account.predicted:
                item.setData(RIVAL, standing.name)
                item.setCursor(Qt.PointingHandCursor)

    def _labels(self, factor: Factor) -> tuple[str, str]:
        """Two lines, of which the second may be empty."""
        reading = self.account.readings[factor.feature]
        value = f"{reading.name.removeprefix('the value ')} = {reading.text}"
        return (factor.band, value) if factor.band else (value, reading.stand_in)

    def _effect(self, value: float) -> str:
        return f"It adds {abs(value):.2f} to the log odds of {in_quotes(self.names[value < 0])}."

    def _paragraph(self, text: str, ink: QColor, bold: bool = False) -> None:
        item = self.scene.addText(text, self.look.bold if bold else self.look.font)
        item.setDefaultTextColor(ink)
        item.setTextWidth(self.width)
        item.setY(self.top)
        self.top += round(item.boundingRect().height()) - 3

    def _line(self, paint: Paint, tip: str = "", height: int = 0) -> QGraphicsItem:
        rect = QRect(0, self.top, self.width, height or self.look.row_height)
        item = Painted(rect, paint)
        item.setToolTip(tip)
        self.scene.addItem(item)
        self.top += rect.height()
        return item

    def _cells(self, rect: QRect) -> list[QRect]:
        """For the label, the bar and the ranges."""
        edges = PAD, self.label_width, self.label_width + self.bar_width, self.width
        return [QRect(a, rect.top(), b - a - PAD, rect.height()) for a, b in pairwise(edges)]

    def _legend(self, painter: QPainter, rect: QRect) -> None:
        left, look = self.label_width, self.look
        for name, colour in zip(self.names[::-1], self.colours[::-1], strict=True):
            room = min(look.width(name) + PAD, (self.width - self.label_width) // 2 - 2 * GAP)
            painter.fillRect(QRect(left, rect.center().y() - 4, 10, 10), colour)
            box = QRect(left + GAP, rect.top(), room, rect.height())
            look.text(painter, box, name, align=Qt.AlignLeft)
            left += room + 2 * GAP

    def _headings(self, painter: QPainter, rect: QRect) -> None:
        titles = "This row", "Speaks for (log odds)", "Usual values" * self.has_ranges
        for cell, title in zip(self._cells(rect), titles, strict=True):
            self.look.listing(painter, cell.translated(-PAD, 0), title, self.look.faint)

    def _rule(self, painter: QPainter, rect: QRect) -> None:
        painter.fillRect(QRect(0, rect.top(), self.width, 1), self.look.line)

    def _bar(self, label: str, value: float, painter: QPainter, rect: QRect) -> None:
        look, end = self.look, self.zero + value * self.scale
        self._rule(painter, rect)
        look.text(painter, self._cells(rect)[0], label, align=Qt.AlignLeft)
        middle, half = rect.top() + rect.height() / 2, 0.42 * look.line_height
        bar = QRectF(QPointF(self.zero, middle - half), QPointF(end, middle + half))
        painter.fillRect(bar.normalized(), self.colours[value < 0])
        painter.fillRect(QRectF(self.zero - 0.5, rect.top(), 1, rect.height()), look.faint)
        text = _signed(value)
        left = end - look.width(text) - 3 if value < 0 else end + 3
        box = QRect(round(left), rect.top(), look.width(text), rect.height())
        look.text(painter, box, text)

    def _factor(self, factor: Factor, painter: QPainter, rect: QRect) -> None:
        look, (first, second) = self.look, self._labels(factor)
        self._bar("", factor.contribution, painter, rect)
        cell, _, ranges = self._cells(rect)
        name, equals, value = first.rpartition(" = ")
        room = max(cell.width() - look.width(equals + value), self.label_width // 3)
        cell.setHeight(cell.height() // (2 if second else 1))
        look.text(painter, cell, look.shortened(name, room) + equals + value, align=Qt.AlignLeft)
        look.text(painter, cell.translated(0, cell.height() - 2), second, look.faint, Qt.AlignLeft)
        reading = self.account.readings[factor.feature]
        paint_ranges(painter, ranges.adjusted(0, 2, 0, -2), reading, self.colours, look)

    def _total(self, painter: QPainter, rect: QRect) -> None:
        self._rule(painter, rect)
        total = self.account.log_odds
        text = f"In all {_signed(total)}, for {in_quotes(self.names[total < 0])}"
        self.look.text(painter, rect.adjusted(PAD, 0, 0, 0), text, align=Qt.AlignLeft)

    def _standing(self, standing: Standing, painter: QPainter, rect: QRect) -> None:
        look, name = self.look, standing.name
        if name == self.account.rival:
            painter.fillRect(rect, faded(look.highlight, 0.2))
        look.text(painter, self._cells(rect)[0], name, None, Qt.AlignLeft, standing.plausible)
        box = QRect(self.label_width, rect.top(), look.width("under 1%") + PAD, rect.height())
        look.text(painter, box, chance(standing.chance), align=Qt.AlignRight)
        track = QRectF(rect).adjusted(box.right() + 2 * PAD, 6, -PAD, -6)
        painter.fillRect(track, look.neutral)
        track.setWidth(standing.chance * track.width())
        colours = dict(zip(self.names, self.colours, strict=True))
        painter.fillRect(track, colours.get(name, faded(look.faint, 0.6)))


def _sums(account: Account, most: int) -> list[tuple[str, float, str]]:
    """The bars that stand for no single feature: each one's label, value and meaning."""
    shown, rest, sums = account.factors[:most], account.factors[most:], []
    if count := sum(factor.size for factor in rest) + account.lumped:
        value = account.from_features - sum(factor.contribution for factor in shown)
        label = "The rest" if any(f.band for f in rest) else counted(count, "other feature")
        sums.append((label if shown else "All values together", value, "What they add together."))
    meaning = "How the model leans on typical rows of the two classes, half of each."
    sums.append(("Starting point", account.base, meaning))
    if _signed(account.adjustment) != _signed(0):
        meaning = "What this adds to the two classes' own comparison."
        sums.append((account.adjusted_by.capitalize(), account.adjustment, meaning))
    return sums


def _signed(value: float) -> str:
    return f"{value:+z.{2 if abs(value) < 9.995 else 1}f}".replace("-", "\N{MINUS SIGN}")
