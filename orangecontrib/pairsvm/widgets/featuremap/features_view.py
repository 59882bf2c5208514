"""The Features view: pairs by features, with the order of picking."""

import numpy as np
from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter

from ...explain import sentences
from ..text import tooltip
from .sheet import Narrowing, RowSheet
from .style import PAD, badge, legend

KEPT, FIXED = "•", "■"
OTHERS = "Other picks"


class FeaturesSheet(RowSheet):
    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style = self.summary, self.style
        self.set_pairs(narrowing.pairs)
        self.features = narrowing.features
        self.top_gain = max(summary.gain.max(), 1e-9)
        self.picked_by = (summary.order[self.pairs] > 0).sum(axis=0)
        self.used_by = summary.used[self.pairs].sum(axis=0)

        self.badge_width = style.width("100% !") + PAD
        left = max(self.titles_width(0.42 * room.width()), style.width("Pairs that pick it") + PAD)
        left += self.badge_width + PAD
        narrowest = style.width("00 · 100%" if summary.stability is not None else "0000") + PAD
        names = [style.width(name) + 2 * PAD for name in summary.names(self.features)]
        across = [max(narrowest, width) for width in names]
        self.upright = sum(across) > max(room.width() - left, 1.25 * narrowest * len(names))
        if self.upright:
            self.column_widths = [narrowest] * len(names)
            name_height = min(max(names), max(room.height() // 3, 90))
        else:
            even = min((room.width() - left) // max(len(names), 1), 2 * narrowest)
            widened = [max(even, width) for width in across]
            self.column_widths = widened if sum(widened) <= room.width() - left else across
            name_height = style.row_height
        self.header = QSize(left, name_height + 2 * style.line_height + PAD)
        self.legend = self._legend()
        # A last column names the picks that have none, so that no row looks empty.
        if any(map(self._hidden_picks, self.pairs)):
            spare = room.width() - left - sum(self.column_widths)
            self.column_widths.append(int(np.clip(spare, 2.2 * narrowest, 10 * narrowest)))

    def _hidden_picks(self, pair: int) -> str:
        picks, names = self.summary.problems[pair].picks, self.summary.feature_names
        hidden = [(place, f) for place, f in enumerate(picks, 1) if f not in self.features]
        return ", ".join(f"{place}: {names[feature]}" for place, feature in hidden)

    def _legend(self) -> str:
        summary, style = self.summary, self.style
        ramp = "".join(
            style.swatch(style.gain_tint(g), n) for g, n in ((1, "1"), (0.3, "2"), (0, "3"))
        )
        parts = [f"{ramp} order of picking; stronger colour, more gain"] * bool(summary.order.any())
        if summary.options.fixed:
            parts.append(f"{style.swatch(style.neutral, FIXED)} always kept")
        parts.append(f"{style.swatch(style.neutral, KEPT)} kept, not picked")
        if summary.stability is not None:
            parts.append("% in a cell: how often it was picked on resampled rows")
        return f"{legend(parts)} {style.hardness_legend(summary)}"

    def text(self, row: int, column: int) -> str:
        if column == len(self.features):
            return self._hidden_picks(self.pairs[row])
        summary, pair, feature = self.summary, self.pairs[row], self.features[column]
        if feature in summary.options.fixed:
            return FIXED
        place = summary.order[pair, feature]
        mark = str(place) if place else KEPT * bool(summary.used[pair, feature])
        if summary.stability is None or not (mark or summary.stability[pair, feature]):
            return mark
        often = sentences.percent(summary.stability[pair, feature])
        return f"{mark} · {often}" if place else f"{mark} {often}".strip()

    def column_name(self, column: int) -> str:
        return [*self.summary.names(self.features), OTHERS][column]

    def cell_tip(self, row: int, column: int) -> str:
        if column == len(self.features):
            return tooltip(OTHERS, self.row_name(row), self.text(row, column))
        role = sentences.role(self.summary, self.pairs[row], self.features[column])
        return tooltip(self.column_name(column), self.row_name(row), role)

    def row_tip(self, row: int) -> str:
        return self.pair_tip(self.pairs[row])

    def column_tip(self, column: int) -> str:
        if column == len(self.features):
            return tooltip(OTHERS, "Show more features to give them columns.")
        feature, pairs = self.features[column], sentences.counted(len(self.pairs), "pair")
        use = f"Picked by {self.picked_by[feature]} and used by {self.used_by[feature]} of {pairs}."
        return tooltip(self.column_name(column), use)

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        summary, style = self.summary, self.style
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), style.neutral)
        if column == len(self.features):
            style.listing(painter, rect, self.text(row, column), style.faint)
            return
        pair, feature, text = self.pairs[row], self.features[column], self.text(row, column)
        if summary.order[pair, feature]:
            tint = style.gain_tint(summary.gain[pair, feature] / self.top_gain)
            style.tile(painter, rect, tint, text)
            return
        if summary.used[pair, feature]:
            style.tile(painter, rect, style.neutral)
        style.text(painter, rect, text, style.faint)

    def paint_row_header(self, painter: QPainter, rect: QRect, row: int) -> None:
        summary, style, pair = self.summary, self.style, self.pairs[row]
        title = rect.adjusted(0, 0, -self.badge_width - PAD, 0)
        style.title(painter, title, summary, pair)
        score = rect.adjusted(title.width(), 0, -PAD, 0)
        style.tile(painter, score, style.pair_tint(summary, pair), badge(summary, pair))

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        name, picked, used = self._bands(rect)
        if column == len(self.features):
            self.style.listing(painter, used, OTHERS, self.style.faint)
            return
        if self.upright:
            self.style.upright_text(painter, name.adjusted(0, 0, 0, -PAD), self.column_name(column))
        else:
            self.style.text(painter, name, self.column_name(column))
        for band, counts in ((picked, self.picked_by), (used, self.used_by)):
            self.style.text(painter, band, str(counts[self.features[column]]), self.style.faint)

    def paint_corner(self, painter: QPainter, rect: QRect) -> None:
        _, picked, used = self._bands(rect.adjusted(0, 0, -PAD, 0))
        for band, label in ((picked, "Pairs that pick it"), (used, "Pairs that use it")):
            self.style.text(painter, band, label, self.style.faint, Qt.AlignRight)

    def _bands(self, rect: QRect) -> tuple[QRect, QRect, QRect]:
        line = self.style.line_height
        name = rect.adjusted(0, 0, 0, -2 * line - PAD)
        picked = QRect(rect.left(), name.bottom() + 1, rect.width(), line)
        return name, picked, picked.translated(0, line)
