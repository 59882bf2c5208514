"""The Classes view: a triangle of classes by classes, like half a confusion matrix."""

from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter

from .sheet import Narrowing, Sheet
from .style import PAD, badge, class_colour, flag, legend, mix


class ClassesSheet(Sheet):
    """Row r is class r + 1, and column c is class c."""

    selects_rows = False

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style = self.summary, self.style
        self._places = {
            pair: (max(a, b) - 1, min(a, b))
            for pair, problem in enumerate(summary.problems)
            for (a,), (b,) in [problem.sides]
        }
        self._pairs = {place: pair for pair, place in self._places.items()}
        count = self.row_count = len(summary.class_names) - 1
        longest = max(map(style.width, summary.class_names)) + 2 * PAD
        left = min(longest, max(room.width() // 4, 80))
        # Headers need a line of text, so cells never get smaller: the view scrolls.
        smallest = style.line_height + 2
        width = max(smallest, min((room.width() - left) // count, style.width("m" * 22)))
        self.upright = width < min(longest, style.width("m" * 8))
        top = min(longest, max(room.height() // 4, 60)) if self.upright else style.row_height
        self.row_height = max(smallest, min((room.height() - top) // count, 5 * style.line_height))
        self.column_widths, self.header = [width] * count, QSize(left, top)

        self.shows = "colour"
        if width >= min(max(map(self._first_name_width, self._places)), style.width("m" * 8)):
            self.shows = "names"
        elif width >= style.width("000") + PAD:
            self.shows = "counts"
        what = "picked features" if summary.order.any() else "features"
        cells = {"names": [f"Cells: {what}"], "counts": [f"Cells: number of {what}"], "colour": []}
        self.legend = f"{legend(cells[self.shows])} {style.hardness_legend(summary)}"

    def _features(self, pair: int) -> tuple[int, ...]:
        problem = self.summary.problems[pair]
        return problem.picks or problem.subset

    def _first_name_width(self, pair: int) -> int:
        names = self.summary.names(self._features(pair)[:1])
        return self.style.width("".join(names) + " +00 !") + PAD

    def pair_at(self, row: int, column: int) -> int | None:
        return self._pairs.get((row, column))

    def place_of(self, pair: int) -> tuple[int, int] | None:
        return self._places.get(pair)

    def row_name(self, row: int) -> str:
        return self.summary.class_names[row + 1]

    def column_name(self, column: int) -> str:
        return self.summary.class_names[column]

    def text(self, row: int, column: int) -> str:
        pair, summary = self.pair_at(row, column), self.summary
        if pair is None:
            return ""
        sign = flag(summary, pair)
        if self.shows != "names":
            return (str(len(self._features(pair))) * (self.shows == "counts") + sign).strip()
        if self.row_height < 2 * self.style.line_height + PAD:
            return self._names(pair, sign)
        mistakes = f"{summary.measures[pair].mistakes} mixed up"
        score = f"{badge(summary, pair)} · {mistakes}"
        fits = self.style.width(score) < self.column_widths[0] - PAD
        return f"{self._names(pair, '')}\n{score if fits else badge(summary, pair)}"

    def _names(self, pair: int, sign: str) -> str:
        """As many names as fit, and how many more there are."""
        names = self.summary.names(self._features(pair))
        text = sign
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
        tint, lines = style.pair_tint(self.summary, pair), self.text(row, column).split("\n")
        style.tile(painter, rect, tint)
        top = rect.top() + (rect.height() - len(lines) * style.line_height) // 2
        for place, line in enumerate(lines):
            band = QRect(
                rect.left() + 2,
                top + place * style.line_height,
                rect.width() - 4,
                style.line_height,
            )
            style.text(painter, band, line, style.ink_on(tint))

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
            self.style.text(painter, rect.adjusted(PAD, 0, -PAD, 0), self.column_name(column))

    def _fill_header(self, painter: QPainter, rect: QRect, place: int) -> None:
        colour = class_colour(self.summary, place)
        self.style.tile(painter, rect, mix(self.style.base, colour, 0.5))
