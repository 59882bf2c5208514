"""What the map's views share: a model's colours and signs, and a sheet of cells to paint."""

from collections.abc import Callable, Sequence
from html import escape
from math import isnan
from typing import NamedTuple

from AnyQt.QtCore import QRect, QRectF, QSize, Qt
from AnyQt.QtGui import QColor, QPainter

from ...featuremap import pair_text
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ...tables.phrases import decimal
from ..common.style import PAD, Style, mix
from ..common.text import tooltip

CHIP = 9
MOST_CHIPS = 6
SIDE_MARKS = "●■"
HEADER_LINES = 3
LEAD, WIDEST_LEAD = "Lead", "+0.00 * "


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

    def separation_tint(self, separation: float) -> QColor:
        """The same scale for every model. It is steepest near 1, where most pairs lie."""
        hardness = min(2 * (1 - separation), 1)
        return mix(self.style.base, self.style.orange, 0.04 + 0.96 * hardness**0.6)

    def pair_tint(self, pair: PairView) -> QColor:
        if pair.too_small or isnan(pair.separation.value):
            return self.style.neutral
        return self.separation_tint(pair.separation.value)

    def lead_tint(self, ahead: bool) -> QColor:
        return mix(self.style.base, self.style.blue if ahead else self.style.orange, 0.55)

    def lead_cell(self, painter: QPainter, rect: QRect, pair: PairView) -> None:
        """Coloured only where the difference is clear."""
        if (rival := self.summary.pair_rival) and (lead := rival.lead(pair)):
            if rival.is_clear(pair):
                self.style.tile(painter, rect, self.lead_tint(lead.value > 0), rival.cell(pair))
            else:
                self.style.text(painter, rect, rival.cell(pair), self.style.faint)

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

    def separation_legend(self) -> list[str]:
        if self.summary.validation is None:
            return []
        steps = {0.5: "0.5 chance", 0.9: "0.9", 1: "1 perfect"}
        ramp = "".join(
            self.style.swatch(self.separation_tint(s), text) for s, text in steps.items()
        )
        doubted = any(pair.may_be_chance for pair in self.summary.pairs)
        return [f"Separation {ramp}" + " <b>?</b> may be chance" * doubted]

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


def badge(pair: PairView) -> str:
    if pair.too_small:
        return "too few"
    return decimal(pair.separation.value) + " ?" * pair.may_be_chance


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
        parts = pair_text.lead, pair_text.mix_ups, pair_text.caution, pair_text.picked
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

    def titles_width(self, most: float, beside: Callable[[PairView], int] = lambda _: 0) -> int:
        widest = max((self.look.title_width(pair) + beside(pair) for pair in self.pairs), default=0)
        return min(widest, 2 * self.style.room_for_name(max(most, 160) / 2))
