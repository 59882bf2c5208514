"""How much more a group's rows resemble each other than their class explains."""

import numpy as np
from scipy.stats import f, rankdata

INDEPENDENT_COLUMNS = 4  # columns go together, so no more than these count as separate evidence
BY_CHANCE = 0.001


def resemblance(X: np.ndarray, classes: np.ndarray, labels: np.ndarray, are_ordered: bool) -> float:
    """The share of the variance within classes that lies between groups, averaged over columns.

    It is 0 where chance explains it. If the `labels` are in the order of some number, a smooth
    trend along them does not count: a dose or an age has that, and a subject's number does not.
    """
    ranks = np.ma.masked_invalid(rankdata(X, axis=0, nan_policy="omit"))
    ranks = (ranks - ranks.mean(axis=0)).filled(0)
    within_classes, within_groups = _centred(ranks, classes), _centred(ranks, labels, classes)
    trends = np.vander(labels / labels.max(), 3)[:, : 2 * are_ordered]
    trends = _centred(trends, classes)
    unexplained = within_classes - trends @ np.linalg.lstsq(trends, within_classes)[0]

    rows, cells = len(X), len(np.unique(labels * (classes.max() + 1) + classes))
    free_between = cells - len(np.unique(classes)) - trends.shape[1]
    total = (within_classes**2).sum(axis=0)
    if not (varies := total > 1e-6).any() or free_between < 1 or cells == rows:
        return 0.0
    within, rest = (
        np.mean((part**2).sum(axis=0)[varies] / total[varies])
        for part in (within_groups, unexplained)
    )
    noise = max(within, 1e-12) / (rows - cells)
    columns = min(varies.sum(), INDEPENDENT_COLUMNS)
    ratio = (rest - within) / free_between / noise
    if f.sf(ratio, columns * free_between, columns * (rows - cells)) > BY_CHANCE:
        return 0.0
    return float(rest - within - free_between * noise)


def _centred(X: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Less the mean of the rows that have the same `keys`."""
    _, cell, sizes = np.unique(
        np.column_stack(keys), axis=0, return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(sizes), X.shape[1]))
    np.add.at(sums, cell.ravel(), X)
    return X - (sums / sizes[:, None])[cell.ravel()]
