"""The List view: each pair's scores, sortable."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...featuremap.pair import PairView
from ...featuremap.steadiness import of_picks
from ...featuremap.summary import Summary
from ...tables.phrases import decimal_range, percent
from ..common.style import PAD
from ..common.text import tooltip
from .sheet import LEAD, WIDEST_LEAD, Narrowing, RowSheet, badge

PAIR, PICKS = 0, 2


class ListColumn(NamedTuple):
    name: str
    tip: str
    value: Callable[[PairView], Any]  # to sort by
    text: Callable[[PairView], str]
    widest: str = "000,000"


def _lines(heading: str) -> list[str]:
    return heading.split(" ", 1)


def _counts(name: str, tip: str, count: Callable[[PairView], int]) -> ListColumn:
    return ListColumn(name, tip, count, lambda pair: f"{count(pair):,}")


def _shares(name: str, tip: str, shares: Callable[[PairView], list[float]]) -> ListColumn:
    return ListColumn(
        name,
        tip,
        lambda pair: np.nan_to_num(shares(pair)).min(),
        lambda pair: ", ".join(map(percent, shares(pair))),
        widest="100%, 100% " if name in ("Recall", "Precision") else "100%",
    )


def columns_of(summary: Summary) -> list[ListColumn]:
    def picks(pair: PairView) -> str:
        return ", ".join(summary.names(pair.picks)) or "none"

    scores = [
        ListColumn(
            "Separation",
            "How well the two classes are told apart: 0.5 is chance, and 1 is perfect.",
            lambda pair: np.nan_to_num(pair.separation.value, nan=np.inf),
            badge,
        ),
        ListColumn(
            "95% interval",
            "The range in which the true separation probably lies.",
            lambda pair: np.nan_to_num(pair.separation.low),
            lambda pair: "" if pair.too_small else decimal_range(pair.separation),
            widest="0.00-0.00 ",
        ),
    ]
    if rival := summary.pair_rival:
        scores.append(
            ListColumn(
                LEAD,
                rival.caption,
                lambda pair: lead.value if (lead := rival.lead(pair)) else 0,
                rival.cell,
                WIDEST_LEAD,
            )
        )
    each = "for the first class, then the second."
    precision = _shares(
        "Precision",
        f"How often naming a class is right: {each}",
        lambda p: [r.value for r in p.figures.precision],
    )
    columns = [
        ListColumn("Pair", "", lambda pair: pair.title.casefold(), lambda pair: pair.title),
        _counts("Rows", "In training.", lambda pair: sum(pair.rows)),
        ListColumn("Picks", "In order of picking.", lambda pair: len(pair.picks), picks),
        *(scores if summary.validation else []),
        _counts(
            "Mixed up", "Rows of one class that were taken for the other.", lambda p: p.mixed_up
        ),
        _shares(
            "Recall",
            f"How many of a class's rows are found: {each}",
            lambda p: [r.value for r in p.figures.recall],
        ),
        *([precision] if summary.validation else []),
        _counts("Features used", "How many features it predicts from.", lambda p: len(p.subset)),
    ]
    if stability := summary.stability:
        tip = "How often the pair's picks came back on other rows, on average."
        columns.append(_shares("Stability", tip, lambda pair: [of_picks(stability, pair)]))
    return columns


class ListSheet(RowSheet):
    sortable = True

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        style, self.narrowing = self.style, narrowing
        self.columns, pairs = columns_of(self.summary), narrowing.pairs
        if 0 <= narrowing.sort_column < len(self.columns):
            value = self.columns[narrowing.sort_column].value
            pairs = sorted(pairs, key=value, reverse=narrowing.descending)
        self.set_pairs(pairs)
        widths = [
            max(style.width(each.widest), *(style.width(f"{line} ▲") for line in _lines(each.name)))
            + PAD
            for each in self.columns
        ]
        widths[PAIR] = self.titles_width(0.32 * room.width())
        picks = (style.width(self.columns[PICKS].text(pair)[:200]) + 3 * PAD for pair in pairs)
        spare = room.width() - sum(widths) + widths[PICKS]
        widths[PICKS] = max(
            style.width("m" * 8), min(style.room_for_name(spare), max(picks, default=0))
        )
        self.column_widths, self.header = widths, QSize(0, 2 * style.line_height + PAD)
        self.legend = self.look.separation_legend() + self.look.lead_legend()

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(self.pairs[row])

    def column_name(self, column: int) -> str:
        return self.columns[column].name

    def column_tip(self, column: int) -> str:
        return tooltip(self.column_name(column), self.columns[column].tip, "Click to sort.")

    def cell_tip(self, row: int, column: int) -> str:
        if column == PICKS:
            return tooltip(self.row_name(row), self.text(row, column))
        return super().cell_tip(row, column)

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        style, pair = self.style, self.pairs[row]
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), style.neutral)
        if column == PAIR:
            self.look.title(painter, rect, pair)
        elif self.columns[column].text is badge:
            style.tile(painter, rect, self.look.pair_tint(pair), badge(pair))
        elif self.columns[column].name == LEAD:
            self.look.lead_cell(painter, rect, pair)
        elif column == PICKS:
            style.listing(painter, rect, self.text(row, column))
        else:
            style.text(painter, rect, self.text(row, column))

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.fillRect(rect, self.style.neutral)
        lines = _lines(self.column_name(column))
        if column == self.narrowing.sort_column:
            lines[-1] += " ▼" if self.narrowing.descending else " ▲"
        if column in (PAIR, PICKS):
            self.style.listing(painter, rect, " ".join(lines))
        else:
            self.style.lines(painter, rect, lines)
