"""The List view: each pair's measures, sortable."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...explain.summary import Summary
from ...explain.tables import MEASURES, mean_stability
from ..text import tooltip
from .sheet import Narrowing, RowSheet
from .style import PAD, flag

PAIR, ROWS, SUBSET, BALANCED = 0, 1, 2, 4
TIPS = {
    "Accuracy": "The share of the pair's rows that got the right class.",
    "Balanced accuracy": "The mean of the two classes' recalls: 0.5 is guessing.",
    "Precision": "How often a prediction of a class is right; the mean of the two classes.",
    "Recall": "How many of a class's rows are found; the mean of the two classes.",
    "F1": "Precision and recall in one number; the mean of the two classes.",
    "Stability": "How often the pair's picks came back on resampled rows, on average.",
}


class Column(NamedTuple):
    name: str
    value: Callable[[int], Any]  # of a pair, to sort by
    text: Callable[[int], str]


def _share_column(name: str, value: Callable[[int], float]) -> Column:
    return Column(
        name,
        lambda pair: np.nan_to_num(value(pair), nan=np.inf),
        lambda pair: "?" if np.isnan(value(pair)) else f"{value(pair):.3f}",
    )


def columns_of(summary: Summary) -> list[Column]:
    def rows(pair: int) -> int:
        return sum(summary.problems[pair].rows)

    def subset(pair: int) -> str:
        names = summary.names(summary.problems[pair].subset)
        return f"{len(names)}: {', '.join(names)}"

    def measure(name: str, pair: int) -> float:
        return getattr(summary.measures[pair], name)

    columns = [
        Column("Pair", lambda pair: summary.title(pair).casefold(), summary.title),
        Column("Rows", rows, lambda pair: f"{rows(pair):,}"),
        Column("Subset", lambda pair: len(summary.problems[pair].subset), subset),
        *(_share_column(label, partial(measure, name)) for label, name in MEASURES.items()),
    ]
    if summary.stability is not None:
        columns.append(_share_column("Stability", partial(mean_stability, summary)))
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
        least = style.width("000,000")
        widths = [max(least, style.width(f"{each.name} ▲")) + PAD for each in self.columns]
        widths[PAIR] = self.titles_width(0.32 * room.width())
        subsets = (style.width(self.columns[SUBSET].text(pair)[:200]) + 3 * PAD for pair in pairs)
        spare = room.width() - sum(widths) + widths[SUBSET]
        widths[SUBSET] = max(2 * least, min(spare, max(subsets, default=0)))
        self.column_widths, self.header = widths, QSize(0, style.row_height + PAD)
        self.legend = style.hardness_legend(self.summary)

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(self.pairs[row])

    def column_name(self, column: int) -> str:
        return self.columns[column].name

    def column_tip(self, column: int) -> str:
        name = self.column_name(column)
        return tooltip(name, TIPS.get(name, ""), "Click to sort.")

    def cell_tip(self, row: int, column: int) -> str:
        if column == SUBSET:
            return tooltip(self.row_name(row), self.text(row, column))
        return super().cell_tip(row, column)

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        summary, style, pair = self.summary, self.style, self.pairs[row]
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), style.neutral)
        text = self.text(row, column)
        if column == PAIR:
            style.title(painter, rect, summary, pair)
        elif column == BALANCED:
            style.tile(
                painter, rect, style.pair_tint(summary, pair), text.strip("?") + flag(summary, pair)
            )
        else:
            self._aligned(painter, rect, column, text)

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        arrow = " ▼" if self.narrowing.descending else " ▲"
        painter.fillRect(rect, self.style.neutral)
        name = self.column_name(column) + arrow * (column == self.narrowing.sort_column)
        self._aligned(painter, rect, column, name)

    def _aligned(self, painter: QPainter, rect: QRect, column: int, text: str) -> None:
        if column in (PAIR, SUBSET):
            self.style.listing(painter, rect, text)
        else:
            self.style.text(painter, rect, text)
