"""The Classes view: a triangle of classes by classes, like half a confusion matrix."""

from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter

from ...featuremap.pair import PairView
from ..common.style import PAD, mix
from .sheet import HEADER_LINES, Narrowing, Sheet, badge


class ClassesSheet(Sheet):
    """Row r is class r + 1, and column c is class c."""

    selects_rows = False

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style = self.summary, self.style
        self._places = {
            pair: (max(a, b) - 1, min(a, b))
            for pair in summary.pairs
            for (a,), (b,) in [pair.sides]
        }
        self._pairs = {place: pair for pair, place in self._places.items()}
        count = self.row_count = len(summary.class_names) - 1
        longest = max(map(style.width, summary.class_names)) + 2 * PAD
        left = min(longest, style.room_for_name(max(room.width() // 4, 80)))
        # Headers need a line of text, so cells never get smaller: the view scrolls.
        smallest = style.line_height + 2
        width = max(smallest, min((room.width() - left) // count, style.width("m" * 22)))
        self.upright = width < min(longest, style.width("m" * 8))
        lines = max(len(self._header_lines(name, width)) for name in summary.class_names)
        top = style.row_height + (lines - 1) * style.line_height
        if self.upright:
            top = min(longest, style.room_for_name(max(room.height() // 4, 60)))
        self.row_height = max(smallest, min((room.height() - top) // count, 3 * style.line_height))
        self.column_widths, self.header = [width] * count, QSize(left, top)

        self.shows = "colour"
        if width >= style.width("m" * 7) and self.row_height >= 2 * style.line_height + PAD:
            self.shows = "picks"
        elif width >= style.width("0.00 ?") + 4:
            self.shows = "scores"
        self.legend = self.look.separation_legend()
        self.legend += ["Names are the pair's picks."] * (
            self.shows == "picks" and summary.searched
        )

    def _header_lines(self, name: str, width: int) -> list[str]:
        return self.style.wrapped(name, width - 2 * PAD, HEADER_LINES)

    def pair_at(self, row: int, column: int) -> PairView | None:
        return self._pairs.get((row, column))

    def place_of(self, pair: PairView) -> tuple[int, int] | None:
        return self._places.get(pair)

    def row_name(self, row: int) -> str:
        return self.summary.class_names[row + 1]

    def column_name(self, column: int) -> str:
        return self.summary.class_names[column]

    def text(self, row: int, column: int) -> str:
        pair = self.pair_at(row, column)
        if pair is None:
            return ""
        if self.shows == "colour":
            return "?" * pair.may_be_chance
        if self.shows == "scores":
            return "" if pair.too_small else badge(pair)
        return f"{badge(pair)}\n{self._picks(pair) * self.summary.searched}".strip()

    def _picks(self, pair: PairView) -> str:
        """As many names as fit, and how many more there are."""
        names, text = self.summary.names(pair.picks), "no picks"
        for shown in range(min(len(names), 12), 0, -1):
            text = ", ".join(names[:shown]) + f" +{len(names) - shown}" * (shown < len(names))
            if self.style.width(text) < self.column_widths[0] - PAD:
                break
        return text.replace("\n", " ")

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        if pair := self.pair_at(row, column):
            style, tint, lines = self.style, self.look.pair_tint(pair), self.text(row, column)
            style.tile(painter, rect, tint)
            ink = style.faint if pair.separation.value == 1 else style.ink_on(tint)
            style.lines(painter, rect.adjusted(2, 0, -2, 0), lines.split("\n"), ink)

    def paint_row_header(self, painter: QPainter, rect: QRect, row: int) -> None:
        self._fill_header(painter, rect, row + 1)
        self.style.text(
            painter, rect.adjusted(PAD, 0, -PAD, 0), self.row_name(row), None, Qt.AlignRight
        )

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        self._fill_header(painter, rect, column)
        if self.upright:
            self.style.upright_text(
                painter, rect.adjusted(0, PAD, 0, -PAD), self.column_name(column)
            )
        else:
            lines = self._header_lines(self.column_name(column), rect.width())
            self.style.lines(painter, rect.adjusted(PAD, 0, -PAD, 0), lines)

    def _fill_header(self, painter: QPainter, rect: QRect, place: int) -> None:
        colour = self.look.class_colours[place]
        self.style.tile(painter, rect, mix(self.style.base, colour, 0.4))
