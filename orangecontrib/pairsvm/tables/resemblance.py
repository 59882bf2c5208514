"""How much more a group's rows resemble each other than their class explains."""

import numpy as np
from scipy.stats import f, rankdata

INDEPENDENT_COLUMNS = 4  # columns go together, so no more than these count as separate evidence
BY_CHANCE = 0.001


def group_shares(
    X: np.ndarray, classes: np.ndarray, labels: np.ndarray, are_ordered: bool
) -> np.ndarray:
    """For each column that varies within classes, the share of that which lies between groups.

    This is the intraclass correlation, on ranks. It is 0 throughout where chance explains it, and
    1 only for a column that is fixed within each group. If the `labels` are in the order of some
    number, each group is compared with the next one of its class: neighbouring doses or hours are
    alike, and subjects with neighbouring numbers are not.
    """
    ranks = np.ma.masked_invalid(rankdata(X, axis=0, nan_policy="omit"))
    ranks = (ranks - ranks.mean(axis=0)).filled(0)
    ranks -= _means(ranks, classes)[classes]
    spreads = ranks.std(axis=0)
    ranks = ranks[:, spreads > 1e-6] / spreads[spreads > 1e-6]

    # A cell has one group's rows of one class.
    cells, cell_of, sizes = np.unique(
        classes * len(labels) + labels, return_inverse=True, return_counts=True
    )
    has_next = np.diff(cells // len(labels)) == 0
    free_between, free_within = has_next.sum(), len(labels) - len(cells)
    if not (free_between and free_within and ranks.size):
        return np.zeros(ranks.shape[1])
    means = _means(ranks, cell_of)
    squares = np.diff(means, axis=0)[has_next] ** 2 / 2 if are_ordered else means**2
    between = squares.sum(axis=0) / free_between
    within = ((ranks - means[cell_of]) ** 2).sum(axis=0) / free_within
    by_chance = within * np.mean(1 / sizes)

    columns = min(len(within), INDEPENDENT_COLUMNS)
    highest = f.isf(BY_CHANCE, columns * free_between, columns * free_within)
    if between.sum() <= highest * by_chance.sum():
        return np.zeros(len(within))
    total = len(labels) / (free_between + free_within)  # of unit ranks, less the classes' means
    return np.where(within < 1e-12, 1, ((between - by_chance) / total).clip(0, 0.999))


def _means(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.zeros((labels.max() + 1, X.shape[1]))
    np.add.at(sums, labels, X)
    return sums / np.bincount(labels)[:, None]
