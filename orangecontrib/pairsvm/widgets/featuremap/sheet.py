"""What a view shows, laid out for a given room. The screen and saved images both paint from it."""

from typing import NamedTuple

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...explain import sentences
from ...explain.summary import Summary
from ..text import tooltip
from .style import Style


class Narrowing(NamedTuple):
    """What the user chose to see."""

    pairs: list[int]
    features: list[int]
    sort_column: int = -1
    descending: bool = False


class Sheet:
    selects_rows = True  # or single cells
    sortable = False

    row_count: int
    row_height: int
    column_widths: list[int]
    header: QSize  # the row headers' width, and the column headers' height
    legend: str  # HTML

    def __init__(self, summary: Summary, narrowing: Narrowing, style: Style, room: QSize) -> None:
        self.summary, self.style = summary, style
        self.lay_out(narrowing, room)

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        raise NotImplementedError

    def pair_at(self, row: int, column: int) -> int | None:
        raise NotImplementedError

    def place_of(self, pair: int) -> tuple[int, int] | None:
        raise NotImplementedError

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def row_name(self, row: int) -> str:
        raise NotImplementedError

    def column_name(self, column: int) -> str:
        raise NotImplementedError

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        raise NotImplementedError

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        raise NotImplementedError

    def paint_row_header(self, painter: QPainter, rect: QRect, row: int) -> None:
        pass

    def paint_corner(self, painter: QPainter, rect: QRect) -> None:
        pass

    def cell_tip(self, row: int, column: int) -> str:
        pair = self.pair_at(row, column)
        return "" if pair is None else self.pair_tip(pair)

    def row_tip(self, row: int) -> str:
        return tooltip(self.row_name(row))

    def column_tip(self, column: int) -> str:
        return tooltip(self.column_name(column))

    def pair_tip(self, pair: int) -> str:
        summary = self.summary
        picks = sentences.listed(summary.names(summary.problems[pair].picks), most=12)
        return tooltip(
            summary.title(pair),
            sentences.headline(summary, pair),
            sentences.caution(summary, pair),
            picks and f"Picks: {picks}.",
        )


class RowSheet(Sheet):
    """A sheet with a row for each pair."""

    def set_pairs(self, pairs: list[int]) -> None:
        self.pairs, self._row_of = pairs, {pair: row for row, pair in enumerate(pairs)}
        self.row_count, self.row_height = len(pairs), self.style.row_height

    def pair_at(self, row: int, column: int) -> int:
        return self.pairs[row]

    def place_of(self, pair: int) -> tuple[int, int] | None:
        return (self._row_of[pair], 0) if pair in self._row_of else None

    def row_name(self, row: int) -> str:
        return self.summary.title(self.pairs[row])

    def titles_width(self, most: float) -> int:
        widths = (self.style.title_width(self.summary, pair) for pair in self.pairs)
        return min(max(widths, default=0), max(int(most), 160))
