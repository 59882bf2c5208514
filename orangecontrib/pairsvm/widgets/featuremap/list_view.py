"""The List view: each pair's scores, sortable."""

from collections.abc import Callable

import numpy as np
from AnyQt.QtCore import QSize, Qt

from ...featuremap.pair import PairView
from ...featuremap.steadiness import of_picks
from ...tables.phrases import decimal_range, percent
from ..common.style import PAD
from ..common.table import Cell, Column
from ..common.text import tooltip
from ..common.tiles import width_of
from .grid import MapGrid, Narrowing
from .map_style import MapStyle


def columns_of(look: MapStyle) -> list[Column]:
    summary, width = look.summary, look.style.width

    def counts(title: str, about: str, count: Callable[[PairView], int]) -> Column:
        return Column(title, lambda pair: f"{count(pair):,}", count, about, width=width("000,000"))

    def shares(title: str, about: str, of: Callable[[PairView], list[float]]) -> Column:
        return Column(
            title,
            lambda pair: ", ".join(map(percent, of(pair))),
            lambda pair: np.nan_to_num(of(pair)).min(),
            about,
            width=width("100%, " * len(of(summary.pairs[0]))),
        )

    def picks(pair: PairView) -> Cell:
        return Cell(", ".join(summary.names(pair.picks)) or "none", align=Qt.AlignLeft)

    each = "for the first class, then the second."
    columns = [
        Column("Pair", look.title_cell, lambda pair: pair.title.casefold()),
        counts("Rows", "In training.", lambda pair: sum(pair.rows)),
        Column(
            "Picks",
            picks,
            lambda pair: len(pair.picks),
            "In order of picking.",
            lambda pair: tooltip(pair.title, picks(pair).text),
        ),
        *look.picks_columns()[::-1],
        *look.model_columns(),
        Column(
            "95% interval",
            lambda pair: "" if pair.too_small else decimal_range(pair.auc),
            lambda pair: np.nan_to_num(pair.auc.low),
            "The range in which the whole model's true separation probably lies.",
            width=width("0.00-0.00 "),
        ),
        look.lead_column(),
        counts(
            "Mixed up", "Rows of one class that were taken for the other.", lambda p: p.mixed_up
        ),
        shares(
            "Recall",
            f"How many of a class's rows are found: {each}",
            lambda pair: [figure.value for figure in pair.figures.recall],
        ),
        shares(
            "Precision",
            f"How often naming a class is right: {each}",
            lambda pair: [figure.value for figure in pair.figures.precision],
        ),
        counts("Features used", "How many features it predicts from.", lambda p: len(p.subset)),
    ]
    if stability := summary.stability:
        about = "How often the pair's picks came back on other rows, on average."
        columns.append(shares("Stability", about, lambda pair: [of_picks(stability, pair)]))
    untested = () if summary.validation else ("95% interval", "Precision")
    return [column for column in columns if column and column.title not in untested]


class ListGrid(MapGrid):
    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        style = self.style
        titles, rows, picks, *scores = map(self._headed, columns_of(self.look))
        titles = titles._replace(width=self.titles_width(0.32 * room.width()))
        longest = max((style.width(picks.text(pair)[:200]) for pair in self.rows), default=0)
        spare = style.room_for_name(room.width() - width_of([titles, rows, *scores]))
        picks = picks._replace(width=max(style.width("m" * 8), min(spare, longest + 3 * PAD)))
        self.columns = [titles, rows, picks, *scores]
        self.header_height = 2 * style.line_height + PAD
        self.legend += ["Picks alone, Whole model: own test"] * self.look.has_two_tests
        self.legend += self.look.lead_legend()

    def _headed(self, column: Column) -> Column:
        lines, style = column.title.split(" ", 1), self.style
        align = None if column.width else Qt.AlignLeft  # texts get their widths later
        return column._replace(
            about=f"{column.about} Click to sort.".strip(),
            tip=column.tip or self.pair_tip,
            width=max(column.width, *(style.width(f"{line} ▲") for line in lines)) + PAD,
            heading=Cell("\n".join(lines), style.ink, style.neutral, align),
        )
