"""The list of features with their prices and ticks, and the learner that it makes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import isnan, nan
from typing import Any, NamedTuple

from AnyQt.QtCore import Signal
from Orange.base import Learner

from ...panels.curve import PanelLearner
from ...panels.prices import as_price
from ..common.name_list import NameList
from ..common.style import Style
from ..common.table import Cell, Column, TableView
from ..common.text import tooltip

NAME, PRICE, FORCED, EXCLUDED = range(4)
TITLES = "Feature", "Price", "Must", "Never"
TIPS = (
    "Select several features to change them together.",
    "Type a price, in any unit. It replaces the one in the Costs table.",
    "Force the feature into every panel.",
    "Rule the feature out.",
)


class Wishes(NamedTuple):
    """The widget's own settings, which the list changes in place. Names outlast the data."""

    prices: dict[str, str]  # as typed
    forced: list[str]
    excluded: list[str]


class WishList(NameList):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__([self._column(k) for k in range(len(TITLES))], alternatingRowColors=True)
        self._wishes = Wishes({}, [], [])
        self._listed_prices: Mapping[str, float] = {}
        self.view.setEditTriggers(self.view.editTriggers() | TableView.SelectedClicked)
        for column, widest in ((PRICE, "100.00"), (FORCED, "Must"), (EXCLUDED, "Never")):
            self.view.setColumnWidth(column, Style.of(self).width(widest) + 10)

    def offer(
        self, names: Sequence[str], listed_prices: Mapping[str, float], wishes: Wishes
    ) -> None:
        self._listed_prices, self._wishes = listed_prices, wishes
        if names != self.names:  # else the user keeps their place in the list
            self.names = names
            self.list_matches()
        self.view.viewport().update()

    def width_for_names(self) -> int:
        """At which the longest is whole."""
        own = Style.of(self).width(max(self.names, key=len, default="") + "mm")
        others = sum(map(self.view.columnWidth, (PRICE, FORCED, EXCLUDED)))
        return int(own + others + self.view.verticalScrollBar().sizeHint().width())

    def _column(self, index: int) -> Column:
        return Column(
            TITLES[index],
            partial(self._cell, index),
            about=TIPS[index],
            tip=lambda name: tooltip(name, TIPS[index]),
            edit=None if index == NAME else partial(self._change, index),
        )

    def _cell(self, column: int, name: str) -> Cell | str:
        if column == PRICE:
            listed = self._listed_prices.get(name, nan)
            return self._wishes.prices.get(name, "" if isnan(listed) else f"{listed:z.10g}")
        return name if column == NAME else Cell(is_ticked=name in self._ticked(column))

    def _ticked(self, column: int) -> list[str]:
        return self._wishes.forced if column == FORCED else self._wishes.excluded

    def _change(self, column: int, edited: str, value: Any) -> None:
        for name in self.view.selected if edited in self.view.selected else [edited]:
            if column == PRICE:
                self._wishes.prices.pop(name, None)
                self._wishes.prices.update({name: value} if value else {})
                continue
            # A tick replaces the opposite one, but clearing a tick leaves that alone.
            for ticked in map(self._ticked, (FORCED, EXCLUDED) if value else (column,)):
                if name in ticked:
                    ticked.remove(name)
            self._ticked(column).extend([name] * value)
        self.changed.emit()


def chooser_of(
    learner: Learner | None,
    features: Sequence[str],
    wishes: Wishes,
    listed_prices: Mapping[str, float],
    other_price: str,
    budget: str,
) -> PanelLearner:
    """Wishes about features that the data lacks are ignored. So is a budget without prices."""
    own = set(features)
    forced = [name for name in wishes.forced if name in own]
    excluded = [name for name in wishes.excluded if name in own]
    typed = {name: as_price(text, name) for name, text in wishes.prices.items() if name in own}
    if not (prices := dict(listed_prices) | typed):
        return PanelLearner(learner, forced=forced, excluded=excluded)
    others, most = _amount(other_price, "The price of the others"), _amount(budget, "The budget")
    costs = {name: others if isnan(prices.get(name, nan)) else prices[name] for name in features}
    return PanelLearner(learner, None, None if isnan(most) else most, costs, forced, excluded)


def _amount(typed: str, what: str) -> float:
    """NaN if nothing was typed."""
    if not typed.strip():
        return nan
    with suppress(ValueError):
        if float(typed) >= 0:
            return float(typed)
    raise ValueError(
        f"{what} must be a number from 0, not '{typed}'.\n"
        "Write it with a decimal point and without a currency, or leave it empty."
    )
