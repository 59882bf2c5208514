"""Rows in order: how alike neighbours are, and the runs and folds that keep them together."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Table, Variable
from scipy.stats import rankdata

from ..core.data.folds import USUAL_FOLDS
from ..core.data.statistics import group_means
from .columns import dense

NEIGHBOURS = "run of neighbouring rows"  # stands for a column's name under Keep together
COMPARED = 60  # columns
SORTED_RUN = 3  # rows that share a sort key's value, on average; shorter runs come by chance


def centred_ranks(data: Table, rows: np.ndarray, columns: Sequence[int]) -> np.ndarray:
    """In some of the `columns`, with zero for a gap."""
    X = dense(data.X[:, columns[:: 1 + len(columns) // COMPARED]][rows])
    return np.ma.masked_invalid(rankdata(X, axis=0, nan_policy="omit")).anom(axis=0).filled(0)


def neighbour_correlation(data: Table, units: np.ndarray | None = None) -> float:
    """The median, over columns, of the lag-1 correlation of ranks within a class.

    What sorting by the table's own features explains is taken out. Rows of one unit are not
    compared, and a figure that chance could give is 0.
    """
    classes = _classes(data)
    rows = np.argsort(classes, kind="stable")
    ranks, classes = centred_ranks(data, rows, range(data.X.shape[1])), classes[rows]
    varies = np.ptp(ranks, axis=0) > 0
    is_next = np.diff(classes) == 0
    if units is not None:
        is_next &= np.diff(units[rows]) != 0
    if not (varies.any() and is_next.any()):
        return 0
    rest = _unexplained(ranks[:, varies], classes)
    first, second = rest[:-1][is_next], rest[1:][is_next]
    sizes = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    found = float(np.median((first * second).sum(axis=0) / (sizes + 1e-3)))
    return found if found > 3 / np.sqrt(is_next.sum()) else 0


def _unexplained(ranks: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Less the means of the blocks that sort keys make, and any trend with a last, finer key."""
    unused = list(range(ranks.shape[1]))
    while (key := next((k for k in unused if _is_sort_key(ranks[:, k], blocks)), None)) is not None:
        blocks = np.r_[0, np.cumsum((np.diff(blocks) != 0) | (np.diff(ranks[:, key]) != 0))]
        unused.remove(key)
    rest = ranks - group_means(ranks, blocks)[blocks]
    steps = np.diff(rest, axis=0)[np.diff(blocks) == 0]
    keys = rest[:, (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)]
    return rest - keys @ np.linalg.lstsq(keys, rest, rcond=None)[0]


def _is_sort_key(column: np.ndarray, blocks: np.ndarray) -> bool:
    """Whether each of its values stands in one run within each block."""
    runs = 1 + np.sum((np.diff(blocks) != 0) | (np.diff(column) != 0))
    is_long = runs * SORTED_RUN <= len(column)
    return bool(is_long and runs == len(np.unique(blocks + 1j * column)))


def rising_time(data: Table) -> Variable | None:
    """A column of dates or times that runs with the rows, which settles that they are in order."""
    for variable in (*data.domain.attributes, *data.domain.metas):
        if variable.is_time:
            column = data.get_column(variable)
            steps = np.sign(np.diff(column[~np.isnan(column)]))
            if abs(steps.sum()) >= 0.9 * np.count_nonzero(steps) > USUAL_FOLDS:
                return variable
    return None


def runs_of(data: Table) -> np.ndarray:
    """For each row, its run: as many neighbours of one class as make one independent row."""
    classes, alike = _classes(data), min(neighbour_correlation(data), 0.99)
    sizes = np.bincount(classes)
    runs = np.ceil(sizes * (1 - alike) / (1 + alike) / USUAL_FOLDS).astype(int) * USUAL_FOLDS
    return np.cumsum([0, *runs])[classes] + _parts(classes, runs)


def stretches(data: Table, folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Unshuffled stratified folds, as masks of the training and the test rows."""
    classes = _classes(data)
    fold_of = _parts(classes, np.full(classes.max() + 1, folds))
    return [(fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)]


def _parts(classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Cuts each class, in the order of its rows, into so many even parts."""
    sizes = np.bincount(classes)
    position = np.argsort(np.argsort(classes, kind="stable")) - np.cumsum([0, *sizes])[classes]
    return position * counts[classes] // sizes[classes]


def _classes(data: Table) -> np.ndarray:
    column = data.Y if data.domain.has_discrete_class else np.zeros(len(data))
    return np.unique(column, return_inverse=True)[1]
