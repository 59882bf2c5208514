"""Which rows belong together. Everything that splits or samples rows asks here."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from .rows import Rows
from .splitters import split_marks

USUAL_FOLDS = 5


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
        self._inner = _marks(turn, int(cv) if own and cv >= 3 else USUAL_FOLDS)
        self._splits: tuple[np.ndarray, np.ndarray] | None = None
        if own:
            self._splits = ~_marks(turn, int(cv)), _marks(turn, int(cv))
        elif not split_each_pair or isinstance(cv, list) or grouped is not None:
            self._splits = split_marks(cv, np.arange(count), self._classes, self._labels)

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
        splits = [split_marks(self._cv, each, self._classes, self._labels) for each in by_pair]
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


def _marks(turn: np.ndarray, folds: int) -> np.ndarray:
    return turn % folds == np.arange(min(folds, turn.max() + 1))[:, None]


def _quotas(sizes: np.ndarray, limit: int) -> np.ndarray:
    """Rows for each class: in proportion, after each got up to half of an even share."""
    if sizes.sum() <= limit:
        return sizes
    assured = np.minimum(sizes, max(1, limit // (2 * len(sizes))))
    rest = sizes - assured
    return assured + rest * max(0, limit - assured.sum()) // max(1, rest.sum())
