"""The map's tints and signs: blue for what a feature gains, orange for how hard a pair is."""

from collections.abc import Sequence

from AnyQt.QtCore import QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter

from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ...explain.sentences import percent
from ..common.style import PAD, Style, mix

CHIP = 9
MOST_CHIPS = 6


class MapStyle:
    """One model's colours in one theme."""

    def __init__(self, style: Style, summary: Summary) -> None:
        self.style, self.summary = style, summary
        self.class_colours = [style.class_colour(summary.target, n) for n in summary.class_names]
        judged = [pair.measures for pair in summary.pairs if not pair.too_small]
        # The tints reach down to guessing, unless all of many pairs are easy and would look alike.
        all_easy = len(judged) > 15 and all(each.balanced.value > 0.9 for each in judged)
        self._hardness_range = 0.1 if all_easy else 0.5
        # Where third classes lower the scores, a bar tells which pairs get mixed up.
        has_bars = any(each.elsewhere for each in judged)
        self._longest_bar = summary.hardest_first[0].measures.mixed_share * has_bars

    def gain_tint(self, share: float) -> QColor:
        return mix(self.style.base, self.style.blue, 0.36 + 0.64 * min(max(share, 0), 1) ** 0.7)

    def weight_tint(self, weight: float) -> QColor:
        least = 0.11 if self.style.is_dark else 0.04  # faint greys vanish sooner on black
        return mix(self.style.base, self.style.ink, least + 0.12 * min(3 * weight, 1))

    def hardness_tint(self, balanced_accuracy: float) -> QColor:
        hardness = min((1 - balanced_accuracy) / self._hardness_range, 1)
        return mix(self.style.base, self.style.orange, 0.04 + 0.96 * hardness**0.6)

    def score_tile(self, painter: QPainter, rect: QRect, pair: PairView, text: str = "") -> QColor:
        """Returns the ink that shows on it."""
        style, measures = self.style, pair.measures
        tint = style.line if pair.too_small else self.hardness_tint(measures.balanced.value)
        style.tile(painter, rect, tint, text)
        if self._longest_bar and measures.mixed_up and not pair.too_small:
            length = (rect.width() - 2) * measures.mixed_share / self._longest_bar
            thickness = max(3, rect.height() // 9)
            bar = QRectF(rect.left() + 1, rect.bottom() - thickness, length, thickness)
            painter.fillRect(bar, style.ink)
        return style.ink_on(tint)

    def side_colours(self, pair: PairView) -> list[QColor]:
        first, second = (
            self.class_colours[side[0]] if len(side) == 1 else for_group
            for side, for_group in zip(pair.sides, (self.style.blue, self.style.faint), strict=True)
        )
        return [first, self.style.apart_from(first, second)]

    def hardness_legend(self) -> list[str]:
        scores = [1 - self._hardness_range * share for share in (0, 0.2, 0.6, 1)]
        ramp = "".join(self.style.swatch(self.hardness_tint(s), percent(s)) for s in scores)
        parts = [f"{ramp} balanced accuracy"]
        if self._longest_bar:
            parts.append("▬ how often mixed up with each other")
        if any(pair.is_guessing for pair in self.summary.pairs):
            parts.append("<b>!</b> may be guessing")
        if any(pair.too_small for pair in self.summary.pairs):
            parts.append(f"{self.style.swatch(self.style.line, '?')} too few rows to judge")
        return parts

    def title_width(self, pair: PairView) -> int:
        return sum(self._side_widths(pair)) + self.style.width(" vs ") + 2 * PAD

    def title(self, painter: QPainter, rect: QRect, pair: PairView) -> None:
        """A pair's two sides, each behind its classes' colours."""
        style, (first, second) = self.style, self._side_widths(pair)
        between = style.width(" vs ")
        room = rect.width() - between - 2 * PAD
        first = min(first, max(room // 2, room - second))
        left = rect.left() + PAD
        style.text(
            painter, QRect(left + first, rect.top(), between, rect.height()), "vs", style.faint
        )
        places = (left, first), (left + first + between, room - first)
        for (start, width), name, colours in zip(
            places, pair.names, self._chips(pair), strict=True
        ):
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.NoPen)
            for place, colour in enumerate(colours):
                painter.setBrush(colour)
                top = rect.top() + (rect.height() - CHIP) / 2
                painter.drawEllipse(QRectF(start + place * (CHIP + 1), top, CHIP, CHIP))
            used = _chips_width(colours)
            label = QRect(start + used, rect.top(), width - used, rect.height())
            style.text(painter, label, name, align=Qt.AlignLeft)

    def _side_widths(self, pair: PairView) -> list[int]:
        sides = zip(pair.names, self._chips(pair), strict=True)
        return [self.style.width(name) + _chips_width(colours) for name, colours in sides]

    def _chips(self, pair: PairView) -> list[list[QColor]]:
        sides = pair.sides[0], () if pair.against_rest else pair.sides[1]
        return [[self.class_colours[place] for place in side[:MOST_CHIPS]] for side in sides]


def _chips_width(colours: Sequence[QColor]) -> int:
    return len(colours) * (CHIP + 1) + 3 * bool(colours)


def flag(pair: PairView) -> str:
    return " ?" if pair.too_small else " !" * pair.is_guessing


def badge(pair: PairView) -> str:
    return "?" if pair.too_small else percent(pair.measures.balanced.value) + flag(pair)
