"""A pair's rows on one or two features, with the border of an SVM that sees only those."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from Orange.data import Variable
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from ...model import PerPairSFSModel
from .labelled import encode
from .pair import PairView
from .summary import Summary

MOST_SHOWN, MOST_LEARNT = 600, 250  # rows of each side, so that a click answers at once
MOST_STEPS = 200_000
MOST_WHOLE_NUMBERS = 18
FAR_OUT = 10  # in widths of the middle 90%; such a value would squeeze all others into a dot
GRID = 56


class Scale(NamedTuple):
    variable: Variable
    low: float
    high: float
    stepped: bool  # whether rows stand only at whole positions
    categories: np.ndarray | None  # the values that occur, which stand at 0, 1, 2...

    def positions(self, values: np.ndarray) -> np.ndarray:
        return values if self.categories is None else np.searchsorted(self.categories, values)

    def values(self, positions: np.ndarray) -> np.ndarray:
        if not self.stepped:
            return positions
        whole = positions.round().clip(self.low + 0.5, self.high - 0.5)
        return whole if self.categories is None else self.categories[whole.astype(int)]


@dataclass(frozen=True)
class Scatter:
    features: list[int]
    axes: list[Scale]
    positions: np.ndarray  # rows by axes
    sides: np.ndarray
    left_out: int  # rows that are unknown, far out, or too many


def scatter_of(summary: Summary, pair: PairView) -> Scatter | None:
    if (rows := summary.rows) is None or not (features := summary.plotted(pair)):
        return None
    members = [rows.of(side) for side in pair.sides]
    sides = np.repeat([0, 1], [len(each) for each in members])
    values = np.column_stack([rows.values(f)[np.concatenate(members)] for f in features])
    variables = [rows.variable(feature) for feature in features]
    order = np.random.default_rng(0).permutation(np.flatnonzero(_plottable(values, variables)))
    shown = order[_first_of_each(sides[order], MOST_SHOWN)]
    if not len(shown):
        return None
    left_out, values, sides = len(sides) - len(shown), values[shown], sides[shown]
    axes = [_axis(variable, each) for variable, each in zip(variables, values.T, strict=True)]
    positions = np.column_stack([a.positions(v) for a, v in zip(axes, values.T, strict=True)])
    return Scatter(features, axes, positions, sides, left_out)


def decisions_of(model: PerPairSFSModel, scatter: Scatter) -> np.ndarray | None:
    """The SVM's, at GRID even steps from each axis's low to its high."""
    axes, sides = scatter.axes, scatter.sides
    if len(set(sides)) < 2 or any(axis.variable not in model.features for axis in axes):
        return None
    learnt = _first_of_each(sides, MOST_LEARNT)
    values = [a.values(each) for a, each in zip(axes, scatter.positions[learnt].T, strict=True)]
    steps = [axis.values(np.linspace(axis.low, axis.high, GRID)) for axis in axes]
    grid = np.stack(np.meshgrid(*steps, indexing="ij"), axis=-1)
    points, at_grid = (
        _scaled(model, scatter.features, each)
        for each in (np.column_stack(values), grid.reshape(-1, len(axes)))
    )
    decisions = _fit(model, points, sides[learnt])(at_grid).reshape(grid.shape[:-1])
    # Between two steps, the border runs midway.
    return np.sign(decisions) if all(axis.stepped for axis in axes) else decisions


def _first_of_each(sides: np.ndarray, most: int) -> np.ndarray:
    return np.where(sides, np.cumsum(sides), np.cumsum(1 - sides)) <= most


def _plottable(values: np.ndarray, variables: list[Variable]) -> np.ndarray:
    keep = np.isfinite(values).all(axis=1)
    for variable, column in zip(variables, values.T, strict=True):
        if variable.is_continuous and keep.any():
            low, high = np.quantile(column[keep], [0.05, 0.95], method="nearest")
            if reach := FAR_OUT * (high - low):
                keep &= (low - reach <= column) & (column <= high + reach)
    return keep


def _axis(variable: Variable, values: np.ndarray) -> Scale:
    if variable.is_discrete:
        categories = np.unique(values)
        return Scale(variable, -0.5, len(categories) - 0.5, True, categories)
    low, high = values.min(), values.max()
    if (values % 1 == 0).all() and high - low < MOST_WHOLE_NUMBERS:
        return Scale(variable, low - 0.5, high + 0.5, True, None)
    margin = 0.06 * (high - low or abs(high))
    return Scale(variable, low - margin, high + margin, False, None)


def _scaled(model: PerPairSFSModel, features: list[int], values: np.ndarray) -> np.ndarray:
    columns, encoded = encode(model, features, values)
    scaling = model.ensemble.scaling
    own = {field.name: getattr(scaling, field.name)[columns] for field in fields(scaling)}
    return replace(scaling, **own).apply(encoded).astype(float)


def _fit(
    model: PerPairSFSModel, points: np.ndarray, sides: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """An SVM that is set as the search's were."""
    config, balanced = model.ensemble.search_config, model.ensemble.recipe.balances_sides
    laplacian = config.kernel == "laplacian"
    spread = (points.std(axis=0) if laplacian else points.var(axis=0)).sum()
    gamma = config.gamma / (spread if config.relative and spread else 1)

    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        if config.kernel == "linear":
            return first @ second.T
        return np.exp(-gamma * cdist(first, second, "cityblock" if laplacian else "sqeuclidean"))

    svc = SVC(
        C=config.C,
        kernel="precomputed",
        class_weight="balanced" if balanced else None,
        max_iter=MOST_STEPS,
        random_state=0,
    ).fit(kernel(points, points), sides == 0)
    return lambda new: kernel(new, points[svc.support_]) @ svc.dual_coef_[0] + svc.intercept_[0]
