"""How much more a group's rows resemble each other than their class explains."""

from functools import cached_property

import numpy as np
from Orange.data import Table, Variable
from scipy.sparse import issparse
from scipy.stats import f, rankdata
from sklearn.metrics import euclidean_distances

INDEPENDENT_COLUMNS = 4  # columns go together, so no more than these count as separate evidence
BY_CHANCE = 0.001
COMPARED = 60  # columns; and rows, ten times as many


class Resemblance:
    """A table's rows without one column. `labels` are whole numbers, one for each of `rows`."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self._data, self._variable = data, variable
        classes = data.Y if data.domain.has_discrete_class else np.zeros(len(data))
        self.rows = np.flatnonzero(~np.isnan(classes))
        self.classes = np.unique(classes[self.rows], return_inverse=True)[1]

    @cached_property
    def _ranks(self) -> np.ndarray:
        features = self._data.domain.attributes
        others = [k for k, feature in enumerate(features) if feature.name != self._variable.name]
        X = self._data.X[:, others[:: 1 + len(others) // COMPARED]][self.rows]
        X = rankdata(X.toarray() if issparse(X) else X, axis=0, nan_policy="omit")
        ranks = np.ma.masked_invalid(X)
        return (ranks - ranks.mean(axis=0)).filled(0)

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """For each column that varies within classes, the share of that which lies between groups.

        This is the intraclass correlation, on ranks. It is 0 throughout where chance explains it,
        and 1 only for a column that is fixed within each group. Groups with numbers are compared
        with the next of their class: neighbouring doses or hours are alike, and subjects are not.
        """
        ranks = _scaled(self._ranks - _means(self._ranks, self.classes)[self.classes])
        # A cell has one group's rows of one class.
        span = len(self._data)
        cells, cell_of, sizes = np.unique(
            self.classes * span + labels, return_inverse=True, return_counts=True
        )
        has_next = np.diff(cells // span) == 0
        free_between, free_within = has_next.sum(), len(labels) - len(cells)
        if not (free_between and free_within and ranks.size):
            return np.zeros(ranks.shape[1])
        means, are_ordered = _means(ranks, cell_of), self._variable.is_continuous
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

    def flatters(self, labels: np.ndarray) -> bool:
        """Whether the nearest row tells the class clearly worse if it must be of another group.

        Worse, that is, than with groups that are dealt at random within each class. What is fixed
        within groups, as a product's price, is left out.
        """
        varies = np.ptp(self._ranks - _means(self._ranks, labels)[labels], axis=0) > 1e-6
        if not varies.any():
            return False
        X, y = _scaled(self._ranks[:, varies]), self.classes
        shuffled, dealt = np.random.default_rng(0).permutation(len(y)), np.empty_like(labels)
        dealt[shuffled[np.argsort(y[shuffled], kind="stable")]] = labels[
            np.argsort(y, kind="stable")
        ]
        tested, others = shuffled[: 10 * COMPARED], shuffled[: 100 * COMPARED]
        distances = euclidean_distances(X[tested], X[others])
        nearest = [
            np.where(groups[tested, None] == groups[others], np.inf, distances).argmin(axis=1)
            for groups in (dealt, labels)
        ]
        gains = np.subtract(*(y[others][nearest] == y[tested]).astype(int))
        return bool(gains.mean() > max(0.1, 3 * gains.std() / np.sqrt(len(gains))))


def _scaled(X: np.ndarray) -> np.ndarray:
    spreads = X.std(axis=0)
    return X[:, spreads > 1e-6] / spreads[spreads > 1e-6]


def _means(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.zeros((labels.max() + 1, X.shape[1]))
    np.add.at(sums, labels, X)
    return sums / np.bincount(labels)[:, None]
