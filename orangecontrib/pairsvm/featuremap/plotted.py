"""A pair's rows on one or two features, or its mean spectra, ready to plot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import Variable
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ..core.data.statistics import column_quantiles
from ..core.ensemble import QUANTILES
from ..tables.columns import in_units_of
from .pair import PairView
from .summary import Summary

MOST_SHOWN = 600  # rows of each side, so that a click answers at once
MOST_LEARNED, GRID = 250, 50  # for the border, likewise: rows of each side, and places on an axis
MOST_WHOLE_NUMBERS = 18
FAR_OUT = 10  # in widths of the middle 90%; such a value would squeeze all others into a dot


class ScatterAxis(NamedTuple):
    variable: Variable
    low: float
    high: float
    stepped: bool  # whether rows stand only at whole positions
    categories: np.ndarray | None  # the values that occur, which stand at 0, 1, 2...


class Scatter(NamedTuple):
    features: list[int]
    axes: list[ScatterAxis]
    positions: np.ndarray  # rows by axes
    sides: np.ndarray
    left_out: int  # rows that are unknown, far out, or too many


def scatter_of(summary: Summary, pair: PairView, chosen: Sequence[int] = ()) -> Scatter | None:
    features = list(chosen) or summary.leading(pair)[:2]
    if (rows := summary.rows) is None or not features:
        return None
    members = [rows.of(side) for side in pair.sides]
    sides = np.repeat([0, 1], [len(each) for each in members])
    values = np.column_stack([rows.values(f)[np.concatenate(members)] for f in features])
    variables = [rows.variable(feature) for feature in features]
    order = np.random.default_rng(0).permutation(np.flatnonzero(_plottable(values, variables)))
    shown = np.concatenate([order[sides[order] == side][:MOST_SHOWN] for side in (0, 1)])
    if not len(shown):
        return None
    left_out, values, sides = len(sides) - len(shown), values[shown], sides[shown]
    axes = [_axis(variable, each) for variable, each in zip(variables, values.T, strict=True)]
    for column, axis in zip(values.T, axes, strict=True):
        if axis.categories is not None:
            column[:] = np.searchsorted(axis.categories, column)
    return Scatter(features, axes, values, sides, left_out)


def decisions_of(scatter: Scatter) -> np.ndarray | None:
    """An SVM's values on an even grid over the two axes, positive for the second side.

    It learns from the plotted features alone, and the sides weigh the same.
    """
    members = [np.flatnonzero(scatter.sides == side)[:MOST_LEARNED] for side in (0, 1)]
    if not all(map(len, members)):
        return None
    learned, scaler = np.concatenate(members), StandardScaler()
    points = scaler.fit_transform(_encoded(scatter.positions[learned], scatter.axes))
    svm = SVC(class_weight="balanced").fit(points, scatter.sides[learned])
    places = (np.linspace(axis.low, axis.high, GRID + 1) for axis in scatter.axes)
    middles = np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in places), indexing="ij")
    grid = _encoded(np.reshape(middles, (2, -1)).T, scatter.axes)
    return svm.decision_function(scaler.transform(grid)).reshape(GRID, GRID)


def _encoded(positions: np.ndarray, axes: list[ScatterAxis]) -> np.ndarray:
    """Categories have no order. Rounding keeps a jittered row on its own side of the border."""
    columns = []
    for column, axis in zip(positions.T, axes, strict=True):
        column = column.round() if axis.stepped else column
        is_number = axis.categories is None
        columns.append(column if is_number else column[:, None] == np.arange(axis.high))
    return np.column_stack(columns)


def _plottable(values: np.ndarray, variables: list[Variable]) -> np.ndarray:
    keep = np.isfinite(values).all(axis=1)
    for variable, column in zip(variables, values.T, strict=True):
        if variable.is_continuous and keep.any():
            low, high = np.quantile(column[keep], [0.05, 0.95], method="nearest")
            if reach := FAR_OUT * (high - low):
                keep &= (low - reach <= column) & (column <= high + reach)
    return keep


def _axis(variable: Variable, values: np.ndarray) -> ScatterAxis:
    if variable.is_discrete:
        categories = np.unique(values)
        return ScatterAxis(variable, -0.5, len(categories) - 0.5, True, categories)
    low, high = values.min(), values.max()
    if (values % 1 == 0).all() and high - low < MOST_WHOLE_NUMBERS:
        return ScatterAxis(variable, low - 0.5, high + 0.5, True, None)
    margin = 0.06 * (high - low or abs(high))
    return ScatterAxis(variable, low - margin, high + margin, False, None)


class MeanSpectrum(NamedTuple):
    """By features; unknown where neither the rows nor the model can tell."""

    mean: np.ndarray
    low: np.ndarray  # the middle 80% of the rows lie between these
    high: np.ndarray


def spectrum_of(summary: Summary, side: tuple[int, ...]) -> MeanSpectrum:
    model, rows = summary.model, summary.rows
    lines = np.full((3, len(model.features)), np.nan)
    if rows is not None and len(values := rows.X[rows.of(side)]):
        lines[0] = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        lines[1:] = column_quantiles(values, (QUANTILES[0], QUANTILES[-1]))
    elif len(side) == 1:
        profiles = model.ensemble.profiles
        # Profiles describe the model's columns, which preprocessing may have changed.
        known = np.vstack([profiles.means[side[0]], profiles.quantiles[side[0], [0, -1]]])
        for feature, (column, *_) in enumerate(model.ensemble.features):
            variables = model.features[feature], model.all_columns[column]
            lines[:, feature] = in_units_of(*variables, known[:, column])
    return MeanSpectrum(*lines)
