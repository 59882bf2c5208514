"""The Features view: pairs by features, with the order of picking and which way they differ."""

from functools import partial
from itertools import compress

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtGui import QPen

from ...featuremap import pair_text
from ...featuremap.direction import CategoryContrast, NumberContrast
from ...featuremap.pair import PairView
from ...featuremap.steadiness import RESAMPLES, times
from ...tables.phrases import counted, ordinal
from ..common.style import PAD, coloured
from ..common.table import Cell, Column
from ..common.text import tooltip
from ..common.tiles import width_of
from .grid import HEADER_LINES, MapGrid, Narrowing

HIGHER, LOWER, STANDS_IN, FIXED = "▲", "▼", "≈", "kept"
OTHERS = "Other features"
FEWEST_COLUMNS = 2
OTHERS_WIDTH = 13  # in letters m


def _widened(least: list[int], names: list[int], room: int, ample: int) -> list[int]:
    """Column widths that hold the names, if there is room; else names stand upright."""
    across = list(map(max, least, names))
    for narrowest in (min(room // max(len(names), 1), ample), 0):
        if sum(widths := [max(narrowest, width) for width in across]) <= room:
            return widths
    return least


class FeaturesGrid(MapGrid):
    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        summary, style = self.summary, self.style
        self._show(narrowing.features)
        titles = Column(
            "",
            self.look.title_cell,
            tip=self.pair_tip,
            width=self.titles_width(0.35 * room.width()),
        )
        scores = *self.look.model_columns(), self.look.lead_column(), *self.look.picks_columns()
        self.heads = [titles, *filter(None, scores), Column("", lambda _: "", width=PAD)]
        letters = 9 if np.count_nonzero(self.picked_by) < 7 else 4
        self.value_width = letters * style.width("m")
        least = [self._least_width(column) for column in range(len(self.features))]
        em, spare = style.width("m"), room.width() - width_of(self.heads)
        if not narrowing.details and sum(least) > spare - OTHERS_WIDTH * em * self._hides:
            # Scrolled out of sight, features would leave their rows empty. The last column
            # names them instead.
            fitting = int(np.searchsorted(np.cumsum(least), spare - OTHERS_WIDTH * em))
            least = least[: max(fitting, FEWEST_COLUMNS)]
            self._show(self.features[: len(least)])
        names = [style.width(name) + 2 * PAD for name in summary.names(self.features)]
        widths = _widened(least, names, spare - OTHERS_WIDTH * em * self._hides, 7 * em)
        lines = list(map(self._lines, summary.names(self.features), widths))
        self.columns = list(map(self._column, range(len(widths)), widths, lines))
        upright = [name for name, own in zip(names, lines, strict=True) if not own]
        blank = room.height() - len(self.rows) * self.row_height
        most = style.room_for_name(min(max(blank, 7 * em), 15 * em))
        level = max([2 + self.look.has_two_tests, *map(len, lines)]) * style.line_height + PAD
        self.header_height = max(level, min(max(upright, default=0), most))
        self.legend += self.look.lead_legend() + self._legend()
        if self._hides:
            self.columns.append(self._others_column(spare - sum(widths)))

    def _column(self, index: int, width: int, lines: list[str]) -> Column:
        summary, feature = self.summary, self.features[index]
        name, pairs = summary.feature_names[feature], counted(len(self.rows), "pair")
        use = f"Picked by {self.picked_by[index]} and used by {self.used_by[index]} of {pairs}."
        return Column(
            name,
            partial(self._cell, feature),
            about=use,
            tip=partial(self._tip, feature),
            width=width,
            heading=Cell("\n".join(lines)) if lines else self.upright(name),
        )

    def _tip(self, feature: int, pair: PairView) -> str:
        role = pair_text.role(self.summary, pair, feature)
        return tooltip(self.summary.feature_names[feature], pair.title, *role)

    def _others_column(self, spare: int) -> Column:
        """It says why a row looks empty."""
        style, em = self.style, self.style.width("m")
        width = int(np.clip(spare, OTHERS_WIDTH * em, 30 * em))

        def cell(pair: PairView) -> Cell:
            ink = style.faint if self._shown.issuperset(pair.picks) else style.blue
            return Cell(style.fitting(self._others(pair), width - 2 * PAD), ink, align=Qt.AlignLeft)

        return Column(
            OTHERS,
            cell,
            about="Picks in blue, or else the heaviest in grey. "
            "Tick Details, or show more, to give them columns.",
            tip=self.pair_tip,
            width=width,
            heading=Cell(OTHERS, style.faint, align=Qt.AlignLeft),
        )

    def _show(self, features: list[int]) -> None:
        self.features, self._shown = features, set(features)
        self._hides = not all(self._shown.issuperset(pair.subset) for pair in self.pairs)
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
            return max(style.width(mark), style.line_height) + 2 * PAD
        way = style.width(HIGHER)
        if variable.is_discrete:
            way = min(max(map(style.width, variable.values), default=0), self.value_width)
            way += style.width("''")
        return style.width(f"2nd {often}") + way + PAD

    def _others(self, pair: PairView) -> list[str]:
        """The pair's picks that have no column; if all have, the other features that it uses."""
        names, shown = self.summary.feature_names, self._shown
        picks = [f"{ordinal(k)}: {names[f]}" for k, f in enumerate(pair.picks, 1) if f not in shown]
        return picks or [names[feature] for feature in pair.by_weight if feature not in shown]

    def _legend(self) -> list[str]:
        summary, swatch, look = self.summary, self.style.swatch, self.look
        picked = [summary.model.features[f] for f in compress(self.features, self.picked_by)]
        ways = {
            f"{HIGHER}{LOWER} higher, lower": any(each.is_continuous for each in picked),
            "<i>'value'</i> commoner": any(each.is_discrete for each in picked),
        }
        is_known = any(summary.contrast(pair, pick) for pair in self.pairs for pick in pair.picks)
        way = "; ".join(text for text, shown in ways.items() if shown and is_known)
        trusts = {summary.trust(pair, pick) for pair in self.pairs for pick in pair.picks}
        entries = {
            f"{swatch(look.pick_tint(1), '1st')}{swatch(look.pick_tint(2), '2nd')} pick": picked,
            f"{way} in first class": way,
            f"<i>n</i>/{RESAMPLES} came back": summary.stability,
            "framed: unsure": "unsure" in trusts,
            "dashed: doubtful": "doubtful" in trusts,
            f"{coloured('▬', look.bar_colour)} used, not picked": self.used_by.sum()
            > self.picked_by.sum(),
            f"{STANDS_IN} would do as well": summary.stands_in[self._cells].any(),
        }
        return [entry for entry, shown in entries.items() if shown]

    def _cell(self, feature: int, pair: PairView) -> Cell:
        summary, style, text = self.summary, self.style, self._text(pair, feature)
        if not (order := summary.order[pair.index, feature]):
            weights = summary.weight[pair.index]
            if text or not weights[feature]:
                return Cell(text, style.blue)
            return self.look.bar_cell(weights[feature] / weights.max())
        trust = summary.trust(pair, feature)
        if trust == "unsure":
            return Cell(text, style.blue, frame=QPen(style.blue, 2))
        if trust == "doubtful":
            return Cell(text, style.faint, frame=QPen(style.faint, 1, Qt.DashLine))
        return Cell(text, fill=self.look.pick_tint(order))

    def _text(self, pair: PairView, feature: int) -> str:
        summary = self.summary
        if feature in summary.fixed:
            return FIXED
        at = pair.index, feature
        mark = STANDS_IN * bool(summary.stands_in[at])
        if order := summary.order[at]:
            mark = ordinal(order) + self._way(pair, feature)
        if summary.stability and (order or summary.is_rival[at]):
            return f"{mark} {times(summary.stability.family[at])}/{RESAMPLES}".strip()
        return mark

    def _way(self, pair: PairView, feature: int) -> str:
        contrast = self.summary.contrast(pair, feature)
        if isinstance(contrast, NumberContrast) and contrast.higher is not None:
            return f" {(HIGHER, LOWER)[contrast.higher]}"
        if isinstance(contrast, CategoryContrast) and contrast.typical is not None:
            value = contrast.values[contrast.typical[0]]
            return f" '{self.style.shortened(value, self.value_width)}'"
        return ""
