"""What a view shows, laid out for a given room. The screen and saved images both paint from it."""

from typing import NamedTuple

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...explain.pairs import pair_text
from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ..common.style import Style
from ..common.text import tooltip
from .style import MapStyle

HEADER_LINES = 3


class Narrowing(NamedTuple):
    """What the user chose to see."""

    pairs: list[PairView]
    features: list[int]
    details: bool = False
    sort_column: int = -1
    descending: bool = False


class Sheet:
    selects_rows = True  # or single cells
    sortable = False

    row_count: int
    row_height: int
    column_widths: list[int]
    header: QSize  # the row headers' width, and the column headers' height
    legend: list[str]  # HTML entries, the most needed first

    def __init__(self, summary: Summary, narrowing: Narrowing, style: Style, room: QSize) -> None:
        self.summary, self.style, self.look = summary, style, MapStyle(style, summary)
        self.lay_out(narrowing, room)

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        raise NotImplementedError

    def pair_at(self, row: int, column: int) -> PairView | None:
        raise NotImplementedError

    def place_of(self, pair: PairView) -> tuple[int, int] | None:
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

    def pair_tip(self, pair: PairView) -> str:
        parts = pair_text.mix_ups, pair_text.caution, pair_text.picked
        return tooltip(
            pair.title, pair_text.score(pair), *(part(self.summary, pair) for part in parts)
        )


class RowSheet(Sheet):
    """A sheet with a row for each pair."""

    def set_pairs(self, pairs: list[PairView]) -> None:
        self.pairs, self._row_of = pairs, {pair: row for row, pair in enumerate(pairs)}
        self.row_count, self.row_height = len(pairs), self.style.row_height

    def pair_at(self, row: int, column: int) -> PairView:
        return self.pairs[row]

    def place_of(self, pair: PairView) -> tuple[int, int] | None:
        return (self._row_of[pair], 0) if pair in self._row_of else None

    def row_name(self, row: int) -> str:
        return self.pairs[row].title

    def title_width(self, pair: PairView) -> int:
        return self.look.title_width(pair)

    def titles_width(self, most: float) -> int:
        widest = max(map(self.title_width, self.pairs), default=0)
        return min(widest, 2 * self.style.room_for_name(max(most, 160) / 2))
