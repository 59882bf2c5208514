"""The map's colours, text and legend, in light and dark themes.

Gain is blue and difficulty is orange: single hues that differ in lightness, and that
colour-blind readers can tell apart.
"""

from collections.abc import Sequence
from html import escape

import numpy as np
from AnyQt.QtCore import QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetrics, QPainter, QPalette

from ...explain.sentences import percent
from ...explain.summary import Summary

PAD = 5
CHIP = 9
MOST_CHIPS = 6
GAIN, HARD = QColor("#0b5cad"), QColor("#d55e00")
GAIN_ON_DARK, HARD_ON_DARK = QColor("#56b4e9"), QColor("#f0963c")


def mix(start: QColor, end: QColor, share: float) -> QColor:
    channels = zip(start.getRgb()[:3], end.getRgb()[:3], strict=True)
    return QColor(*(round(a + (b - a) * share) for a, b in channels))


class Style:
    def __init__(self, palette: QPalette, font: QFont) -> None:
        self.base, self.ink = palette.color(QPalette.Base), palette.color(QPalette.Text)
        self.highlight = palette.color(QPalette.Active, QPalette.Highlight)
        self.faint, self.line = mix(self.base, self.ink, 0.62), mix(self.base, self.ink, 0.14)
        self.neutral = mix(self.base, self.ink, 0.07)
        dark = self.base.lightness() < 128
        self.blue, self.orange = (GAIN_ON_DARK, HARD_ON_DARK) if dark else (GAIN, HARD)
        self.font, self.bold = QFont(font), QFont(font)
        self.bold.setBold(True)
        self.metrics = QFontMetrics(font)
        self.line_height = self.metrics.lineSpacing()
        self.row_height = self.line_height + 8

    def width(self, text: str) -> int:
        return self.metrics.horizontalAdvance(text) + 1

    def gain_tint(self, share: float) -> QColor:
        return mix(self.base, self.blue, 0.14 + 0.86 * np.clip(share, 0, 1) ** 0.7)

    def hardness_tint(self, summary: Summary, balanced_accuracy: float) -> QColor:
        hardness = np.clip((1 - balanced_accuracy) / _hardness_range(summary), 0, 1)
        return mix(self.base, self.orange, 0.04 + 0.96 * hardness**0.6)

    def pair_tint(self, summary: Summary, pair: int) -> QColor:
        if summary.too_small(pair):
            return self.line
        return self.hardness_tint(summary, summary.measures[pair].balanced_accuracy)

    @staticmethod
    def ink_on(fill: QColor) -> QColor:
        red, green, blue = fill.getRgbF()[:3]
        return QColor("black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.45 else "white")

    def text(
        self,
        painter: QPainter,
        rect: QRect,
        text: str,
        ink: QColor | None = None,
        align: Qt.AlignmentFlag = Qt.AlignHCenter,
        bold: bool = False,
    ) -> None:
        painter.setFont(self.bold if bold else self.font)
        painter.setPen(ink or self.ink)
        # Long names often differ at their ends only.
        shortened = painter.fontMetrics().elidedText(text, Qt.ElideMiddle, rect.width())
        painter.drawText(rect, align | Qt.AlignVCenter | Qt.TextSingleLine, shortened)

    def listing(self, painter: QPainter, rect: QRect, text: str, ink: QColor | None = None) -> None:
        """Text whose start matters most."""
        inner = rect.adjusted(PAD, 0, 0, 0)
        start = self.metrics.elidedText(text, Qt.ElideRight, inner.width() - 1)
        self.text(painter, inner, start, ink, Qt.AlignLeft)

    def upright_text(
        self, painter: QPainter, rect: QRect, text: str, align: Qt.AlignmentFlag = Qt.AlignLeft
    ) -> None:
        painter.save()
        painter.translate(rect.left(), rect.bottom() + 1)
        painter.rotate(-90)
        self.text(painter, QRect(0, 0, rect.height(), rect.width()), text, align=align)
        painter.restore()

    def tile(self, painter: QPainter, rect: QRect, fill: QColor, text: str = "") -> None:
        painter.fillRect(rect.adjusted(1, 1, -1, -1), fill)
        self.text(painter, rect, text, self.ink_on(fill))

    def title_width(self, summary: Summary, pair: int) -> int:
        return sum(self._side_widths(summary, pair)) + self.width(" vs ") + 2 * PAD

    def title(self, painter: QPainter, rect: QRect, summary: Summary, pair: int) -> None:
        """A pair's two sides, each behind its classes' colours."""
        first, second = self._side_widths(summary, pair)
        between = self.width(" vs ")
        room = rect.width() - between - 2 * PAD
        first = min(first, max(room // 2, room - second))
        left = rect.left() + PAD
        versus = QRect(left + first, rect.top(), between, rect.height())
        self.text(painter, versus, "vs", self.faint)
        places = (left, first), (left + first + between, room - first)
        names, chips = summary.side_names(pair), _chips(summary, pair)
        for (start, width), name, colours in zip(places, names, chips, strict=True):
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.NoPen)
            for place, colour in enumerate(colours):
                painter.setBrush(colour)
                top = rect.top() + (rect.height() - CHIP) / 2
                painter.drawEllipse(QRectF(start + place * (CHIP + 1), top, CHIP, CHIP))
            used = _chips_width(colours)
            label = QRect(start + used, rect.top(), width - used, rect.height())
            self.text(painter, label, name, align=Qt.AlignLeft)

    def _side_widths(self, summary: Summary, pair: int) -> list[int]:
        sides = zip(summary.side_names(pair), _chips(summary, pair), strict=True)
        return [self.width(name) + _chips_width(colours) for name, colours in sides]

    def swatch(self, fill: QColor, text: str) -> str:
        colours = f"background-color: {fill.name()}; color: {self.ink_on(fill).name()}"
        return f'<span style="{colours}">&nbsp;{escape(text)}&nbsp;</span>'

    def hardness_legend(self, summary: Summary) -> str:
        shares = 1 - _hardness_range(summary) * np.array([0, 0.2, 0.6, 1])
        ramp = "".join(
            self.swatch(self.hardness_tint(summary, each), percent(each)) for each in shares
        )
        parts = [f"{ramp} balanced accuracy: easy to hard"]
        if any(map(summary.is_guessing, summary.hardest_first)):
            parts.append("<b>!</b> no better than guessing")
        if any(map(summary.too_small, summary.hardest_first)):
            parts.append(f"{self.swatch(self.line, '?')} too few rows to judge")
        return legend(parts)


def _hardness_range(summary: Summary) -> float:
    """The tints reach down to guessing, unless all of many pairs are easy and would look alike."""
    hardest = summary.measures[summary.hardest_first[0]].balanced_accuracy
    return 0.1 if hardest > 0.9 and len(summary.problems) > 15 else 0.5


def legend(parts: Sequence[str]) -> str:
    """Join HTML entries, so that lines break only between them."""
    return " ".join(
        f'<span style="white-space: nowrap">{part}&nbsp;&nbsp;&nbsp;</span>' for part in parts
    )


def flag(summary: Summary, pair: int) -> str:
    return " ?" if summary.too_small(pair) else " !" * summary.is_guessing(pair)


def badge(summary: Summary, pair: int) -> str:
    score = "" if summary.too_small(pair) else percent(summary.measures[pair].balanced_accuracy)
    return (score + flag(summary, pair)).strip()


def class_colour(summary: Summary, place: int) -> QColor:
    model = summary.model
    return QColor(*model.domain.class_var.colors[model.classes[place]].tolist())


def _chips(summary: Summary, pair: int) -> list[list[QColor]]:
    first, second = summary.problems[pair].sides
    sides = first, () if len(first) == 1 < len(second) else second
    return [[class_colour(summary, place) for place in side[:MOST_CHIPS]] for side in sides]


def _chips_width(colours: Sequence[QColor]) -> int:
    return len(colours) * (CHIP + 1) + 3 * bool(colours)
