"""The Features view of two classes: a chart of the picks, and then the others by weight."""

from functools import partial
from html import escape

import numpy as np
from AnyQt.QtCore import QSize, Qt

from ...featuremap import pair_text
from ...featuremap.summary import Summary
from ...tables.phrases import counted, percent
from ..common.style import PAD, Style
from ..common.table import Cell, Column
from ..common.tiles import width_of
from .features_view import FeaturesGrid
from .grid import Narrowing


class RankedGrid(FeaturesGrid):
    """Its rows are features. The only pair is always selected."""

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style, (pair,) = self.summary, self.style, self.summary.pairs
        weight, order, names = summary.weight[0], summary.order[0], summary.feature_names
        apart = summary.apart(pair)
        self._show(
            sorted(
                narrowing.features, key=lambda f: (not order[f], order[f], -weight[f], -apart[f])
            )
        )
        self.rows, self.positions = self.features, {}
        self.value_width = style.room_for_name(style.width("m" * 14))

        def mark(feature: int) -> Cell:
            return self._cell(feature, pair)._replace(paint=None)

        def bar(values: np.ndarray, feature: int) -> Cell:
            colour = style.blue if order[feature] else None
            return self.look.bar_cell(values[feature] / (values.max() or 1), colour, 0.6)

        def share(feature: int) -> Cell:
            return Cell(percent(weight[feature]), style.faint, align=Qt.AlignRight)

        columns = [
            Column("Feature", lambda feature: Cell(names[feature], align=Qt.AlignRight)),
            Column("Pick", mark),
            Column("Weight", share),
        ]
        most = style.room_for_name(room.width() / 3)
        for index, each in enumerate(columns):
            widest = max(map(style.width, [each.title, *map(each.text, self.rows)]))
            columns[index] = each._replace(width=min(widest + 3 * PAD, most))
        bars = {"Share of the model's weight": weight, "Gap between the classes' means": apart}
        # Equal weights, or means that an old model lacks, would draw nothing to compare.
        bars = {title: each for title, each in bars.items() if len(set(each[[*pair.subset]])) > 1}
        for title, values in bars.items():
            width = max(
                (room.width() - width_of(columns[:3])) // len(bars), style.width(title) + 2 * PAD
            )
            heading = Cell(title, align=Qt.AlignLeft)
            columns.append(Column(title, partial(bar, values), width=width, heading=heading))
        self.columns = [each._replace(tip=lambda f: self._tip(f, pair)) for each in columns]
        self.header_height = style.row_height
        hidden = [feature for feature in pair.subset if feature not in self._shown]
        rest = (
            f"{counted(len(hidden), 'more feature')}: {percent(weight[hidden].sum())} of the weight"
        )
        self.legend = [escape(pair.title), *filter(None, [rest * bool(hidden)]), *self._legend()]
        if not style.has_tips:  # on screen, the pair's panel has the scores
            scores = map(escape, pair_text.score(pair).split(", "))  # so that lines can break
            self.legend[1:1] = [*scores, *self.look.doubts() * (not pair.stricter)]

    def item(self, _row: int, _column: int) -> None:
        return None


def features_grid(
    summary: Summary, narrowing: Narrowing, style: Style, room: QSize
) -> FeaturesGrid:
    kind = RankedGrid if len(summary.pairs) == 1 else FeaturesGrid
    return kind(summary, narrowing, style, room)
