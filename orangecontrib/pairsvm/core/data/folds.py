"""Every split and sample of rows, by our folds or by a user's `cv`. None parts a unit."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from .rows import Rows

USUAL_FOLDS = 5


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


def split_masks(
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


class Folds:
    """Draws all samples and folds from one shuffle, so that every pair sees the same ones."""

    def __init__(self, rows: Rows, cv: Any, seed: int, split_each_pair: bool) -> None:
        """`split_each_pair` lets a splitter see each pair's rows alone, where that is harmless."""
        self._classes, self._labels, self._cv = rows.classes, rows.groups, cv
        self._random, count = np.random.RandomState(seed), len(rows.classes)
        grouped = rows.group_numbers
        self._groups = np.arange(count) if grouped is None else grouped
        # The independent observations: a group's rows of one class count as one.
        self.units = None if grouped is None else grouped * count + rows.classes
        # A group goes with its rarest class.
        self._stratum = np.full(self._groups.max() + 1, count)
        np.minimum.at(self._stratum, self._groups, np.argsort(rows.class_order)[rows.classes])

        shuffled = self._random.permutation(count).astype(np.int64)  # 32 bits on Windows
        by_class = shuffled[np.argsort(rows.classes[shuffled], kind="stable")]
        self.sizes = np.bincount(rows.classes)
        self._shuffled = np.split(by_class, np.cumsum(self.sizes)[:-1])

        turn = np.argsort(self._deal())[self._groups]
        own = isinstance(cv, Integral)
        self._inner = _fold_masks(turn, int(cv) if own and cv >= 3 else USUAL_FOLDS)
        self._splits: tuple[np.ndarray, np.ndarray] | None = None
        if own:
            self._splits = ~_fold_masks(turn, int(cv)), _fold_masks(turn, int(cv))
        elif not split_each_pair or isinstance(cv, list) or grouped is not None:
            self._splits = split_masks(cv, np.arange(count), self._classes, self._labels)

    def _deal(self) -> np.ndarray:
        """The groups in a random order, class after class."""
        return np.lexsort((self._random.permutation(len(self._stratum)), self._stratum))

    def sample(self, classes: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `limit` rows of these classes, and a factor for each one's weight.

        A thinned class weighs as much, against the others, as it does in all rows.
        """
        sizes = self.sizes[classes]
        quotas = _quotas(sizes, limit)
        taken = (self._shuffled[each][:quota] for each, quota in zip(classes, quotas, strict=True))
        rows = np.sort(np.concatenate(list(taken)))
        factors = np.zeros(len(self.sizes))
        factors[classes] = sizes / quotas * (quotas.sum() / sizes.sum())
        return rows, factors[self._classes[rows]]

    def split_each(self, by_pair: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Which of these rows train and which are tested: folds by the pairs' rows, end to end."""
        rows = np.concatenate(by_pair)
        if self._splits is not None:
            return self._splits[0].take(rows, axis=1), self._splits[1].take(rows, axis=1)
        splits = [split_masks(self._cv, each, self._classes, self._labels) for each in by_pair]
        most = max(len(tests) for _, tests in splits)  # a splitter may give each another number
        padded = [np.pad(each, [(0, 0), (0, most - len(each[0])), (0, 0)]) for each in splits]
        trains, tests = np.concatenate(padded, axis=-1)
        return trains, tests

    def inner_tests(self, rows: np.ndarray) -> np.ndarray:
        """Folds by rows, for splitting a fold's training rows again."""
        return self._inner.take(rows, axis=1)

    def half(self, fewest: int) -> np.ndarray:
        """A new random half of each class's groups, though `fewest` where it has as many."""
        order = self._deal()
        strata = np.split(order, np.flatnonzero(np.diff(self._stratum[order])) + 1)
        taken = np.concatenate([each[: max(fewest, len(each) // 2)] for each in strata])
        return np.flatnonzero(np.isin(self._groups, taken))


def _fold_masks(turn: np.ndarray, folds: int) -> np.ndarray:
    return turn % folds == np.arange(min(folds, turn.max() + 1))[:, None]


def _quotas(sizes: np.ndarray, limit: int) -> np.ndarray:
    """Rows for each class: in proportion, after each got up to half of an even share."""
    if sizes.sum() <= limit:
        return sizes
    assured = np.minimum(sizes, max(1, limit // (2 * len(sizes))))
    rest = sizes - assured
    return assured + rest * max(0, limit - assured.sum()) // max(1, rest.sum())
