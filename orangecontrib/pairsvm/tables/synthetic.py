"""Rows that were made up between two others of their class, as oversampling by SMOTE does."""

import numpy as np
from Orange.data import Table
from scipy.spatial import KDTree

from ..core.data.together import row_kinds
from .checks import usable_rows

SYNTHETIC = "rows between two others"  # stands for a column's name in `leave_out`
FEWEST_COLUMNS, MOST_COLUMNS = 3, 30  # in fewer, rows lie on a line by chance
NEAREST, GLANCE = 30, 100
STRAIGHT = -0.9999  # the cosine of the angle between two rows, seen from a third
COMMON = 0.25  # of a class's rows


def synthetic_rows(data: Table) -> np.ndarray:
    """A mask. Where every class has many, the table is a grid or a curve, and has none."""
    mask, rows = np.zeros(len(data), bool), usable_rows(data)
    numeric = [k for k, variable in enumerate(data.domain.attributes) if variable.is_continuous]
    if data.is_sparse():
        return mask
    X = data.X[:, numeric[:: 1 + len(numeric) // MOST_COLUMNS]][rows]
    X = X[:, X.std(axis=0) > 0]  # nor any column with gaps
    if X.shape[1] < FEWEST_COLUMNS:
        return mask
    X, classes = X / X.std(axis=0), data.get_column(data.domain.class_var)[rows]
    members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    filled_up = [own for own in members if _between(X[own], 1 + len(own) // GLANCE).mean() > COMMON]
    for own in filled_up if len(filled_up) < len(members) else []:
        while (found := _between(X[own], 1)).any():  # with those gone, farther rows are the nearest
            mask[rows[own[found]]], own = True, own[~found]
    return mask


def _between(X: np.ndarray, step: int) -> np.ndarray:
    """For every `step`-th row, whether it lies on the line between two of its nearest rows."""
    distinct, asked = X[row_kinds(X)[0]], X[::step]
    distances, nearest = KDTree(distinct).query(asked, range(1, min(NEAREST, len(distinct)) + 1))
    directions = (distinct[nearest] - asked[:, None]) / distances.clip(1e-12)[:, :, None]
    directions *= (np.count_nonzero(directions, axis=2) >= FEWEST_COLUMNS)[:, :, None]
    return (directions @ directions.swapaxes(1, 2)).min(axis=(1, 2)) < STRAIGHT
