"""One row's account as a scene: for the screen, Save Image and reports."""

from functools import partial

from AnyQt.QtCore import QPointF, QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QFontMetrics, QPainter
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene
from Orange.data import DiscreteVariable
from scipy.special import expit

from ...explain.rows import row_text
from ...explain.rows.explained import Account, Standing
from ...explain.rows.readings import Reading
from ...explain.rows.row_text import called, chance
from ...explain.sentences import counted
from ..common.painted import Paint, Painted
from ..common.style import PAD, Style, faded
from ..common.text import tooltip
from .ranges import paint_ranges

RIVAL = 0  # the key of an item's data that names the class it stands for
GAP = 14


def scene_of(
    account: Account, title: str, target: DiscreteVariable, look: Style, width: int, most: int
) -> QGraphicsScene:
    """`most` features get a bar each."""
    return _Picture(account, target, look, width, most).draw(title)


class _Picture:
    def __init__(
        self, account: Account, target: DiscreteVariable, look: Style, width: int, most: int
    ) -> None:
        self.account, self.target, self.look, self.width = account, target, look, width
        self.names = account.predicted, account.rival
        self.called = [called(name) for name in self.names]
        own, other = (look.class_colour(target, name) for name in self.names)
        self.colours = own, look.apart_from(own, other)
        most += len(account.factors) == most + 1  # one feature is no sum
        self.shown, self.sums = account.factors[:most], _sums(account, most)
        self.scene, self.top = QGraphicsScene(), 0

        labels = [_label(factor.reading) for factor in self.shown]
        labels += [label for label, _, _ in self.sums]
        names = (QFontMetrics(look.bold).horizontalAdvance(s.name) for s in account.standings)
        self.label_width = min(max(*map(look.width, labels), *names) + 3 * PAD, int(0.36 * width))
        self.has_ranges = any(f.reading.usual or f.reading.shares for f in self.shown)
        self.bar_width = int((width - self.label_width) * (0.5 if self.has_ranges else 1))
        values = [factor.contribution for factor in self.shown] + [v for _, v, _ in self.sums]
        low, high = min(0, *values), max(0, *values)
        room = look.width("+00.0") + PAD
        self.scale = (self.bar_width - 2 * room) / max(high - low, 0.5)
        self.zero = self.label_width + room - low * self.scale

    def draw(self, title: str) -> QGraphicsScene:
        account, look = self.account, self.look
        self._paragraph(title, look.faint)
        self._paragraph(row_text.headline(account), look.ink, bold=True)
        for warning in row_text.warnings(account):
            self._paragraph(warning, look.orange)
        self.top += GAP
        self._line(self._legend)
        self._line(self._headings)
        for factor in self.shown:
            reading, value = factor.reading, factor.contribution
            details = row_text.details(account, reading)
            tip = tooltip(_label(reading), self._effect(value), *details)
            self._line(partial(self._factor, reading, value), tip, 2 * look.line_height + 4)
        for label, value, meaning in self.sums:
            self._line(partial(self._bar, label, value), tooltip(label, meaning))
        self._line(self._total, tooltip("In all", "The sum of the bars, as log odds."))
        self.top += GAP
        self._paragraph(f"Each other class against {self.called[0]}, one to one", look.ink, True)
        for standing in account.standings:
            tip = tooltip(
                standing.name,
                f"One to one, {self.called[0]} gets {chance(standing.head_to_head)}.",
                f"Among all classes, {called(standing.name)} gets {chance(standing.probability)}.",
            )
            item = self._line(partial(self._standing, standing), tip)
            item.setData(RIVAL, standing.name)
            item.setCursor(Qt.PointingHandCursor)
        return self.scene

    def _effect(self, value: float) -> str:
        return f"It adds {abs(value):.2f} to the log odds of {self.called[value < 0]}."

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

    def _cells(self, rect: QRect) -> tuple[QRect, QRect, QRect]:
        """For the label, the bar and the ranges."""
        edges = PAD, self.label_width, self.label_width + self.bar_width, self.width
        first, second, third = (
            QRect(edges[k], rect.top(), edges[k + 1] - edges[k] - PAD, rect.height())
            for k in range(3)
        )
        return first, second, third

    def _legend(self, painter: QPainter, rect: QRect) -> None:
        left, look = self.label_width, self.look
        for name, colour in zip(self.names[::-1], self.colours[::-1], strict=True):
            room = min(look.width(name) + PAD, (self.width - self.label_width) // 2 - 2 * GAP)
            painter.fillRect(QRect(left, rect.center().y() - 4, 10, 10), colour)
            look.text(
                painter,
                QRect(left + GAP, rect.top(), room, rect.height()),
                name,
                None,
                Qt.AlignLeft,
            )
            left += room + 2 * GAP

    def _headings(self, painter: QPainter, rect: QRect) -> None:
        titles = "This row", "Speaks for (log odds)", "Usual values, and this row" * self.has_ranges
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
        place = QRect(round(left), rect.top(), look.width(text), rect.height())
        look.text(painter, place, text)

    def _factor(self, reading: Reading, value: float, painter: QPainter, rect: QRect) -> None:
        ending, look = _label(reading).removeprefix(reading.name), self.look
        room = max(self.label_width - 2 * PAD - look.width(ending), self.label_width // 3)
        self._bar(look.shortened(reading.name, room) + ending, value, painter, rect)
        cell = self._cells(rect)[2].adjusted(0, 2, 0, -2)
        paint_ranges(painter, cell, reading, self.colours, self.look)

    def _total(self, painter: QPainter, rect: QRect) -> None:
        self._rule(painter, rect)
        total = self.account.log_odds
        shares = map("{} for {}".format, map(chance, expit([total, -total])), self.called)
        text = f"In all {_signed(total)}: {', '.join(shares)}"
        self.look.text(painter, rect.adjusted(PAD, 0, 0, 0), text, align=Qt.AlignLeft)

    def _standing(self, standing: Standing, painter: QPainter, rect: QRect) -> None:
        look, chosen = self.look, standing.name == self.account.rival
        if chosen:
            painter.fillRect(rect, faded(look.highlight, 0.2))
        look.text(painter, self._cells(rect)[0], standing.name, None, Qt.AlignLeft, bold=chosen)
        text_width = look.width("under 1%") + 2 * PAD
        place = QRect(self.label_width, rect.top(), text_width, rect.height())
        look.text(painter, place, chance(1 - standing.head_to_head))
        look.text(
            painter,
            place.translated(self.width - self.label_width - text_width, 0),
            chance(standing.head_to_head),
        )
        track = QRectF(rect).adjusted(self.label_width + text_width, 6, -text_width, -6)
        painter.fillRect(track, faded(self.colours[0], 0.45))
        middle = QRectF(track.center().x(), rect.top() + 3, 1, rect.height() - 6)
        track.setWidth((1 - standing.head_to_head) * track.width())
        painter.fillRect(track, look.base)
        colour = look.class_colour(self.target, standing.name)
        painter.fillRect(track, look.apart_from(self.colours[0], colour))
        painter.fillRect(middle, look.faint)


def _sums(account: Account, most: int) -> list[tuple[str, float, str]]:
    """The bars that stand for no single feature: each one's label, value and meaning."""
    rest, sums = account.factors[most:], []
    if count := len(rest) + account.lumped:
        value = sum(factor.contribution for factor in rest) + account.lumped_contribution
        sums.append((counted(count, "other feature"), value, "What they add together."))
    meaning = "How the model leans on typical rows of the two classes, half of each."
    sums.append(("Starting point", account.base, meaning))
    if account.overruling:
        meaning = "This overrules what the two classes' own features say."
        sums.append((account.overruled_by.capitalize(), account.overruling, meaning))
    return sums


def _label(reading: Reading) -> str:
    return f"{reading.name} = {reading.text}"


def _signed(value: float) -> str:
    return f"{value:+.{2 if abs(value) < 9.995 else 1}f}".replace("-", "\N{MINUS SIGN}")
