"""Weights that are counts, as in a table with one row for each combination of categories.

Held out whole, such a row leaves only its twin of another class behind, so that every fold
answers it wrongly. The people that it counts must be dealt to the folds one by one.
"""

from collections.abc import Sequence

import numpy as np

from .copies import are_twinned, find_copies
from .equals import kinds

MOST_ROWS, MOST_VALUES = 5000, 10**6  # past these, a row stands for several of those counted


def rows_counted(
    X: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray | None,
    features: Sequence[tuple[int, ...]],
) -> np.ndarray:
    """How many separate rows each stands for: one, where these would only be copies of it."""
    ones, most = np.ones(len(X), int), min(MOST_ROWS, MOST_VALUES // X.shape[1])
    class_and_weight = np.unique(np.c_[classes, weights], axis=0)
    if len(X) >= most or len(class_and_weight) == len(np.unique(classes)):
        return ones  # one weight for each class only balances them
    if (weights % 1).any():
        if not are_twinned(X, classes):
            return ones
        weights = weights / weights.min()  # percentages, or a survey's totals
    counts = np.round(weights * min(1, most / weights.sum())).clip(1).astype(int)
    source = np.arange(len(X)).repeat(counts)
    labels = None if groups is None else kinds(groups)[1][source]
    original = find_copies(X[source], classes[source], labels, features)
    return np.bincount(source, original == np.arange(len(source))).clip(1).astype(int)
