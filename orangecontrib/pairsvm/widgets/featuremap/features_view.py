"""The Features view: pairs by features, with the order of picking and which way they differ."""

from itertools import compress

import numpy as np
from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtGui import QPainter, QPen

from ...featuremap import pair_text
from ...featuremap.direction import CategoryContrast, NumberContrast
from ...featuremap.pair import PairView
from ...featuremap.steadiness import RESAMPLES, times
from ...tables.phrases import counted, ordinal
from ..common.style import PAD
from ..common.text import tooltip
from .sheet import HEADER_LINES, LEAD, WIDEST_LEAD, Narrowing, RowSheet, badge

HIGHER, LOWER, STANDS_IN, FIXED = "▲", "▼", "≈", "kept"
OTHERS, NO_PICKS, SEPARATION = "Other picks", "no picks", "Separation"
FEWEST_COLUMNS = 4
OTHERS_WIDTH = 14  # in letters m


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
        self._show(narrowing.features)
        self.shows_weights = narrowing.details or not self.picked_by.any()
        self.badge_width = (style.width(SEPARATION) + PAD) * bool(summary.validation)
        self.lead_width = (style.width(WIDEST_LEAD) + PAD) * bool(summary.pair_rival)
        left = self.titles_width(0.42 * room.width(), self._remark_width) + self.badge_width + PAD
        left += self.lead_width
        letters = 9 if np.count_nonzero(self.picked_by) < 7 else 4
        self.value_width = style.room_for_name(letters * style.width("m"))
        least = [self._least_width(column) for column in range(len(self.features))]
        em, spare = style.width("m"), room.width() - left
        if style.has_tips and not self.shows_weights and sum(least) > 2 * spare:
            # Scrolled out of sight, most picks would leave their rows empty. The last column
            # names them instead.
            fitting = int(np.searchsorted(np.cumsum(least), spare - OTHERS_WIDTH * em))
            least = least[: max(fitting, FEWEST_COLUMNS)]
            self._show(self.features[: len(least)])
        names = [style.width(name) + 2 * PAD for name in summary.names(self.features)]
        hides_picks = any(map(self._other_picks, self.pairs))
        across = spare - OTHERS_WIDTH * em * hides_picks
        self.column_widths = _widened(least, names, across, 7 * em if style.has_tips else across)
        self._name_lines = list(map(self._lines, summary.names(self.features), self.column_widths))
        upright = [n for n, lines in zip(names, self._name_lines, strict=True) if not lines]
        blank = room.height() - len(self.pairs) * style.row_height
        most = style.room_for_name(min(max(blank, room.height() // 3, 90), 15 * em))
        level = max(map(len, self._name_lines), default=1) * style.line_height + 2 * PAD
        name_height = max(level, min(max(upright, default=0), most))
        self.header = QSize(left, name_height)
        self.legend = self.look.separation_legend() + self.look.lead_legend() + self._legend()
        # A last column says why a row looks empty.
        if hides_picks:
            longest = max((self._other_picks(pair) for pair in self.pairs), key=len)
            spare = style.room_for_name(room.width() - left - sum(self.column_widths))
            spare = min(spare, style.width(longest) + 3 * PAD)
            self.column_widths = [*self.column_widths, int(np.clip(spare, 7 * em, 30 * em))]

    def _show(self, features: list[int]) -> None:
        self.features, self._shown = features, set(features)
        self._cells = np.ix_([pair.index for pair in self.pairs], features)
        self.picked_by = (self.summary.order[self._cells] > 0).sum(axis=0)
        self.used_by = self.summary.used[self._cells].sum(axis=0)

    def _lines(self, name: str, width: int) -> list[str]:
        """A column's name, if it fits across; nothing if it must stand upright."""
        lines = self.style.wrapped(name, width - 2 * PAD, HEADER_LINES)
        return lines if all(self.style.width(line) <= width - 2 * PAD for line in lines) else []

    def _least_width(self, column: int) -> int:
        style, variable = self.style, self.summary.model.features[self.features[column]]
        often = "" if self.summary.stability is None else f" {RESAMPLES}/{RESAMPLES}"
        if not self.picked_by[column]:
            mark = FIXED if self.features[column] in self.summary.fixed else f"{STANDS_IN}{often}"
            return style.width(mark) + 2 * PAD
        way = style.width(HIGHER)
        if variable.is_discrete:
            way = min(max(map(style.width, variable.values), default=0), self.value_width)
            way += style.width("''")
        return style.width(f"2nd {often}") + way + 2 * PAD

    def _remark_width(self, pair: PairView) -> int:
        """Beside the title, "no picks" stays in sight however the view is scrolled."""
        return (self.style.width(NO_PICKS) + PAD) * (self.summary.searched and not pair.picks)

    def _other_picks(self, pair: PairView) -> str:
        hidden = [(place, f) for place, f in enumerate(pair.picks, 1) if f not in self._shown]
        return ", ".join(
            f"{ordinal(place)}: {self.summary.feature_names[f]}" for place, f in hidden
        )

    def _legend(self) -> list[str]:
        summary, swatch, look = self.summary, self.style.swatch, self.look
        picked = [summary.model.features[f] for f in compress(self.features, self.picked_by)]
        ways = {
            f"{HIGHER}{LOWER} higher, lower": any(each.is_continuous for each in picked),
            "<i>'value'</i> commoner": any(each.is_discrete for each in picked),
        }
        is_known = any(summary.contrast(pair, pick) for pair in self.pairs for pick in pair.picks)
        way = "; ".join(text for text, shown in ways.items() if shown and is_known)
        shades = "".join(swatch(look.weight_tint(weight), " ") for weight in (0, 0.15, 1))
        trusts = {summary.trust(pair, pick) for pair in self.pairs for pick in pair.picks}
        entries = {
            f"{swatch(look.pick_tint(1), '1st')}{swatch(look.pick_tint(2), '2nd')} pick": picked,
            f"{way} in first class": way,
            f"<i>n</i>/{RESAMPLES} came back": summary.stability,
            "framed: unsure": "unsure" in trusts,
            "dashed: doubtful": "doubtful" in trusts,
            f"{shades} used, not picked": self.shows_weights
            and self.used_by.sum() > self.picked_by.sum(),
            f"{STANDS_IN} would do as well": summary.stands_in[self._cells].any(),
        }
        return [entry for entry, shown in entries.items() if shown]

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
        if summary.stability and (order or summary.is_rival[place]):
            return f"{mark} {times(summary.stability.family[place])}/{RESAMPLES}".strip()
        return mark

    def _way(self, pair: PairView, feature: int) -> str:
        contrast = self.summary.contrast(pair, feature)
        if isinstance(contrast, NumberContrast) and contrast.higher is not None:
            return f" {(HIGHER, LOWER)[contrast.higher]}"
        if isinstance(contrast, CategoryContrast) and contrast.typical is not None:
            value = contrast.values[contrast.typical[0]]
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
            return tooltip(OTHERS, "Tick Details, or show more features, to give them columns.")
        pairs = counted(len(self.pairs), "pair")
        use = f"Picked by {self.picked_by[column]} and used by {self.used_by[column]} of {pairs}."
        return tooltip(self.column_name(column), use)

    def paint_cell(self, painter: QPainter, rect: QRect, row: int, column: int) -> None:
        summary, style, text = self.summary, self.style, self.text(row, column)
        if column == len(self.features):
            style.listing(painter, rect, text, style.faint)
            return
        pair, feature = self.pairs[row], self.features[column]
        order = summary.order[pair.index, feature]
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), style.neutral)
        trust = summary.trust(pair, feature) if order else None
        if order and trust in ("steady", None):
            style.tile(painter, rect, self.look.pick_tint(order), text)
            return
        if order:
            painter.setPen(
                QPen(style.blue, 2) if trust == "unsure" else QPen(style.faint, 1, Qt.DashLine)
            )
            painter.setBrush(Qt.NoBrush)
            painter.drawRect(rect.adjusted(2, 2, -3, -3))
        elif self.shows_weights and summary.used[pair.index, feature]:
            style.tile(painter, rect, self.look.weight_tint(summary.weight[pair.index, feature]))
        style.text(painter, rect, text, style.faint if trust == "doubtful" else style.blue)

    def paint_row_header(self, painter: QPainter, rect: QRect, row: int) -> None:
        self.look.lead_cell(painter, self._lead_part(rect), self.pairs[row])
        rect = rect.adjusted(0, 0, -self.lead_width, 0)
        pair, title = self.pairs[row], rect.adjusted(0, 0, -self.badge_width - PAD, 0)
        if remark := self._remark_width(pair):
            end = title.adjusted(title.width() - remark, 0, -PAD, 0)
            self.style.text(painter, end, NO_PICKS, self.style.faint, Qt.AlignRight)
        self.look.title(painter, title.adjusted(0, 0, -remark, 0), pair)
        if self.badge_width:
            score = rect.adjusted(title.width(), 0, -PAD, 0)
            self.style.tile(painter, score, self.look.pair_tint(pair), badge(pair))

    def paint_column_header(self, painter: QPainter, rect: QRect, column: int) -> None:
        if column == len(self.features):
            self.style.listing(painter, self._foot(rect, 1), OTHERS, self.style.faint)
        elif lines := self._name_lines[column]:
            self.style.lines(painter, self._foot(rect, len(lines)), lines)
        else:
            self.style.upright_text(painter, rect.adjusted(0, 0, 0, -PAD), self.column_name(column))

    def paint_corner(self, painter: QPainter, rect: QRect) -> None:
        if self.lead_width:
            self.style.text(painter, self._foot(self._lead_part(rect), 1), LEAD)
        rect = rect.adjusted(0, 0, -self.lead_width, 0)
        above_badges = rect.adjusted(rect.width() - self.badge_width - PAD, 0, -PAD, 0)
        self.style.text(painter, self._foot(above_badges, 1), SEPARATION * bool(self.badge_width))

    def _lead_part(self, header: QRect) -> QRect:
        return header.adjusted(header.width() - self.lead_width - PAD, 0, -PAD, 0)

    def _foot(self, rect: QRect, lines: int) -> QRect:
        return rect.adjusted(0, rect.height() - lines * self.style.line_height - PAD, 0, -PAD)
