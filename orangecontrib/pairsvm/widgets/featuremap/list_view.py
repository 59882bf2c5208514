"""The List view: each pair's scores, sortable."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...explain.pairs.measures import Measures, Share
from ...explain.pairs.pair import PairView
from ...explain.pairs.stability import mean_stability
from ...explain.pairs.summary import Summary
from ...explain.pairs.tables import trial_score
from ...explain.sentences import interval, percent
from ..common.style import PAD
from ..common.text import tooltip
from .sheet import Narrowing, RowSheet
from .style import badge

PAIR, PICKS, BALANCED = 0, 2, 3
OWN = "balanced accuracy in the model's own cross-validation, between the two classes."


class Column(NamedTuple):
    name: str
    tip: str
    value: Callable[[PairView], Any]  # to sort by
    text: Callable[[PairView], str]
    widest: str = "000,000"


def _lines(heading: str) -> list[str]:
    return heading.split(" ", 1)


def _share_column(name: str, tip: str, value: Callable[[PairView], float]) -> Column:
    def text(pair: PairView) -> str:
        return "" if np.isnan(value(pair)) else percent(value(pair))

    return Column(name, tip, lambda pair: np.nan_to_num(value(pair), nan=np.inf), text)


def _sides_column(name: str, tip: str, share: Callable[[Measures, int], Share]) -> Column:
    def values(pair: PairView) -> list[float]:
        return [share(pair.measures, side).value for side in (0, 1)]

    return Column(
        name,
        f"{tip}: for the first class, then the second.",
        lambda pair: np.nan_to_num(values(pair)).min(),
        lambda pair: ", ".join(map(percent, values(pair))),
        widest="100%, 100% ",
    )


def columns_of(summary: Summary) -> list[Column]:
    def picks(pair: PairView) -> str:
        return ", ".join(summary.names(pair.picks)) or "none"

    def subset_size(pair: PairView) -> int:
        return len(pair.subset)

    balanced = _share_column(
        "Balanced accuracy",
        "The mean of the two classes' recalls.",
        lambda pair: pair.measures.balanced.value,
    )
    trials = [
        _share_column("Picks alone", f"The picks' {OWN}", lambda p: trial_score(p.picks_alone)),
        _share_column("Whole subset", f"The subset's {OWN}", lambda p: trial_score(p.whole)),
    ]
    columns = [
        Column("Pair", "", lambda pair: pair.title.casefold(), lambda pair: pair.title),
        Column("Rows", "", lambda pair: sum(pair.rows), lambda pair: f"{sum(pair.rows):,}"),
        Column("Picks", "In order of picking.", lambda pair: len(pair.picks), picks),
        balanced._replace(text=badge),
        Column(
            "95% interval",
            "The range in which the true balanced accuracy probably lies.",
            lambda pair: np.nan_to_num(pair.measures.balanced.low),
            lambda pair: "" if pair.too_small else interval(pair.measures.balanced),
        ),
        _sides_column("Recall", "How many of a class's rows are found", Measures.recall),
        _sides_column("Precision", "How often naming a class is right", Measures.precision),
        *(trials if summary.searched else []),
        Column(
            "Features used",
            "How many features it predicts from.",
            subset_size,
            lambda p: f"{subset_size(p):,}",
        ),
    ]
    if summary.stability is not None:
        tip = "How often the pair's picks came back on resampled rows, on average."
        columns.append(_share_column("Stability", tip, partial(mean_stability, summary.stability)))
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
        self.legend = self.look.hardness_legend()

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
        elif column == BALANCED:
            self.look.score_tile(painter, rect, pair, self.text(row, column))
        else:
            self._aligned(painter, rect, column, self.text(row, column))

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.fillRect(rect, self.style.neutral)
        lines, height = _lines(self.column_name(column)), self.style.line_height
        if column == self.narrowing.sort_column:
            lines[-1] += " ▼" if self.narrowing.descending else " ▲"
        top = rect.top() + (rect.height() - len(lines) * height) // 2
        for place, line in enumerate(lines):
            band = QRect(rect.left(), top + place * height, rect.width(), height)
            self._aligned(painter, band, column, line)

    def _aligned(self, painter: QPainter, rect: QRect, column: int, text: str) -> None:
        if column in (PAIR, PICKS):
            self.style.listing(painter, rect, text)
        else:
            self.style.text(painter, rect, text)
