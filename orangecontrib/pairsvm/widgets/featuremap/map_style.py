"""A model's colours and signs, and the cells that several of the map's views show."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from math import isnan

import numpy as np
from AnyQt.QtCore import QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter

from ...core.validation.intervals import Figure
from ...featuremap import model_text
from ...featuremap.pair import CHANCE, PairView
from ...featuremap.summary import Summary
from ...tables.flattery import condition
from ...tables.phrases import decimal
from ..common.style import PAD, Style, coloured, mix
from ..common.table import Cell, Column

CHIP = 9
MOST_CHIPS = 6
WHOLE, PICKS, LEAD, UNTESTED = "Whole model", "Picks alone", "Lead", "untested"
TOO_HIGH = "perhaps too high"


class MapStyle:
    """One model's colours in one theme."""

    def __init__(self, style: Style, summary: Summary) -> None:
        self.style, self.summary = style, summary
        self.class_colours = [style.class_colour(summary.target, n) for n in summary.class_names]
        self.bar_colour = mix(style.base, style.ink, 0.36)
        self.has_two_tests = any(
            pair.is_from_results and not isnan(pair.picks_auc.value) for pair in summary.pairs
        )

    def pick_tint(self, order: int) -> QColor:
        return mix(self.style.base, self.style.blue, 1 if order == 1 else 0.3 + 0.5 / order)

    def bar_cell(self, share: float, colour: QColor | None = None, height: float = 0.3) -> Cell:
        """`share` and `height` are parts of the cell's."""

        def paint(painter: QPainter, rect: QRect) -> None:
            bar = QRectF(0, 0, max(1, share * (rect.width() - PAD)), height * rect.height())
            bar.moveTo(rect.left() + 2, rect.top() + (rect.height() - bar.height()) / 2)
            painter.fillRect(bar, colour or self.bar_colour)

        return Cell(paint=paint)

    def auc_tint(self, auc: float) -> QColor:
        """The same scale for every model. It is steepest near 1, where most pairs lie."""
        hardness = min(2 * (1 - auc), 1)
        return mix(self.style.base, self.style.orange, 0.04 + 0.96 * hardness**0.6)

    def score_cell(self, pair: PairView, auc: Figure, text: str) -> Cell:
        is_known = not (pair.too_small or isnan(auc.value))
        return Cell(text, fill=self.auc_tint(auc.value) if is_known else self.style.neutral)

    def lead_tint(self, ahead: bool) -> QColor:
        return mix(self.style.base, self.style.blue if ahead else self.style.orange, 0.55)

    def _score_column(
        self,
        title: str,
        about: str,
        auc: Callable[[PairView], Figure],
        cell: Callable[[PairView], Cell] | None = None,
    ) -> Column:
        is_own = self.has_two_tests and title in (WHOLE, PICKS)
        return Column(
            title,
            cell or (lambda pair: self.score_cell(pair, auc(pair), badge(pair, auc(pair)))),
            lambda pair: np.nan_to_num(auc(pair).value, nan=np.inf),
            about,
            width=self.style.width(UNTESTED) + 2 * PAD,
            heading=Cell("Own test:\n" * is_own + title.replace(" ", "\n")),
        )

    def model_columns(self) -> list[Column]:
        """The whole model's separation, after that of a stricter test."""
        if (validation := self.summary.validation) is None:
            return []
        title = "In results" if self.summary.evaluation else WHOLE
        about = (
            f"Separation, from all the features that the pair uses, {model_text.test(self.summary)}"
        )
        whole = self._score_column(title, about, lambda pair: pair.auc)
        if not validation.stricter:
            return [whole]
        about = f"The whole model's separation {condition(validation)}."
        return [self._score_column("Stricter test", about, lambda pair: pair.stricter_auc), whole]

    def picks_columns(self) -> list[Column]:
        """The picks' separation, after the whole model's in the same test if no column has it."""

        def cell(pair: PairView) -> Cell:
            if pair.picks_may_flatter or isnan(pair.picks_auc.value):
                return Cell(picks_badge(pair), self.style.faint)
            return self.score_cell(pair, pair.picks_auc, picks_badge(pair))

        about = model_text.of_picks_alone(self.summary)
        whole = self._score_column(WHOLE, about, lambda pair: pair.own_auc)
        alone = self._score_column(PICKS, about, lambda pair: pair.picks_auc, cell)
        return [whole] * self.has_two_tests + [alone] * self.summary.searched

    def lead_column(self) -> Column | None:
        """Coloured only where the difference is clear."""
        if (rival := self.summary.rival) is None:
            return None

        def value(pair: PairView) -> float:
            return lead.value if (lead := rival.lead(pair)) else 0

        def cell(pair: PairView) -> Cell:
            if rival.is_clear(pair):
                return Cell(rival.cell(pair), fill=self.lead_tint(value(pair) > 0))
            return Cell(rival.cell(pair), self.style.faint)

        return Column(LEAD, cell, value, rival.caption, width=self.style.width("+0.00 * ") + PAD)

    def lead_legend(self) -> list[str]:
        if (rival := self.summary.rival) is None:
            return []
        keys = self.style.swatch(self.lead_tint(True), "ahead")
        keys += self.style.swatch(self.lead_tint(False), "behind")
        is_clear = any(map(rival.is_clear, self.summary.pairs))
        clear = f"* clearly {keys}" if is_clear else "none clear"
        return [f"{LEAD} over {escape(rival.name)}: {clear}"]

    def auc_legend(self) -> list[str]:
        if self.summary.validation is None:
            return []
        steps = {0.5: "0.5 chance", 0.9: "0.9", 1: "1 perfect"}
        ramp = "".join(self.style.swatch(self.auc_tint(s), text) for s, text in steps.items())
        pairs = self.summary.pairs
        doubted = any(auc.low <= CHANCE for p in pairs for auc in (p.auc, p.picks_auc))
        scale = f"Separation {ramp}" + " <b>?</b> may be chance" * doubted
        return [*self.doubts(), scale]

    def doubts(self) -> list[str]:
        """In the legend, since a saved image has no headline."""
        summary, validation, found = self.summary, self.summary.validation, []
        if validation and validation.stricter:
            found.append(f"Stricter test: {condition(validation)}")
        if summary.is_flattered:
            found.append(f"{self.model_columns()[-1].title}: {TOO_HIGH}")
        if any(pair.picks and pair.picks_may_flatter for pair in summary.pairs):
            found.append(f"(Picks alone): {TOO_HIGH}")
        return [coloured(escape(text), self.style.orange) for text in found]

    def title_width(self, pair: PairView) -> int:
        return sum(self._side_widths(pair)) + self.style.width(" vs ") + 2 * PAD

    def title_cell(self, pair: PairView) -> Cell:
        return Cell(pair.title, paint=partial(self._paint_title, pair))

    def _paint_title(self, pair: PairView, painter: QPainter, rect: QRect) -> None:
        """A pair's two sides, each behind its classes' colours."""
        style, (first, second) = self.style, self._side_widths(pair)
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


def badge(pair: PairView, auc: Figure | None = None) -> str:
    """By default of the whole model."""
    auc = auc or pair.auc
    if pair.too_small:
        return "too few"
    return (decimal(auc.value) or UNTESTED) + " ?" * bool(auc.low <= CHANCE)


def picks_badge(pair: PairView) -> str:
    text = badge(pair, pair.picks_auc) if pair.picks else f"reads {len(pair.subset):,}"
    return f"({text})" if pair.picks_may_flatter and text[0].isdigit() else text
