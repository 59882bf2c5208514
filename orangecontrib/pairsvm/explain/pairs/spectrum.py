"""A pair's two mean curves along the features' axis."""

from typing import NamedTuple

import numpy as np

from ...core.data.quantiles import column_quantiles
from ...core.fitted.profiles import QUANTILES
from .pair import PairView
from .summary import Summary


class Curve(NamedTuple):
    """By features; unknown where neither the rows nor the model can tell."""

    mean: np.ndarray
    low: np.ndarray  # the middle 80% of the rows lie between these
    high: np.ndarray


def curves_of(summary: Summary, pair: PairView) -> list[Curve]:
    return [Curve(*_curve(summary, side)) for side in pair.sides]


def _curve(summary: Summary, side: tuple[int, ...]) -> np.ndarray:
    model, rows = summary.model, summary.rows
    curve = np.full((3, len(model.features)), np.nan)
    if rows is not None and len(values := rows.X[rows.of(side)]):
        curve[0] = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        curve[1:] = column_quantiles(values, (QUANTILES[0], QUANTILES[-1]))
    elif (profiles := model.ensemble.profiles) and len(side) == 1:
        # Profiles describe the model's columns, which preprocessing may have changed.
        known = np.vstack([profiles.means[side[0]], profiles.quantiles[side[0], [0, -1]]])
        for feature, (column, *_) in enumerate(model.ensemble.features):
            if model.all_columns[column] == model.features[feature]:
                curve[:, feature] = known[:, column]
    return curve
