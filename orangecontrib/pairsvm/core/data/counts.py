"""Weights that are counts, as in a table with one row for each combination of categories.

Held out whole, such a row leaves only its twin of another class behind, so that every fold
answers it wrongly. The people that it counts must be dealt to the folds one by one.
"""

from collections.abc import Sequence

import numpy as np

from .copies import FEW_KINDS, find_copies, tally
from .equals import kinds

MOST_ROWS, MOST_VALUES = 5000, 10**6  # past these, a row stands for several of those counted
SMALL_TALLY = 100  # rows
TWINNED = 0.25  # share of the kinds of row that are in several classes


def rows_counted(
    X: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray | None,
    features: Sequence[tuple[int, ...]],
) -> np.ndarray:
    """How many separate rows each stands for: one, where these would only be copies of it."""
    ones, most = np.ones(len(X), int), min(MOST_ROWS, MOST_VALUES // X.shape[1])
    only_balance = len(np.unique(np.c_[classes, weights], axis=0)) == len(np.unique(classes))
    if len(X) >= most or (only_balance and len(X) > FEW_KINDS):
        return ones
    cells, fractional = tally(X, classes)[1], (weights % 1).any()
    twinned = np.mean(np.count_nonzero(cells, axis=1) > 1) >= TWINNED
    # A survey's weighted answers repeat. So do a small tally's rows, once a column is left out.
    is_tally = cells.max() == 1 or (twinned and len(X) <= SMALL_TALLY)
    if not is_tally or (fractional and not twinned):
        return ones
    if fractional:  # percentages
        weights = weights / weights.min()
    counts = np.round(weights * min(1, most / weights.sum())).clip(1).astype(int)
    source = np.arange(len(X)).repeat(counts)
    labels = None if groups is None else kinds(groups)[1][source]
    original = find_copies(X[source], classes[source], labels, features)
    return np.bincount(source, original == np.arange(len(source))).clip(1).astype(int)
