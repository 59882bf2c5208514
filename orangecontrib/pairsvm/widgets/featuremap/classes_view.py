"""The Classes view: a triangle of classes by classes, like half a confusion matrix."""

from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter

from ...explain.pairs.pair import PairView
from ..common.style import PAD, mix
from .sheet import HEADER_LINES, Narrowing, Sheet
from .style import badge, flag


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
        if width >= min(max(map(self._first_name_width, self._places)), style.width("m" * 8)):
            self.shows = "names"
        elif width >= style.width("000") + PAD:
            self.shows = "counts"
        what = "picks" if summary.searched else "features"
        cells = {"names": [f"Cells: {what}"], "counts": [f"Cells: number of {what}"], "colour": []}
        self.legend = cells[self.shows] + self.look.hardness_legend()

    def _header_lines(self, name: str, width: int) -> list[str]:
        return self.style.wrapped(name, width - 2 * PAD, HEADER_LINES)

    def _features(self, pair: PairView) -> tuple[int, ...]:
        return pair.picks if self.summary.searched else pair.subset

    def _first_name_width(self, pair: PairView) -> int:
        names = self.summary.names(self._features(pair)[:1])
        return self.style.width("".join(names) + " +00 !") + PAD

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
        sign = flag(pair)
        if self.shows != "names":
            return (str(len(self._features(pair))) * (self.shows == "counts") + sign).strip()
        if self.row_height < 2 * self.style.line_height + PAD:
            return self._names(pair, sign)
        score = f"{badge(pair)}, {pair.measures.mixed_up:,} mixed up"
        fits = self.style.width(score) < self.column_widths[0] - PAD
        return f"{self._names(pair, '')}\n{score if fits else badge(pair)}"

    def _names(self, pair: PairView, sign: str) -> str:
        """As many names as fit, and how many more there are."""
        names = self.summary.names(self._features(pair))
        text = f"no picks{sign}"
        for shown in range(min(len(names), 12), 0, -1):
            more = f" +{len(names) - shown}" * (shown < len(names))
            text = ", ".join(names[:shown]) + more + sign
            if self.style.width(text) < self.column_widths[0] - PAD:
                break
        return text.replace("\n", " ")

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        pair, style = self.pair_at(row, column), self.style
        if pair is None:
            return
        ink, lines = self.look.score_tile(painter, rect, pair), self.text(row, column).split("\n")
        style.lines(painter, rect.adjusted(2, 0, -2, 0), lines, ink)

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
