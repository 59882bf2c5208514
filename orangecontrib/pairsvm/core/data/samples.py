"""The pairs' rows as tuning and search see them: end to end, so that one call serves many pairs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .folds import Folds


@dataclass(frozen=True)
class Samples:
    starts: np.ndarray  # pair k has the entries from starts[k] to starts[k + 1]
    rows: np.ndarray  # of the table
    signs: np.ndarray  # float32; +1 on the first side, -1 on the second
    weights: np.ndarray  # as the user gave them
    fit_weights: np.ndarray  # as SVMs are trained
    # Training sets by entries: one for each fold, and a last one that holds no row out.
    trains: np.ndarray
    tests: np.ndarray
    inner_tests: np.ndarray  # for splitting a fold's training rows again
    labels: np.ndarray | None  # a pair's rows with one label are one unit: one observation
    is_balanced: bool = False

    @classmethod
    def draw(
        cls, folds: Folds, code: np.ndarray, classes: np.ndarray, weights: np.ndarray, limit: int
    ) -> "Samples":
        """At most `limit` rows for each line of `code`."""
        by_pair, factors = zip(*(folds.sample(np.flatnonzero(e), limit) for e in code), strict=True)
        rows, sizes = np.concatenate(by_pair), [len(each) for each in by_pair]
        signs = code[np.repeat(range(len(code)), sizes), classes[rows]].astype(np.float32)
        weights, every = weights[rows] * np.concatenate(factors), np.ones((1, len(rows)), bool)
        trains, tests = folds.split_each(by_pair)
        return cls(
            np.cumsum([0, *sizes]),
            rows,
            signs,
            weights,
            weights,
            np.concatenate([trains, every]),
            np.concatenate([tests, ~every]),
            folds.inner_tests(rows),
            None if folds.units is None else folds.units[rows],
        )

    def balanced(self) -> "Samples":
        """Each pair keeps its total weight, and trains with half of it on each side."""
        totals = self.by_side(self.weights)
        factors = totals.mean(axis=1, keepdims=True) / totals
        return replace(
            self, fit_weights=self.weights * factors.ravel()[self.side_of], is_balanced=True
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def span(self, pairs: slice) -> slice:
        return slice(self.starts[pairs.start], self.starts[pairs.stop])

    def part(self, pairs: slice) -> "Samples":
        starts, span = self.starts[pairs.start : pairs.stop + 1], self.span(pairs)
        return self._at(starts - starts[0], np.arange(span.start, span.stop))

    def folds_within(self, training_set: int) -> "Samples":
        """A training set's rows, with the folds that validate on them alone."""
        if training_set == len(self.trains) - 1:
            return replace(self, trains=self.trains[:-1], tests=self.tests[:-1])
        indices = np.flatnonzero(self.trains[training_set])
        inner = self._at(np.searchsorted(indices, self.starts), indices)
        return replace(inner, trains=~inner.inner_tests, tests=inner.inner_tests)

    def _at(self, starts: np.ndarray, indices: np.ndarray) -> "Samples":
        arrays = self.rows, self.signs, self.weights, self.fit_weights
        mask = self.trains, self.tests, self.inner_tests
        taken = [each.take(indices, axis=-1) for each in (*arrays, *mask)]
        labels = None if self.labels is None else self.labels[indices]
        fields: list[Any] = [starts, *taken, labels, self.is_balanced]
        return Samples(*fields)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def pair_of(self) -> np.ndarray:
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def side_of(self) -> np.ndarray:
        """Twice the pair, and one more on its second side."""
        return 2 * self.pair_of + (self.signs < 0)

    def by_pair(self, by_row: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair_of, by_row, len(self))

    def by_side(self, by_row: np.ndarray | None = None) -> np.ndarray:
        """Sums or counts, pairs by sides."""
        return np.bincount(self.side_of, by_row, 2 * len(self)).reshape(-1, 2)

    @cached_property
    def times_tested(self) -> np.ndarray:
        return self.tests.sum(axis=0, dtype=np.int32)

    @cached_property
    def informative(self) -> np.ndarray:
        """Rows held out from an SVM that knew both sides; the others say nothing about it."""
        knew_both = np.array([self.by_side(each).all(axis=1) for each in self.trains[:-1]])
        return np.asarray((self.tests[:-1] & knew_both.repeat(self.sizes, axis=1)).any(axis=0))

    @cached_property
    def loss_weights(self) -> np.ndarray:
        return self.weights * self.informative

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        """Each entry's unit, and each unit's pair."""
        if self.labels is None:
            return np.arange(len(self.rows)), self.pair_of
        keys = self.pair_of * (self.labels.max(initial=0) + 1) + self.labels
        _, first, unit_of = np.unique(keys, return_index=True, return_inverse=True)
        return unit_of, self.pair_of[first]

    @property
    def pair_of_unit(self) -> np.ndarray:
        return self._units[1]

    def by_unit(self, by_row: np.ndarray) -> np.ndarray:
        return by_row if self.labels is None else np.bincount(self._units[0], by_row)

    @cached_property
    def own_units(self) -> np.ndarray:
        """Each entry's unit, numbered from 0 in its pair."""
        return self._units[0] - np.searchsorted(self.pair_of_unit, self.pair_of)

    def by_own_unit(self, pair: int, by_row: np.ndarray) -> np.ndarray:
        """As `by_unit`, for one pair's rows."""
        if self.labels is None:
            return by_row
        return np.bincount(self.own_units[self.starts[pair] : self.starts[pair + 1]], by_row)
