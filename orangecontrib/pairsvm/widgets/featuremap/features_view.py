"""The Features view: pairs by features, with the order of picking and which way they differ."""

import numpy as np
from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter

from ...explain.pairs import pair_text
from ...explain.pairs.direction import Categories, Numbers
from ...explain.pairs.pair import PairView
from ...explain.pairs.stability import RESAMPLES, times
from ...explain.sentences import counted, ordinal
from ..common.style import PAD
from ..common.text import tooltip
from .sheet import HEADER_LINES, Narrowing, RowSheet
from .style import badge

HIGHER, LOWER, STANDS_IN, FIXED = "▲", "▼", "≈", "■"
OTHERS, NO_PICKS = "Other picks", "no picks"


def _widened(least: list[int], names: list[int], room: int, ample: int) -> list[int]:
    """Column widths that hold the names, if there is room; else names stand upright."""
    across = list(map(max, least, names))
    for narrowest in (min(room // max(len(names), 1), ample), 0):
        if sum(widths := [max(narrowest, width) for width in across]) <= room:
            return widths
    return across if sum(across) <= 1.25 * sum(least) else least


class FeaturesSheet(RowSheet):
    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style = self.summary, self.style
        self.set_pairs(narrowing.pairs)
        self.features, self._shown = narrowing.features, set(narrowing.features)
        self.top_gain = max(summary.gain.max(), 1e-9)
        cells = np.ix_([pair.index for pair in self.pairs], self.features)
        self.picked_by = (summary.order[cells] > 0).sum(axis=0)
        self.used_by = summary.used[cells].sum(axis=0)

        self.badge_width = style.width("100% !") + PAD
        left = self.titles_width(0.42 * room.width())
        left = max(left, style.width("Pairs that pick it") + PAD) + self.badge_width + PAD
        letters = 9 if np.count_nonzero(self.picked_by) < 7 else 4
        self.value_width = style.room_for_name(letters * style.width("m"))
        least = [self._least_width(column) for column in range(len(self.features))]
        names = [style.width(name) + 2 * PAD for name in summary.names(self.features)]
        em, hides_picks = style.width("m"), any(map(self._other_picks, self.pairs))
        across = room.width() - left - 7 * em * hides_picks
        self.column_widths = _widened(least, names, across, 7 * em)
        self._name_lines = list(map(self._lines, summary.names(self.features), self.column_widths))
        upright = [n for n, lines in zip(names, self._name_lines, strict=True) if not lines]
        blank = room.height() - (len(self.pairs) + 2) * style.row_height
        most = style.room_for_name(min(max(blank, room.height() // 3, 90), 12 * em))
        level = max(map(len, self._name_lines), default=1) * style.line_height + 2 * PAD
        name_height = max(level, min(max(upright, default=0), most))
        self.header = QSize(left, name_height + 2 * style.line_height + PAD)
        self.legend = (
            self._legend(bool(summary.stands_in[cells].any())) + self.look.hardness_legend()
        )
        # A last column says why a row looks empty.
        if hides_picks:
            longest = max((self._other_picks(pair) for pair in self.pairs), key=len)
            spare = style.room_for_name(room.width() - left - sum(self.column_widths))
            spare = min(spare, style.width(longest) + 3 * PAD)
            self.column_widths = [*self.column_widths, int(np.clip(spare, 7 * em, 30 * em))]

    def _lines(self, name: str, width: int) -> list[str]:
        """A column's name, if it fits across; nothing if it must stand upright."""
        lines = self.style.wrapped(name, width - 2 * PAD, HEADER_LINES)
        return lines if all(self.style.width(line) <= width - 2 * PAD for line in lines) else []

    def _least_width(self, column: int) -> int:
        style, variable = self.style, self.summary.model.features[self.features[column]]
        often = "" if self.summary.stability is None else f" {RESAMPLES}/{RESAMPLES}"
        if not self.picked_by[column]:
            return (
                style.width(max(f"{STANDS_IN}{often}", f"{self.used_by[column]}0", key=len)) + PAD
            )
        way = style.width(HIGHER)
        if variable.is_discrete:
            way = min(max(map(style.width, variable.values), default=0), self.value_width)
            way += style.width("''")
        return style.width(f"2nd {often}") + way + 2 * PAD

    def title_width(self, pair: PairView) -> int:
        return super().title_width(pair) + self._remark_width(pair)

    def _remark_width(self, pair: PairView) -> int:
        """Beside the title, "no picks" stays in sight however the view is scrolled."""
        return (self.style.width(NO_PICKS) + PAD) * (self.summary.searched and not pair.picks)

    def _other_picks(self, pair: PairView) -> str:
        hidden = [(place, f) for place, f in enumerate(pair.picks, 1) if f not in self._shown]
        return ", ".join(f"{ordinal(place)} {self.summary.feature_names[f]}" for place, f in hidden)

    def _legend(self, has_stand_ins: bool) -> list[str]:
        summary, swatch, look = self.summary, self.style.swatch, self.look
        picked = [
            summary.model.features[feature]
            for feature, count in zip(self.features, self.picked_by, strict=True)
            if count
        ]
        ramp = swatch(look.gain_tint(1), "1st") + swatch(look.gain_tint(0), "2nd")
        shades = "".join(swatch(look.weight_tint(weight), " ") for weight in (0, 0.15, 1))
        kept = "kept by weight" if summary.recipe.tunes else "kept, not picked"
        knows_way = summary.knows_directions
        entries = {
            f"{ramp} pick; stronger blue, more gain": picked,
            f"{HIGHER}{LOWER} higher, lower in the first class": (
                knows_way and any(variable.is_continuous for variable in picked)
            ),
            "<i>'value'</i> more common in the first class": (
                knows_way and any(variable.is_discrete for variable in picked)
            ),
            f"{STANDS_IN} could stand in": has_stand_ins,
            f"{FIXED} always kept": summary.fixed,
            f"{shades} {kept if summary.searched else 'used'}": (
                self.used_by.sum() > self.picked_by.sum()
            ),
            f"<i>16/{RESAMPLES}</i> picked in 16 of {RESAMPLES} resamples": (
                summary.stability is not None
            ),
        }
        return [entry for entry, shown in entries.items() if shown]

    def left_out(self) -> list[str]:
        shown, everything = len(self.features), len(self.summary.feature_names)
        return [f"{shown:,} of {everything:,} features are shown."] * (shown < everything)

    def text(self, row: int, column: int) -> str:
        summary, pair = self.summary, self.pairs[row]
        if column == len(self.features):
            return self._other_picks(pair)
        feature = self.features[column]
        if feature in summary.fixed:
            return FIXED
        place = pair.index, feature
        mark = STANDS_IN * bool(summary.stands_in[place])
        if order := summary.order[place]:
            mark = ordinal(order) + self._way(pair, feature)
        if summary.stability is None or not (order or summary.stability[place]):
            return mark
        return f"{mark} {times(summary.stability[place])}/{RESAMPLES}".strip()

    def _way(self, pair: PairView, feature: int) -> str:
        contrast = self.summary.contrast(pair, feature)
        if isinstance(contrast, Numbers) and contrast.higher is not None:
            return f" {(HIGHER, LOWER)[contrast.higher]}"
        if isinstance(contrast, Categories) and contrast.typical is not None:
            value = self.summary.model.features[feature].values[contrast.typical[0]]
            return f" '{self.style.shortened(value, self.value_width)}'"
        return ""

    def column_name(self, column: int) -> str:
        is_last = column == len(self.features)
        return OTHERS if is_last else self.summary.feature_names[self.features[column]]

    def cell_tip(self, row: int, column: int) -> str:
        if column == len(self.features):
            return self.row_tip(row)
        role = pair_text.role(self.summary, self.pairs[row], self.features[column])
        return tooltip(self.column_name(column), self.row_name(row), *role)

    def row_tip(self, row: int) -> str:
        return self.pair_tip(self.pairs[row])

    def column_tip(self, column: int) -> str:
        if column == len(self.features):
            return tooltip(OTHERS, "Show more features to give them columns.")
        pairs = counted(len(self.pairs), "pair")
        use = f"Picked by {self.picked_by[column]} and used by {self.used_by[column]} of {pairs}."
        return tooltip(self.column_name(column), use)

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        summary, style, text = self.summary, self.style, self.text(row, column)
        if column == len(self.features):
            style.listing(painter, rect, text, style.faint)
            return
        place = self.pairs[row].index, self.features[column]
        if summary.order[place]:
            style.tile(
                painter, rect, self.look.gain_tint(summary.gain[place] / self.top_gain), text
            )
            return
        if summary.used[place]:
            style.tile(painter, rect, self.look.weight_tint(summary.weight[place]))
        style.text(painter, rect, text, style.blue if summary.stands_in[place] else style.faint)

    def paint_row_header(self, painter: QPainter, rect: QRect, row: int) -> None:
        pair, title = self.pairs[row], rect.adjusted(0, 0, -self.badge_width - PAD, 0)
        if remark := self._remark_width(pair):
            end = title.adjusted(title.width() - remark, 0, -PAD, 0)
            self.style.text(painter, end, NO_PICKS, self.style.faint, Qt.AlignRight)
        self.look.title(painter, title.adjusted(0, 0, -remark, 0), pair)
        score = rect.adjusted(title.width(), 0, -PAD, 0)
        self.look.score_tile(painter, score, pair, badge(pair))

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        name, picked, used = self._bands(rect)
        if column == len(self.features):
            self.style.listing(painter, used, OTHERS, self.style.faint)
            return
        name.adjust(0, 0, 0, -PAD)
        if lines := self._name_lines[column]:
            name.setTop(name.bottom() - len(lines) * self.style.line_height)
            self.style.lines(painter, name, lines)
        else:
            self.style.upright_text(painter, name, self.column_name(column))
        for band, counts in ((picked, self.picked_by), (used, self.used_by)):
            self.style.text(painter, band, str(counts[column]), self.style.faint)

    def paint_corner(self, painter: QPainter, rect: QRect) -> None:
        _, picked, used = self._bands(rect.adjusted(0, 0, -PAD, 0))
        for band, label in ((picked, "Pairs that pick it"), (used, "Pairs that use it")):
            self.style.text(painter, band, label, self.style.faint, Qt.AlignRight)

    def _bands(self, rect: QRect) -> tuple[QRect, QRect, QRect]:
        line = self.style.line_height
        name = rect.adjusted(0, 0, 0, -2 * line - PAD)
        picked = QRect(rect.left(), name.bottom() + 1, rect.width(), line)
        return name, picked, picked.translated(0, line)
