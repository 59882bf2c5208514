"""A model's colours and signs, and the cells that several of the map's views show."""

from collections.abc import Sequence
from functools import partial
from html import escape
from math import isnan

import numpy as np
from AnyQt.QtCore import QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter

from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ...tables.phrases import decimal
from ..common.style import PAD, Style, mix
from ..common.table import Cell, Column

CHIP = 9
MOST_CHIPS = 6
SIDE_MARKS = "●■"
LEAD = "Lead"


class MapStyle:
    """One model's colours in one theme."""

    def __init__(self, style: Style, summary: Summary) -> None:
        self.style, self.summary = style, summary
        self.class_colours = [style.class_colour(summary.target, n) for n in summary.class_names]

    def pick_tint(self, order: int) -> QColor:
        return mix(self.style.base, self.style.blue, 1 if order == 1 else 0.2 + 0.5 / order)

    def weight_tint(self, weight: float) -> QColor:
        least = 0.11 if self.style.is_dark else 0.04  # faint greys vanish sooner on black
        return mix(self.style.base, self.style.ink, least + 0.12 * min(3 * weight, 1))

    def auc_tint(self, auc: float) -> QColor:
        """The same scale for every model. It is steepest near 1, where most pairs lie."""
        hardness = min(2 * (1 - auc), 1)
        return mix(self.style.base, self.style.orange, 0.04 + 0.96 * hardness**0.6)

    def pair_tint(self, pair: PairView) -> QColor:
        if pair.too_small or isnan(pair.auc.value):
            return self.style.neutral
        return self.auc_tint(pair.auc.value)

    def lead_tint(self, ahead: bool) -> QColor:
        return mix(self.style.base, self.style.blue if ahead else self.style.orange, 0.55)

    def auc_column(self) -> Column | None:
        if self.summary.validation is None:
            return None
        return Column(
            "Separation",
            lambda pair: Cell(badge(pair), fill=self.pair_tint(pair)),
            lambda pair: np.nan_to_num(pair.auc.value, nan=np.inf),
            "How well the two classes are told apart: 0.5 is chance, and 1 is perfect.",
            width=self.style.width("Separation") + PAD,
        )

    def lead_column(self) -> Column | None:
        """Coloured only where the difference is clear."""
        if (rival := self.summary.pair_rival) is None:
            return None

        def value(pair: PairView) -> float:
            return lead.value if (lead := rival.lead(pair)) else 0

        def cell(pair: PairView) -> Cell:
            if rival.is_clear(pair):
                return Cell(rival.cell(pair), fill=self.lead_tint(value(pair) > 0))
            return Cell(rival.cell(pair), self.style.faint)

        return Column(LEAD, cell, value, rival.caption, width=self.style.width("+0.00 * ") + PAD)

    def lead_legend(self) -> list[str]:
        if (rival := self.summary.pair_rival) is None:
            return []
        keys = self.style.swatch(self.lead_tint(True), "ahead")
        keys += self.style.swatch(self.lead_tint(False), "behind")
        clear = (
            f"* clearly {keys}" if any(map(rival.is_clear, self.summary.pairs)) else "none clear"
        )
        return [f"{LEAD} over {escape(rival.name)}: {clear}"]

    def side_colours(self, pair: PairView) -> list[QColor]:
        first, second = (
            self.class_colours[side[0]] if len(side) == 1 else for_group
            for side, for_group in zip(pair.sides, (self.style.blue, self.style.faint), strict=True)
        )
        return [first, self.style.apart_from(first, second)]

    def auc_legend(self) -> list[str]:
        if self.summary.validation is None:
            return []
        steps = {0.5: "0.5 chance", 0.9: "0.9", 1: "1 perfect"}
        ramp = "".join(self.style.swatch(self.auc_tint(s), text) for s, text in steps.items())
        doubted = any(pair.may_be_chance for pair in self.summary.pairs)
        return [f"Separation {ramp}" + " <b>?</b> may be chance" * doubted]

    def title_width(self, pair: PairView, remark: str) -> int:
        beside = self.style.width(remark) + PAD if remark else 0
        return sum(self._side_widths(pair)) + self.style.width(" vs ") + 2 * PAD + beside

    def title_cell(self, pair: PairView, remark: str = "") -> Cell:
        return Cell(pair.title, paint=partial(self._paint_title, pair, remark))

    def _paint_title(self, pair: PairView, remark: str, painter: QPainter, rect: QRect) -> None:
        """A pair's two sides, each behind its classes' colours."""
        style, (first, second) = self.style, self._side_widths(pair)
        if remark:
            style.text(painter, rect.adjusted(0, 0, -PAD, 0), remark, style.faint, Qt.AlignRight)
            rect = rect.adjusted(0, 0, -style.width(remark) - PAD, 0)
        between = style.width(" vs ")
        room = rect.width() - between - 2 * PAD
        first = min(first, max(room // 2, room - second))
        left = rect.left() + PAD
        style.text(
            painter, QRect(left + first, rect.top(), between, rect.height()), "vs", style.faint
        )
        spans = (left, first), (left + first + between, room - first)
        for (start, width), name, colours in zip(spans, pair.names, self._chips(pair), strict=True):
            painter.setRenderHint(QPainter.Antialiasing)
            painter.setPen(Qt.NoPen)
            for index, colour in enumerate(colours):
                painter.setBrush(colour)
                top = rect.top() + (rect.height() - CHIP) / 2
                painter.drawEllipse(QRectF(start + index * (CHIP + 1), top, CHIP, CHIP))
            used = _chips_width(colours)
            label = QRect(start + used, rect.top(), width - used, rect.height())
            style.text(painter, label, name, align=Qt.AlignLeft)

    def _side_widths(self, pair: PairView) -> list[int]:
        sides = zip(pair.names, self._chips(pair), strict=True)
        return [self.style.width(name) + _chips_width(colours) for name, colours in sides]

    def _chips(self, pair: PairView) -> list[list[QColor]]:
        sides = pair.sides[0], () if pair.against_rest else pair.sides[1]
        return [[self.class_colours[index] for index in side[:MOST_CHIPS]] for side in sides]


def _chips_width(colours: Sequence[QColor]) -> int:
    return len(colours) * (CHIP + 1) + 3 * bool(colours)


def badge(pair: PairView) -> str:
    if pair.too_small:
        return "too few"
    return decimal(pair.auc.value) + " ?" * pair.may_be_chance
