"""A user's own `cv`: a scikit-learn splitter, or a list of (train, test) row numbers."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit


def restricted(cv: Any, rows: np.ndarray) -> Any:
    """`cv`, made for a whole table, for the table that holds only its `rows`."""
    if isinstance(cv, PredefinedSplit):
        cv = cv.split()
    if hasattr(cv, "split") and not isinstance(cv, str):
        return _Renumbered(cv, rows)
    if isinstance(cv, str | Integral) or not isinstance(cv, Iterable):
        return cv
    return [tuple(np.flatnonzero(np.isin(rows, part)) for part in split) for split in cv]


class _Renumbered:
    """Gives a splitter the rows' numbers in the whole table."""

    def __init__(self, splitter: Any, rows: np.ndarray) -> None:
        self.splitter, self.rows = splitter, rows

    def get_n_splits(self, *arguments: Any) -> int:
        return self.splitter.get_n_splits(*arguments)

    def split(self, numbers: np.ndarray, *labels: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return self.splitter.split(self.rows[numbers], *labels)


def split_marks(
    cv: Any, rows: np.ndarray, classes: np.ndarray, groups: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Which of `rows` train and which are tested: two arrays of folds by rows."""
    labels = [classes[rows]] if groups is None else [classes[rows], groups[rows]]
    splits = cv if isinstance(cv, list) else list(cv.split(rows[:, None], *labels))
    trains, tests = np.zeros((2, len(splits), len(rows)), bool)
    for fold, (train, test) in enumerate(splits):
        trains[fold, train] = tests[fold, test] = True
    if not tests.any():
        raise ValueError("cv holds out no rows, so nothing can be validated.")
    return trains, tests
