"""Weights that are counts, as in a table with one row for each combination of categories.

Held out whole, such a row leaves only its twin of another class behind, so that every fold
answers it wrongly. The people that it counts must be dealt to the folds one by one.
"""

import numpy as np

from .copies import are_trials, tally

MOST_ROWS, MOST_VALUES = 5000, 10**6  # past these, a row stands for several of those counted


def rows_counted(X: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How many separate rows each stands for. A tally is of trials, and lists no row twice."""
    ones, most = np.ones(len(X), int), min(MOST_ROWS, MOST_VALUES // X.shape[1])
    only_balance = len(np.unique(np.c_[classes, weights], axis=0)) == len(np.unique(classes))
    if len(X) >= most or only_balance:
        return ones
    cells = tally(X, classes)[1]
    if cells.max() > 1 or not are_trials(cells):
        return ones
    if (weights % 1).any():  # percentages
        weights = weights / weights.min()
    return np.round(weights * min(1, most / weights.sum())).clip(1).astype(int)
