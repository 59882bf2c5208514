"""The Classes view: a triangle of classes by classes, like half a confusion matrix."""

from functools import partial

from AnyQt.QtCore import QSize, Qt

from ...featuremap.pair import PairView
from ..common.style import PAD, mix
from ..common.table import Cell, Column
from ..common.text import tooltip
from .grid import HEADER_LINES, MapGrid, Narrowing
from .map_style import badge, picks_badge


class ClassesGrid(MapGrid):
    """Its rows are the classes from the second, and its columns those up to the last but one."""

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style, names = self.summary, self.style, self.summary.class_names
        self._pairs = {(max(a, b), min(a, b)): p for p in summary.pairs for (a,), (b,) in [p.sides]}
        self.positions = {pair: (row - 1, column) for (row, column), pair in self._pairs.items()}
        self.rows, count = range(1, len(names)), len(names) - 1
        longest = max(map(style.width, names)) + 2 * PAD
        left = min(longest, style.room_for_name(max(room.width() // 4, 80)))
        # Headers need a line of text, so cells never get smaller: the view scrolls.
        smallest = style.line_height + 2
        width = max(smallest, min((room.width() - left) // count, style.width("m" * 22)))
        lines = [style.wrapped(name, width - 2 * PAD, HEADER_LINES) for name in names]
        titles = [Cell("\n".join(each)) for each in lines]
        top = style.row_height + (max(map(len, lines)) - 1) * style.line_height
        if width < min(longest, style.width("m" * 8)):
            titles = list(map(self.upright, names))
            top = min(longest, style.room_for_name(max(room.height() // 4, 60)))
        self.header_height = top
        self.row_height = max(smallest, min((room.height() - top) // count, 3 * style.line_height))

        self.shows = "colour"
        if width >= style.width("m" * 9) and self.row_height >= 2 * style.line_height + PAD:
            self.shows = "picks"
            alone = ", and their score alone" * (not summary.evaluation)
            self.legend += [f"Above: the whole model. Below: the picks{alone}."] * summary.searched
        elif width >= style.width("0.00 ?") + 4:
            self.shows = "scores"

        tints = [mix(style.base, colour, 0.4) for colour in self.look.class_colours]
        heads = [Cell(name, style.ink, tints[k], Qt.AlignRight) for k, name in enumerate(names)]
        self.heads = [Column("", heads.__getitem__, tip=lambda k: tooltip(names[k]), width=left)]
        self.columns = [
            Column(
                names[k],
                partial(self._cell, k),
                tip=partial(self._tip, k),
                width=width,
                heading=titles[k]._replace(ink=style.ink, fill=tints[k]),
            )
            for k in range(count)
        ]

    def item(self, row: int, column: int) -> PairView | None:
        return self._pairs.get((row, column))

    def _tip(self, column: int, row: int) -> str:
        return self.pair_tip(pair) if (pair := self.item(row, column)) else ""

    def _cell(self, column: int, row: int) -> Cell:
        if (pair := self.item(row, column)) is None:
            return Cell()
        if self.shows == "colour":
            text = "?" * pair.may_be_chance
        elif self.shows == "scores":
            text = "" if pair.too_small else badge(pair)
        else:
            text = f"{badge(pair)}\n{self._picks(pair) * self.summary.searched}".strip()
        return self.look.score_cell(pair, pair.auc, text)

    def _picks(self, pair: PairView) -> str:
        if not pair.picks:
            return picks_badge(pair)
        # Under a score from Evaluation Results, theirs would be of another test.
        score = f": {picks_badge(pair)}" * (not pair.is_from_results)
        room = self.columns[0].width - PAD - self.style.width(score)
        names = self.style.fitting(self.summary.names(pair.picks), room)
        return (names + score).removeprefix(": ")
