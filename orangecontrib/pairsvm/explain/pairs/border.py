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


class Axis(NamedTuple):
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
    axes: list[Axis]
    positions: np.ndarray  # rows by axes
    sides: np.ndarray
    wrong: np.ndarray  # whether each row is on the other side's part of the border
    # The SVM's decision at GRID even steps from each axis's low to its high; positive for the
    # first side. None if a side has no rows.
    decisions: np.ndarray | None
    left_out: int  # rows that are unknown, far out, or too many


def scatter_of(summary: Summary, pair: PairView) -> Scatter | None:
    if (rows := summary.rows) is None or not (features := summary.plotted(pair)):
        return None
    members = [rows.of(side) for side in pair.sides]
    sides = np.repeat([0, 1], [len(each) for each in members])
    values = np.column_stack([rows.values(f)[np.concatenate(members)] for f in features])
    variables = [rows.model.features[feature] for feature in features]
    order = np.random.default_rng(0).permutation(np.flatnonzero(_plottable(values, variables)))
    shown = order[_first_of_each(sides[order], MOST_SHOWN)]
    if not len(shown):
        return None
    left_out, values, sides = len(sides) - len(shown), values[shown], sides[shown]
    axes = [_axis(variable, each) for variable, each in zip(variables, values.T, strict=True)]
    positions = np.column_stack([a.positions(v) for a, v in zip(axes, values.T, strict=True)])
    if len(set(sides)) < 2:
        return Scatter(axes, positions, sides, np.zeros(len(sides), bool), None, left_out)

    steps = [axis.values(np.linspace(axis.low, axis.high, GRID)) for axis in axes]
    grid = np.stack(np.meshgrid(*steps, indexing="ij"), axis=-1)
    points = _scaled(rows.model, features, np.vstack([values, grid.reshape(-1, len(axes))]))
    learnt = np.flatnonzero(_first_of_each(sides, MOST_LEARNT))
    at_rows, at_grid = np.split(
        _fit(rows.model, points[learnt], sides[learnt])(points), [len(sides)]
    )
    wrong = (at_rows > 0) != (sides == 0)
    if all(axis.stepped for axis in axes):
        at_grid = np.sign(at_grid)  # so that the border runs midway between two steps
    return Scatter(axes, positions, sides, wrong, at_grid.reshape(grid.shape[:-1]), left_out)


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


def _axis(variable: Variable, values: np.ndarray) -> Axis:
    if variable.is_discrete:
        categories = np.unique(values)
        return Axis(variable, -0.5, len(categories) - 0.5, True, categories)
    low, high = values.min(), values.max()
    if (values % 1 == 0).all() and high - low < MOST_WHOLE_NUMBERS:
        return Axis(variable, low - 0.5, high + 0.5, True, None)
    margin = 0.06 * (high - low or abs(high))
    return Axis(variable, low - margin, high + margin, False, None)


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
