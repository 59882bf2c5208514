"""A user's own `cv`: a scikit-learn splitter, or a list of (train, test) rows."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit


def restricted(cv: Any, rows: np.ndarray, count: int | None = None) -> Any:
    """`cv`, made for a whole table of `count` rows, for the table that holds only its `rows`."""
    if isinstance(cv, PredefinedSplit):
        cv = cv.split()
    if hasattr(cv, "split") and not isinstance(cv, str):
        return _Renumbered(cv, rows)
    if isinstance(cv, str | Integral) or not isinstance(cv, Iterable):
        return cv
    numbered = [[_row_numbers(part, count) for part in split] for split in cv]
    return [tuple(np.flatnonzero(np.isin(rows, part)) for part in split) for split in numbered]


def _row_numbers(given: Any, count: int | None) -> np.ndarray:
    part = np.asarray(given)
    if part.ndim == 1 and part.dtype == bool and count in (None, len(part)):
        return np.flatnonzero(part)
    are_numbers = part.ndim == 1 and (part.dtype.kind in "iu" or not len(part))
    if not are_numbers or ((part < 0) | (part >= (count or np.inf))).any():
        raise ValueError(
            "cv must list (train, test) pairs. Each part is the table's row numbers, counted "
            "from 0, or a mask with True or False for every row."
        )
    return part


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
