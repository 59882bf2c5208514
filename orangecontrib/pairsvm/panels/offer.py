"""The features that a panel may hold, with their prices."""

import warnings
from collections.abc import Mapping, Sequence
from math import fsum, inf
from typing import NamedTuple, Self

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core.data.rows import Rows
from ..core.panels.search import Limits, is_within
from ..tables.columns import EncodeCategories, group_by_source, transformed
from ..tables.phrases import quoted
from ..tables.subjects import group_labels
from .prices import checked_prices, match_names, match_prices

MOST_FEATURES = 20


class Offer(NamedTuple):
    features: tuple[Variable, ...]
    prices: np.ndarray  # 1 each, where none were given
    forced: tuple[int, ...]

    @classmethod
    def of(
        cls,
        features: Sequence[Variable],
        group_by: str | None,
        costs: Mapping[str, float] | None,
        forced: Sequence[str],
        excluded: Sequence[str],
    ) -> Self:
        """The column `group_by` names subjects, and so is ruled out."""
        names = [variable.name for variable in features]
        kept = match_names(forced, [name for name in names if name != group_by])
        ruled_out = match_names(excluded, names)
        prices, unmatched = match_prices((costs or {}).items(), names)
        if unmatched := [*unmatched, *(name for name, own in ruled_out.items() if own is None)]:
            warnings.warn(f"No feature of the data is named {quoted(unmatched)}.", stacklevel=2)
        if lacking := [name for name, own in kept.items() if own is None]:
            raise ValueError(
                f"The panel must hold {quoted(lacking)}, but the data has no such feature.\n"
                "Add it to the data, or do not force it in."
            )
        if both := [name for name in kept.values() if name and name in ruled_out.values()]:
            raise ValueError(
                f"{quoted(both)} cannot be forced in and ruled out.\nUndo one of them."
            )
        gone = {group_by, *ruled_out.values()}
        allowed = tuple(variable for variable in features if variable.name not in gone)
        if not (names := [variable.name for variable in allowed]):
            raise ValueError("Every feature is ruled out.\nAllow at least one.")
        return cls(
            allowed,
            np.array(checked_prices(prices, names)) if costs else np.ones(len(names)),
            tuple(dict.fromkeys(names.index(name) for name in kept.values() if name)),
        )

    def limits(self, size: int | None, budget: float | None) -> Limits:
        """Raises a ValueError if no panel can keep them."""
        size = size or max(MOST_FEATURES, len(self.forced))
        limits = Limits(size, inf if budget is None else budget)
        if len(self.forced) > limits.size:
            raise ValueError(
                f"{len(self.forced)} features are forced in, but a panel may hold only "
                f"{limits.size}.\nForce fewer in, or allow more features."
            )
        least = (
            fsum(self.prices[list(self.forced)]) if self.forced else self.prices.min(initial=inf)
        )
        if not is_within(least, limits.budget):
            what = (
                "the features that are forced in cost"
                if self.forced
                else "the cheapest feature costs"
            )
            raise ValueError(
                f"A budget of {limits.budget:g} buys no panel: {what} {least:g}.\nRaise the budget."
            )
        return limits

    def places(self, names: Sequence[str]) -> tuple[int, ...]:
        return tuple(map([each.name for each in self.features].index, names))

    def names(self, panel: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.features[each].name for each in panel)


def with_features(data: Table, features: Sequence[Variable], group_by: str | None) -> Table:
    """The table with just these features. A column that names subjects stays, as a meta."""
    domain = data.domain
    if tuple(features) == domain.attributes:
        return data
    subjects = [variable for variable in domain.attributes if variable.name == group_by]
    return transformed(data, Domain(features, domain.class_vars, (*domain.metas, *subjects)))


def encoded_rows(
    data: Table, group_by: str | None, tick_boxes: bool = True
) -> tuple[Rows, list[tuple[int, ...]]]:
    """The table as arrays, with the target's own class numbers, and each feature's columns."""
    encoded = EncodeCategories(tick_boxes)(data.to_dense() if data.is_sparse() else data)
    columns = [tuple(each) for each in group_by_source(encoded.domain, data.domain).values()]
    weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
    classes = np.nan_to_num(encoded.Y, nan=-1).astype(int)
    return Rows.of(encoded.X, classes, weights, group_labels(data, group_by)), columns
